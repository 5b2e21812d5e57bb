#include "ci/merge.h"

#include <fts.h>
#include <stdlib.h>

#include "common/base/file.h"

static int copy_file(const char *from, const char *to, struct error *error)
{
    struct buffer content = {0};
    bool failed = file_read(from, SOURCE_LIMIT, &content, error) < 0 ||
                  file_replace(to, NULL, buffer_bytes(&content), error) < 0;

    buffer_free(&content);
    return failed ? -1 : 0;
}

/* The program's own campaign keeps the original, to try it again in the next run. */
static int copy_finding(const struct verdict *verdict, const struct trial *trial, const char *id,
                        struct error *error)
{
    char *from = path_join(trial->store.findings, id),
         *to = string_format("%s/findings/%s", verdict->folder, id);
    FTS *walk = strcmp(verdict->folder, trial->store.root) == 0
                    ? NULL
                    : fts_open((char *[]){from, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    int status = 0;

    for (FTSENT *entry; walk && status == 0 && (entry = fts_read(walk));) {
        char *path = string_format("%s%s", to, entry->fts_path + strlen(from));

        if (entry->fts_info == FTS_D)
            status = folder_create(path, error);
        else if (entry->fts_info == FTS_F)
            status = copy_file(entry->fts_path, path, error);
        free(path);
    }
    if (walk)
        fts_close(walk);
    free(from);
    free(to);
    return status;
}

static int by_gravity(const void *left, const void *right)
{
    const struct judged *a = left, *b = right;

    if (a->standing != b->standing)
        return ORDER(a->standing, b->standing);
    return a->fails != b->fails ? ORDER(b->fails, a->fails) : strcmp(a->id, b->id);
}

/* Each harness has callers of its own, which may be part of a bug's name. */
static bool is_told_by_other_program(const struct verdict *verdict, const struct judged *finding)
{
    const struct symptom *symptom = judged_chief(finding);
    const struct spot *site = symptom_site(symptom);

    /* Many leaks start on one line. */
    if (!site || !site->line || symptom->outcome == OUTCOME_LEAK)
        return false;
    array_each(other, &verdict->findings) {
        const struct spot *there = symptom_site(judged_chief(other));

        if (there && there->line == site->line && strcmp(there->file, site->file) == 0 &&
            strcmp(judged_chief(other)->kind, symptom->kind) == 0 &&
            strcmp(other->program, finding->program) != 0 && other->standing <= finding->standing &&
            other->fails >= finding->fails)
            return true;
    }
    return false;
}

/* Of one bug in several programs, the gravest stands for all. The trial keeps the others. */
static int merge_finding(struct verdict *verdict, const struct trial *trial, struct judged *finding,
                         struct error *error)
{
    struct judged *known = NULL;

    array_each(other, &verdict->findings)
        if (strcmp(other->id, finding->id) == 0)
            known = other;
    if (known && (known->fails || (finding->is_from_draft && !finding->fails) ||
                  (!finding->fails && by_gravity(known, finding) <= 0)))
        return 0;
    if (!known && is_told_by_other_program(verdict, finding))
        return 0;
    if (!known) {
        array_push(&verdict->findings, {0});
        known = &verdict->findings.items[verdict->findings.count - 1];
    }

    struct judged lesser = *known;

    *known = *finding;
    *finding = lesser;
    return copy_finding(verdict, trial, known->id, error);
}

/* Programs mostly have the same lines in the same order, so the search starts at `likely`. */
static struct verdict_line *find_line(const struct verdict *verdict,
                                      const struct verdict_line *line, uint32_t likely)
{
    for (uint32_t i = 0; i < verdict->lines.count && verdict->programs.count > 1; i++) {
        struct verdict_line *other = &verdict->lines.items[(likely + i) % verdict->lines.count];

        if (other->line == line->line && other->is_deletion == line->is_deletion &&
            strcmp(other->file, line->file) == 0)
            return other;
    }
    return NULL;
}

static bool got_further(const struct verdict *verdict, const struct verdict_line *line,
                        const struct verdict_line *known)
{
    if (line->state != LINE_BLOCKED || known->state != LINE_BLOCKED)
        return line->state < known->state;
    return verdict->obstacles.items[line->obstacle].remoteness <
           verdict->obstacles.items[known->obstacle].remoteness;
}

/* The program that got furthest speaks for a line. */
static void merge_lines(struct verdict *verdict, struct verdict *own)
{
    uint32_t first_obstacle = verdict->obstacles.count;

    array_each(obstacle, &own->obstacles)
        array_push(&verdict->obstacles, *obstacle);
    array_free(&own->obstacles);
    array_each(line, &own->lines) {
        struct verdict_line *known = find_line(verdict, line, (uint32_t)(line - own->lines.items));

        if (line->obstacle != NONE)
            line->obstacle += first_obstacle;
        if (!known) {
            array_push(&verdict->lines, *line);
            *line = (struct verdict_line){0};
        } else if (got_further(verdict, line, known)) {
            struct verdict_line lesser = *known;

            *known = *line;
            *line = lesser;
        }
    }
}

static void merge_reach(struct verdict *verdict, struct verdict *own)
{
    if (own->blocks_reached > verdict->blocks_reached ||
        (!verdict->blocks_reached && own->blocks > verdict->blocks)) {
        verdict->blocks = own->blocks;
        verdict->blocks_reached = own->blocks_reached;
    }
    merge_lines(verdict, own);
}

/* What the project's own programs do not reach must stay in sight. A draft is merged last. */
static void merge_reach_of_draft(struct verdict *verdict, const struct verdict *own)
{
    array_each(line, &own->lines) {
        struct verdict_line *known = find_line(verdict, line, (uint32_t)(line - own->lines.items));

        if (known)
            known->is_reached_by_draft = line->state == LINE_REACHED;
    }
}

int merge_trial(struct verdict *verdict, struct trial *trial, struct error *error)
{
    struct verdict *own = &trial->verdict;

    array_push(&verdict->programs,
               {string_copy(trial->program->name), string_copy(trial->store.root), own->runs,
                trial->is_same, trial->program->is_draft,
                trial->cannot_start || trial->head.target->handshake.linked & LINKED_ASAN});
    verdict->runs += own->runs;
    verdict->seconds += own->seconds;
    verdict->has_base_build |= own->has_base_build;
    if (trial->program->is_draft && verdict->programs.count > 1)
        merge_reach_of_draft(verdict, own);
    else
        merge_reach(verdict, own);
    for (enum difference_kind kind = 0; kind < DIFFERENCE_KINDS; kind++)
        if (differences_load(trial->store.root, kind, &verdict->differences[kind], error) < 0)
            return -1;
    array_each(finding, &own->findings)
        if (merge_finding(verdict, trial, finding, error) < 0)
            return -1;
    array_sort(&verdict->findings, by_gravity);
    return 0;
}
