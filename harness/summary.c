/* What a draft covers, and what it leaves out and why. */
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "harness/drafter.h"
#include "harness/lifetimes.h"

enum {
    OMISSIONS_SHOWN = 8,
    CANDIDATES_SHOWN = 6,
    LINE_WIDTH = 96,
};

static bool has_maker(const struct drafter *drafter, const char *handle)
{
    array_each(scenario, &drafter->scenarios)
        if (scenario_maker(scenario, scenario->count, handle))
            return true;
    return false;
}

static char *reason_for(const struct drafter *drafter, const struct function *function)
{
    const char *known =
        function->obstacle ?: drafter->reasons[function - drafter->api.functions.items];
    bool takes_handle = false;

    if (known)
        return string_copy(known);
    if (drafter->api.changes && !function->changes)
        return string_copy("does not lead to the change");
    parameters_each(parameter, function) {
        takes_handle |= parameter->purpose == FOR_HANDLE;
        if (parameter->purpose == FOR_HANDLE && !has_maker(drafter, type_handle(parameter->type)))
            return string_format("needs a %s, which the draft does not make",
                                 parameter->type->spelling);
    }
    if (!takes_handle && !function_takes_input(function))
        return string_copy("takes neither input nor an object");
    return string_copy("was not tried");
}

static int by_size(const void *left, const void *right)
{
    const struct omission *a = left, *b = right;

    return ORDER(b->blocks, a->blocks) ?: strcmp(a->function, b->function);
}

static void count_edges(const struct drafter *drafter, struct harness_result *result)
{
    const struct map *map = api_map(&drafter->api);
    bool *is_reached = memory_zeroed(map->functions.count, sizeof *is_reached);

    array_each(function, &drafter->api.functions)
        array_each(reached, &function->reach)
            is_reached[*reached] = true;
    for (uint32_t i = 0; i < map->blocks.count; i++) {
        const struct map_block *block = &map->blocks.items[i];

        if (block->counter != NONE && is_reached[block->function]) {
            result->edges_total++;
            result->edges_covered += drafter->is_covered[i];
        }
    }
    free(is_reached);
}

/* By its mangled name. Tables of types and what the standard library instantiates are not. */
static bool is_cxx_function(const char *symbol)
{
    return text_starts_with(symbol, "_Z") && !strchr("TGSZ", symbol[2]) &&
           !text_starts_with(symbol, "_ZNS") && !text_starts_with(symbol, "_ZNKS");
}

static void copy_strings(const string_array *from, string_array *to)
{
    array_each(text, from)
        array_push(to, string_copy(*text));
}

void summarize(const struct drafter *drafter, struct harness_result *result)
{
    array_each(function, &drafter->api.functions) {
        uint32_t blocks = unentered_blocks(drafter, function);

        if (draft_calls(drafter, function))
            array_push(&result->calls, string_copy(function->name));
        else if (blocks && (function->changes || !drafter->api.changes))
            array_push(&result->left_out,
                       {string_copy(function->name), reason_for(drafter, function), blocks});
    }
    array_sort(&result->left_out, by_size);
    count_edges(drafter, result);
    array_each(symbol, &drafter->workshop.defined.strings)
        result->cxx_functions += is_cxx_function((const char *)symbol->data);
    copy_strings(&drafter->faults, &result->faults);
    copy_strings(&drafter->workshop.compile_flags, &result->compile_flags);
    copy_strings(&drafter->workshop.link_flags, &result->link_flags);
}

int refuse_draft(const struct drafter *drafter, struct error *error)
{
    struct buffer list = {0};
    ranking functions = {0};

    array_each(function, &drafter->api.functions)
        array_push(&functions, {function, promise_of(drafter, function) *
                                              (function_takes_input(function) ? 1000 : 1)});
    ranking_finish(&functions, CANDIDATES_SHOWN);
    array_each(ranked, &functions) {
        char *reason = reason_for(drafter, ranked->function);

        buffer_append_text(&list, "\n  ");
        function_signature(ranked->function, &list);
        buffer_printf(&list, "\n      %s", reason);
        free(reason);
    }
    error_format(error, "no draft works%s%s\n%s by hand. The best candidates are:%s",
                 drafter->api.changes ? " for the change" : "",
                 workshop_is_past(&drafter->workshop, 75) ? ", but a longer --time may find one"
                                                          : "",
                 drafter->samples.has_seeds ? "Write a harness"
                                            : "Give valid inputs with -i, or write a harness",
                 buffer_text(&list));
    array_free(&functions);
    buffer_free(&list);
    return -1;
}

static void describe_calls(const struct harness_result *result, struct buffer *out)
{
    size_t column = LINE_WIDTH;

    buffer_printf(out, "It calls %u public function%s:", result->calls.count,
                  result->calls.count == 1 ? "" : "s");
    array_each(name, &result->calls) {
        if (column + strlen(*name) >= LINE_WIDTH) {
            buffer_append_text(out, "\n ");
            column = 0;
        }
        buffer_printf(out, " %s", *name);
        column += strlen(*name) + 1;
    }
    buffer_printf(out, "\nA short run covered %u of the library's %u edges.\n",
                  result->edges_covered, result->edges_total);
}

void harness_describe(const struct harness_result *result, struct buffer *out)
{
    uint32_t shown = MIN(result->left_out.count, (uint32_t)OMISSIONS_SHOWN);

    describe_calls(result, out);
    if (shown)
        buffer_printf(out, "\nThe largest functions that it leaves out:\n");
    for (const struct omission *item = result->left_out.items; shown--; item++)
        buffer_printf(out, "  %s (%u block%s): %s\n", item->function, item->blocks,
                      item->blocks == 1 ? "" : "s", item->reason);
    if (result->cxx_functions)
        buffer_printf(out,
                      "\nIt leaves out the library's %u C++ function%s: only what is extern \"C\" "
                      "is called.\n",
                      result->cxx_functions, result->cxx_functions == 1 ? "" : "s");
    if (result->faults.count)
        buffer_append_text(out,
                           "\nSome inputs fail already, which may be the library's own bugs:\n");
    array_each(fault, &result->faults) {
        buffer_append_text(out, "  ");
        text_append_printable(out, text_bytes(*fault));
        buffer_append_byte(out, '\n');
    }
}

void harness_result_free(struct harness_result *result)
{
    array_each(omission, &result->left_out) {
        free(omission->function);
        free(omission->reason);
    }
    array_free(&result->left_out);
    string_array_free(&result->calls);
    string_array_free(&result->faults);
    string_array_free(&result->compile_flags);
    string_array_free(&result->link_flags);
    *result = (struct harness_result){0};
}
