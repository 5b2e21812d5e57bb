#include "cli/gimlet/errors.h"

#include <stdio.h>
#include <stdlib.h>

#include "classifier/classification.h"
#include "classifier/describe.h"
#include "classifier/source.h"
#include "cli/gimlet/flags.h"
#include "cli/say.h"
#include "common/base/json.h"
#include "common/base/text.h"

struct scan {
    const char *model, *overrides;
    bool json, all, explain;
    struct classifier classifier;
    uint32_t files, branches, errors;
};

struct scanned_branch {
    const char *path;
    struct position position;
    uint32_t end_line;
    const struct branch *branch;
    const struct classification *classification;
    struct bytes function;
    const char *description; /* NULL unless it was asked for */
};

static const char *const origins[] = {"model", "pragma", "list"};

/* One branch at a time, since a large tree has millions. */
static void print_json(const struct scan *scan, const struct scanned_branch *found)
{
    char *function = memory_copy(found->function.data, found->function.size);
    json_t *row = json_pack(
        "{sosIsIsIsssfsbsosbss}", "file", json_text(found->path), "line",
        (json_int_t)found->position.line, "column", (json_int_t)found->position.column, "end_line",
        (json_int_t)found->end_line, "kind", branch_kind_name(found->branch->kind), "score",
        (double)found->classification->score, "error", found->classification->is_error, "function",
        *function ? json_text(function) : json_null(), "innermost", found->branch->is_innermost,
        "decided_by", origins[found->classification->origin]);

    if (found->description)
        json_object_set_new(row, "description", json_text(found->description));
    fputs(scan->branches ? ",\n  " : "\n  ", stdout);
    json_dumpf(row, stdout, JSON_REAL_PRECISION(4));
    json_decref(row);
    free(function);
}

static void print_diagnostic(const struct scanned_branch *found)
{
    const struct classification *classification = found->classification;
    struct buffer line = {0};

    text_append_printable(&line, text_bytes(found->path));
    buffer_printf(&line, ":%u:%u: note: %s branch %s [score %.2f", found->position.line,
                  found->position.column, branch_kind_name(found->branch->kind),
                  classification->is_error ? "handles an error" : "is ordinary",
                  classification->score);
    if (classification->origin != BY_MODEL)
        buffer_printf(&line, ", set by %s", origins[classification->origin]);
    buffer_printf(&line, "]\n%s", found->description ? "   " : "");
    if (found->description) {
        text_append_printable(&line, text_bytes(found->description));
        buffer_append_byte(&line, '\n');
    }
    fputs(buffer_text(&line), stdout);
    buffer_free(&line);
}

/* The survey has the branches of macros last. */
static int by_position(const void *a, const void *b)
{
    return position_order(((const struct scanned_branch *)a)->position,
                          ((const struct scanned_branch *)b)->position);
}

static void print_branches(struct scan *scan, const char *path, const struct survey *survey)
{
    struct classification *classifications = classifications_reach(&scan->classifier, survey, path);
    ARRAY(struct scanned_branch) rows = {0};
    struct buffer description = {0};
    struct context context = {0};

    array_each(branch, &survey->branches)
        array_push(&rows, {path, branch_position(survey, branch),
                           survey->code.lexemes.items[branch->body.end - 1].position.line, branch,
                           &classifications[rows.count], branch_function(survey, branch), NULL});
    array_sort(&rows, by_position);
    if (scan->explain)
        context_init(&context, survey, &scan->classifier.model.lexicon);
    array_each(row, &rows) {
        if (scan->explain) {
            describe_branch(&context, (uint32_t)(row->classification - classifications),
                            &description);
            row->description = buffer_text(&description);
        }
        if (scan->json)
            print_json(scan, row);
        else if (scan->all || row->classification->is_error)
            print_diagnostic(row);
        scan->branches++;
        scan->errors += row->classification->is_error;
    }
    context_free(&context);
    buffer_free(&description);
    array_free(&rows);
    free(classifications);
}

static void scan_files(struct scan *scan, const string_array *paths)
{
    fputs(scan->json ? "{\"branches\": [" : "", stdout);
    array_each(path, paths) {
        struct source_file source;
        struct error problem;

        if (source_file_read(&source, *path, &problem) < 0) {
            say("skipping a source: %s", problem.message);
        } else {
            print_branches(scan, *path, &source.survey);
            scan->files++;
        }
        source_file_free(&source);
    }
    fputs(scan->json ? "\n]}\n" : "", stdout);
    fflush(stdout);
    if (!paths->count)
        say("found no C or C++ files");
    else if (!scan->json)
        say("%u of %u branches in %u file%s handle errors", scan->errors, scan->branches,
            scan->files, scan->files == 1 ? "" : "s");
}

int errors_scan(char **argv)
{
    struct scan scan = {.classifier.notices = say_notices};
    const struct flag flags[] = {
        {"--model", "FILE", "a model, or svm or lstm for a shipped one", .text = &scan.model},
        {"--overrides", "FILE", "a list of classifications that replace the model's",
         .text = &scan.overrides},
        {"--all", NULL, "list ordinary branches too", .is_set = &scan.all},
        {"--explain", NULL, "show the description that each classification rests on",
         .is_set = &scan.explain},
        {"--json", NULL, "print every branch as JSON", .is_set = &scan.json},
        {0},
    };
    const struct syntax syntax = {
        "errors scan",
        "[OPTION]... PATH...",
        "Lists the branches that handle errors in C and C++ files or folders. Needs no build.",
        {flags},
        .least_operands = 1,
        .most_operands = UINT32_MAX,
    };
    string_array operands = flags_parse(&syntax, argv).operands, paths = {0};
    struct error error;
    int status = errors_load_model(&scan.classifier.model, scan.model, &error);

    if (status == 0 && scan.overrides)
        status = overrides_load(&scan.classifier.overrides, scan.overrides, &error);
    array_each(operand, &operands)
        status = status < 0 ? status : source_files_find(*operand, &paths, &say_notices, &error);
    if (status == 0)
        scan_files(&scan, &paths);
    model_free(&scan.classifier.model);
    overrides_free(&scan.classifier.overrides);
    string_array_free(&paths);
    array_free(&operands);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}
