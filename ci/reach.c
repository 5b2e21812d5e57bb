#include "ci/reach.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"

static char *copy_or_null(const char *text)
{
    return text ? string_copy(text) : NULL;
}

static char *copy_line(struct source *source, uint32_t number)
{
    line_array lines = {0};

    lines_split(source_text(source), &lines);

    struct bytes line =
        number - 1 < lines.count ? text_trim(lines.items[number - 1]) : text_bytes("");

    array_free(&lines);
    return memory_copy(line.data, line.size);
}

/* Names the finding if a crash is what stands in the way. */
static void describe_obstacle(const struct trial *trial, const struct frontier *frontier,
                              uint32_t index, struct buffer *out)
{
    const char *input = coverage_input_path(frontier->coverage, frontier_crash(frontier, index));
    const char *id = input ? path_below(input, trial->store.findings) : NULL;

    if (id)
        buffer_printf(out, "every run that got here ended in the finding %.*s",
                      (int)strcspn(id, "/"), id);
    else
        frontier_describe(frontier, index, out);
}

static void add_obstacle(struct trial *trial, const struct frontier *frontier, uint32_t index)
{
    const struct map *map = &trial->head.target->program.map;
    const struct blocker *blocker = &frontier->blockers.items[index];
    const struct map_function *function = map_function_of(map, blocker->block);
    struct place place = blocker_place(map, blocker);
    struct buffer description = {0};

    if (!place.line)
        place = (struct place){function->file, function->first_line};

    struct source *source = sources_at(&trial->marks.sources, map_text(map, place.file));

    if (place.file == function->file)
        source = sources_of_function(&trial->marks.sources, function);
    describe_obstacle(trial, frontier, index, &description);
    array_push(&trial->verdict.obstacles,
               {string_copy(source->name), place.line, copy_line(source, place.line),
                string_copy(buffer_text(&description)),
                copy_or_null(frontier_nearest_input(frontier, index)),
                (uint64_t)!trial->calls_change << 32 | trial->distance});
    buffer_free(&description);
}

/* Whether a file is a test or an example, by the usual names. */
static bool path_is_test(const char *path)
{
    static const char *const patterns[] = {
        "*/test/*",    "*/tests/*",    "*/testsuite/*",  "*/unittest*/*",
        "*/example/*", "*/examples/*", "*/samples/*",    "*/demo/*",
        "*/demos/*",   "*/bench/*",    "*/benchmark*/*", "*/test[_-]*",
        "*[_-]test.*", "*[_-]tests.*", "*/test.*",       "*/tests.*"};
    char *rooted = string_format("/%s", path);
    bool found = false;

    for (size_t i = 0; i < COUNT_OF(patterns) && !found; i++)
        found = fnmatch(patterns[i], rooted, FNM_CASEFOLD) == 0;
    free(rooted);
    return found;
}

static void add_lines(struct trial *trial, struct frontier *frontier)
{
    const struct map *map = &trial->head.target->program.map;
    struct changed_code code = {0};

    changed_code_find(&code, &trial->marks.sources);
    array_each(line, &code.lines) {
        struct line_status status = line_status_of(&code, line, frontier);

        array_push(&trial->verdict.lines,
                   {string_copy(line->source->name), memory_copy(line->text.data, line->text.size),
                    line->line, line->is_deletion, status.state,
                    status.function == NONE
                        ? NULL
                        : string_copy(map_text(map, map->functions.items[status.function].name)),
                    copy_or_null(coverage_input_path(frontier->coverage, status.witness)),
                    status.blocker, .is_test = path_is_test(line->source->name)});
    }
    changed_code_free(&code);
}

static int describe(struct trial *trial, const struct coverage *coverage, struct error *error)
{
    struct contribution all = {trial->head.target, {0, coverage->inputs.count}, NULL};
    struct verdict *verdict = &trial->verdict;
    struct frontier frontier;

    verdict_clear_lines(verdict);
    verdict->blocks = trial->marks.list.count;
    verdict->blocks_reached = 0;
    array_each(mark, &trial->marks.list)
        verdict->blocks_reached += coverage_reached(coverage, mark->block);
    frontier_init(&frontier, coverage);
    add_lines(trial, &frontier);

    int status = frontier.blockers.count ? frontier_examine(&frontier, &all, error) : 0;

    for (uint32_t i = 0; status == 0 && i < frontier.blockers.count; i++)
        add_obstacle(trial, &frontier, i);
    frontier_free(&frontier);
    return status;
}

static int add_empty_input(const struct trial *trial, struct coverage *coverage,
                           struct error *error)
{
    char *path = path_join(trial->store.root, "empty-input");
    int status = file_replace(path, NULL, text_bytes(""), error) < 0
                     ? -1
                     : coverage_add_corpus(coverage, path, error);

    free(path);
    return status;
}

int reach_assess(struct trial *trial, struct error *error)
{
    struct coverage coverage = {.allowed_options = &trial->head.options.allowed_options};
    /* A harness that has rejected every input leaves none, and has run all the same. */
    bool failed = coverage_add_campaign(&coverage, trial->store.root, error) < 0 ||
                  (!coverage.inputs.count && add_empty_input(trial, &coverage, error) < 0) ||
                  coverage_measure(&coverage, trial->head.target, error) < 0 ||
                  trial_mark(trial, error) < 0 || describe(trial, &coverage, error) < 0;

    coverage_free(&coverage);
    return failed ? -1 : 0;
}
