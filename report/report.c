#include "report/report.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "patchmap/git/repository.h"
#include "patchmap/load.h"
#include "report/file_names.h"

#define warn(report, ...) array_push(&(report)->warnings, string_format(__VA_ARGS__))

static int load_parts(struct report *report, const struct report_options *options,
                      struct error *error)
{
    if (options->folders.count > PART_LIMIT)
        return error_set(error,
                         "%u folders are more than the limit of %d\n"
                         "Put those of one program together with gimlet merge.",
                         options->folders.count, PART_LIMIT);
    array_each(folder, &options->folders) {
        struct part part;
        int status = part_load(&part, *folder, options->target, error);

        array_push(&report->parts, part);
        if (status < 0)
            return -1;
    }
    return 0;
}

static int find_root(struct report *report, const char *repository, struct error *error)
{
    const char *directory = part_recorded(&report->parts.items[0], "directory");

    if (repository && !folder_exists(repository))
        return error_set(error, "there is no folder %s\nCheck the path after --repo.", repository);
    report->root = repository_root(repository ? repository : directory ? directory : ".");
    if (repository && !report->root)
        report->root = path_absolute(repository);
    return 0;
}

static void join_part(struct report *report, uint32_t index)
{
    struct part *part = &report->parts.items[index];
    const struct map *whole = &report->join.program.map;

    part->blocks = join_add(&report->join, &part->target->program);
    array_each(function, &part->target->program.map.functions) {
        uint32_t entry = function->blocks.first;

        if (whole->blocks.items[part->blocks[entry]].function == report->origins.count)
            array_push(&report->origins, {index, entry});
    }
}

static void merge_parts(struct report *report)
{
    for (uint32_t i = 0; i < report->parts.count; i++)
        join_part(report, i);
    join_finish(&report->join);
    report->coverage.program = &report->join.program;
    array_each(part, &report->parts) {
        part->inputs = (struct range){report->coverage.inputs.count, part->coverage.inputs.count};
        coverage_merge(&report->coverage, &part->coverage, part->blocks);
    }
}

static struct change *load_recorded_change(const json_t *recorded, const char *repository,
                                           struct error *error)
{
    const char *name = json_string_value(json_object_get(recorded, "name"));
    const char *pinned = json_string_value(json_object_get(recorded, "pinned"));

    if (!repository)
        repository = json_string_value(json_object_get(recorded, "repository"));

    struct change *change = change_load(pinned ? pinned : "", repository, error);

    if (change && name) {
        free(change->name);
        change->name = string_copy(name);
    }
    return change;
}

/* Only a change that the user has just named is worth failing for. */
static int assess_patch(struct report *report, const struct report_options *options,
                        struct error *error)
{
    const json_t *recorded = NULL;

    array_each(part, &report->parts)
        recorded = recorded ? recorded : json_object_get(part->record, "patch");
    if (!options->patch && !recorded)
        return 0;

    struct change *change =
        options->patch
            ? change_load(options->patch, options->repository ? options->repository : report->root,
                          error)
            : load_recorded_change(recorded, options->repository, error);
    int status =
        change ? patch_assess(&report->patch, change, &report->summary, &report->frontier, error)
               : -1;

    change_free(change);
    if (status < 0 && !options->patch)
        warn(report, "the campaign's change is left out: %s", error->message);
    return options->patch ? status : 0;
}

static int assess_frontier(struct report *report, const struct report_options *options,
                           struct error *error)
{
    frontier_init(&report->frontier, &report->coverage);
    frontier_rank(&report->frontier);
    report->ranked = report->frontier.blockers.count;
    if (assess_patch(report, options, error) < 0)
        return -1;
    uncalled_find(&report->frontier.terrain, &report->uncalled);
    array_each(part, &report->parts) {
        struct contribution contribution = {part->target, part->inputs, part->blocks};

        if (frontier_examine(&report->frontier, &contribution, error) < 0)
            return -1;
    }
    return 0;
}

/* A campaign records its command, but not the variables and files that its program needs. */
static void warn_of_lost_coverage(struct report *report, const struct part *part)
{
    const json_t *edges = json_object_get(part->stats, "edges");
    json_int_t then = json_integer_value(json_object_get(edges, "covered")), now = 0;

    array_each(block, &part->coverage.program->counter_blocks)
        now += *block < part->coverage.blocks.count &&
               part->coverage.blocks.items[*block].witness != NONE;
    if (!part->was_rebuilt && 2 * now < then)
        warn(report,
             "the replay of %s covers far less than the campaign did, %lld edges against %lld; "
             "give it the campaign's environment variables and files",
             part->folder, now, then);
}

static void warn_of_part(struct report *report, const struct part *part)
{
    const struct covered_input *first = NULL;
    uint32_t failed = 0;

    if (part->was_rebuilt)
        warn(report, "%s was rebuilt since %s ran, so its inputs were replayed on the new build",
             part->argv.items[0], part->folder);
    warn_of_lost_coverage(report, part);
    array_each(input, &part->coverage.inputs)
        if (input->outcome >= OUTCOME_CRASH && !input->is_finding && !failed++)
            first = input;
    if (first)
        warn(report, "%u of the inputs in %s failed, such as %s; what they ran is counted", failed,
             part->folder, first->path);
}

static void warn_of_sources(struct report *report, enum source_state state, const char *what)
{
    const uint32_t named = 3;
    struct buffer names = {0};
    uint32_t count = 0;

    array_each(file, &report->summary.files)
        if (file->source.state == state && count++ < named)
            buffer_printf(&names, "%s%s", count > 1 ? ", " : "", file->name);
    if (count > named)
        buffer_printf(&names, " and %u more", count - named);
    if (count)
        warn(report, "%s: %s", what, buffer_text(&names));
    buffer_free(&names);
}

static void gather_warnings(struct report *report)
{
    array_each(part, &report->parts)
        warn_of_part(report, part);
    if (report->join.variants)
        warn(report,
             "%u functions were compiled differently in the programs, so each form is counted "
             "apart; their lines are merged",
             report->join.variants);
    warn_of_sources(report, SOURCE_MISSING, "source is missing or unreadable");
    warn_of_sources(report, SOURCE_CHANGED,
                    "source has changed since the program was built, so lines may not match");
}

static void count_unlinked(struct report *report)
{
    struct interned archives = {0};

    array_each(part, &report->parts)
        array_each(entry, &part->target->program.manifest)
            if (entry->kind == MANIFEST_ARCHIVE)
                intern_text(&archives, entry->name);
    unlinked_find(&report->join.program.map, &archives, &report->unlinked);
    array_each(member, &report->unlinked)
        for (size_t i = 0; i < MEASURES; i++)
            report->summary.tallies[i].total += member->counts[i];
    intern_free(&archives);
}

static int fill(struct report *report, const struct report_options *options, struct error *error)
{
    if (load_parts(report, options, error) < 0 || find_root(report, options->repository, error) < 0)
        return -1;
    merge_parts(report);
    coverage_summary_build(&report->summary, &report->coverage, report->parts.items,
                           report->parts.count, report->root);
    count_unlinked(report);
    gather_warnings(report);
    return assess_frontier(report, options, error);
}

struct report *report_build(const struct report_options *options, struct error *error)
{
    struct report *report = memory_zeroed(1, sizeof *report);

    if (fill(report, options, error) == 0)
        return report;
    report_free(report);
    return NULL;
}

void report_free(struct report *report)
{
    if (!report)
        return;
    string_array_free(&report->warnings);
    array_free(&report->uncalled);
    unlinked_free(&report->unlinked);
    patch_free(&report->patch);
    frontier_free(&report->frontier);
    coverage_summary_free(&report->summary);
    coverage_free(&report->coverage);
    array_free(&report->origins);
    join_free(&report->join);
    array_each(part, &report->parts)
        part_free(part);
    array_free(&report->parts);
    free(report->root);
    free(report);
}

static int largest_first(const void *a, const void *b)
{
    const struct difference *first = a, *second = b;

    return first->blocks != second->blocks ? ORDER(second->blocks, first->blocks)
                                           : ORDER(first->function, second->function);
}

void report_differences(const struct report *report, uint32_t part, difference_array *differences)
{
    const struct map *map = &report->join.program.map;

    for (uint32_t i = 0; i < map->functions.count; i++) {
        struct difference difference = {.function = i};

        range_each(block, map->functions.items[i].blocks) {
            if (report->summary.block_parts[block] != (part_set)1 << part)
                continue;
            difference.edges += map->blocks.items[block].counter != NONE;
            difference.blocks += !(map->blocks.items[block].flags & BLOCK_EMPTY);
        }
        if (is_listed(&map->functions.items[i]) && (difference.edges || difference.blocks))
            array_push(differences, difference);
    }
    array_sort(differences, largest_first);
}
