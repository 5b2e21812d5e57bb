#include "ci/symptom.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "patchmap/marks/tokens.h"

static bool ever_returns(const struct map *map, uint32_t function)
{
    range_each(block, map->functions.items[function].blocks)
        if (map->blocks.items[block].exit == EXIT_RETURN)
            return true;
    return false;
}

/* A compiler cache hands one tree the objects of another, and flags can remap their paths. */
static const char *name_in_tree(const char *path, const char *root)
{
    if (path_below(path, root))
        return path_below(path, root);
    for (const char *tail = path; tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        if (*tail == '.')
            continue;

        char *candidate = path_join(root, tail);
        bool is_there = path_is_regular(candidate);

        free(candidate);
        if (is_there)
            return tail;
    }
    return path;
}

static struct spot spot_of(const struct map *map, const struct frame *frame, const char *root)
{
    const struct map_function *function = &map->functions.items[frame->own];

    return (struct spot){string_copy(map_text(map, function->name)),
                         string_copy(name_in_tree(map_text(map, function->file), root)),
                         frame->line};
}

static uint64_t hash_code(const char *root, const struct spot *spot)
{
    struct buffer text = {0};
    token_array tokens = {0};
    line_array lines = {0};

    source_read(root, spot->file, &text);
    lines_split(buffer_bytes(&text), &lines);
    if (spot->line - 1 < lines.count)
        tokens_read(lines.items[spot->line - 1], &tokens);

    uint64_t hash = tokens_hash(&tokens, (struct range){0, tokens.count});

    array_free(&tokens);
    array_free(&lines);
    buffer_free(&text);
    return hash;
}

/* Every bug that ends in one die() would otherwise have the same site. */
static uint32_t site_frame(const struct fault *fault, const struct map *map)
{
    for (uint32_t i = fault->site; i < fault->stack.count && fault->outcome < OUTCOME_TIMEOUT; i++)
        if (fault->stack.items[i].own != NONE && ever_returns(map, fault->stack.items[i].own))
            return i;
    return fault->site;
}

struct symptom symptom_of(const struct fault *fault, const struct program *program,
                          const char *root, struct test_case test)
{
    struct symptom symptom = {fault->outcome, string_copy(fault->kind),
                              string_copy(fault->culprit ? fault->culprit : ""), fault->bug,
                              .site = NONE};
    const struct frame *site =
        fault->site == NONE ? NULL : &fault->stack.items[site_frame(fault, &program->map)];
    struct buffer report = {0};

    array_each(frame, &fault->stack) {
        if (frame == site)
            symptom.site = symptom.stack.count;
        if (frame->own != NONE)
            array_push(&symptom.stack, spot_of(&program->map, frame, root));
    }
    if (symptom_site(&symptom))
        symptom.code = hash_code(root, symptom_site(&symptom));
    fault_report(fault, &report);
    symptom.report = (char *)report.data;
    case_assign(&symptom.test, test);
    return symptom;
}

void symptom_free(struct symptom *symptom)
{
    array_each(spot, &symptom->stack) {
        free(spot->function);
        free(spot->file);
    }
    array_free(&symptom->stack);
    free(symptom->kind);
    free(symptom->culprit);
    free(symptom->report);
    free(symptom->input_name);
    case_free(&symptom->test);
}

void symptoms_free(symptom_array *symptoms)
{
    array_each(symptom, symptoms)
        symptom_free(symptom);
    array_free(symptoms);
}

/* How a site after the change stands to one before it. */
struct kinship {
    bool is_rewritten; /* the later one is on a line that the change added */
    bool is_mapped;    /* the diff leads from the later one to the earlier */
    bool has_same_function, has_same_code;
};

static struct kinship kinship_of(const struct symptom *after, const struct symptom *before,
                                 const struct change *change)
{
    static const hunk_array unchanged;
    const struct spot *now = symptom_site(after), *then = symptom_site(before);
    const struct changed_file *file = change_find(change, now->file);
    const hunk_array *hunks = file ? &file->hunks : &unchanged;
    struct range lines = hunks_old_lines(hunks, now->line);
    bool is_rewritten = hunks_add_line(hunks, now->line);
    bool has_same_file = strcmp(then->file, file ? file->old_path : now->file) == 0;

    return (struct kinship){
        is_rewritten,
        has_same_file && then->line - lines.first < lines.count,
        /* Only code that the change wrote can have come from another file. */
        (has_same_file || is_rewritten) && strcmp(now->function, then->function) == 0,
        after->code && after->code == before->code,
    };
}

static bool has_same_site(struct kinship kinship, bool has_same_input)
{
    /* One overflow can fault on several lines, depending on what lies next to the buffer. */
    if (!kinship.is_rewritten)
        return kinship.is_mapped || (has_same_input && kinship.has_same_function);
    if (kinship.has_same_code)
        return kinship.is_mapped || kinship.has_same_function;
    return has_same_input && kinship.is_mapped;
}

bool symptom_persists(const struct symptom *after, const struct symptom *before,
                      const struct change *change)
{
    bool has_same_kind = strcmp(after->kind, before->kind) == 0;
    bool has_same_input = after->test.input.size == before->test.input.size &&
                          memcmp(buffer_text(&after->test.input), buffer_text(&before->test.input),
                                 after->test.input.size) == 0;

    /* These stop at any line of a loop or a recursion. */
    if (after->outcome >= OUTCOME_TIMEOUT || strcmp(after->kind, "stack-overflow") == 0)
        return has_same_kind && (has_same_input || strcmp(after->culprit, before->culprit) == 0);
    if (!symptom_site(after) || !symptom_site(before))
        return has_same_kind && has_same_input;

    struct kinship kinship = kinship_of(after, before, change);

    /* What a stray access is called depends on where it lands. */
    if (!has_same_kind)
        return has_same_input && kinship.is_mapped && !kinship.is_rewritten &&
               after->outcome == OUTCOME_CRASH && before->outcome == OUTCOME_CRASH;
    /* Many leaks start in one allocating function, so its callers must agree as well. */
    if (after->outcome == OUTCOME_LEAK && !has_same_input && after->bug != before->bug)
        return false;
    return has_same_site(kinship, has_same_input);
}
