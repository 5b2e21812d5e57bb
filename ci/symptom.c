#include "ci/symptom.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "fuzzer/triage/sanitizer_text.h"
#include "patchmap/diff/change.h"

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

uint64_t line_hash(struct bytes line)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < line.size; i++)
        hash = isspace(line.data[i]) ? hash : hash_combine(hash, line.data[i]);
    return hash;
}

static uint64_t hash_code(const char *root, const struct spot *spot)
{
    struct buffer text = {0};
    line_array lines = {0};

    source_read(root, spot->file, &text);
    lines_split(buffer_bytes(&text), &lines);

    uint64_t hash = spot->line - 1 < lines.count ? line_hash(lines.items[spot->line - 1]) : 0;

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

/* Its first line, with the path from the root of the tree. */
static char *shorten_cause(const char *cause, const char *root)
{
    char *line = string_format("%.*s", (int)strcspn(cause, "\n"), cause);
    char *prefix = string_format(" %s/", root), *at = strstr(line, prefix);

    if (at)
        memmove(at + 1, at + strlen(prefix), strlen(at + strlen(prefix)) + 1);
    free(prefix);
    return line;
}

struct symptom symptom_of(const struct fault *fault, const struct program *program,
                          const char *root, struct test_case test)
{
    struct symptom symptom = {
        fault->outcome, string_copy(fault->kind), string_copy(fault->culprit ? fault->culprit : ""),
        fault->bug,     fault->former_bug,        .is_recovered = fault->is_recovered,
        .site = NONE,   .is_reproduced = true,    .proof = NONE};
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
    symptom.shape = sanitizer_text_shape(buffer_bytes(&fault->output));
    symptom.cause = fault->cause.size ? shorten_cause(buffer_text(&fault->cause), root) : NULL;
    fault_report(fault, root, &report);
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
    free(symptom->cause);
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

bool symptom_wanders(const struct symptom *symptom)
{
    return symptom->outcome == OUTCOME_TIMEOUT || symptom->outcome == OUTCOME_MEMORY ||
           strcmp(symptom->kind, "stack-overflow") == 0;
}
