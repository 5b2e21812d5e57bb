#include "cli/gimlet/invariants.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/say.h"
#include "fuzzer/triage/violations.h"

struct listed {
    const char *file;
    const struct invariant *invariant;
};

static int compare_listed(const void *left_item, const void *right_item)
{
    const struct listed *left = left_item, *right = right_item;
    int request = strcmp(left->file, right->file);

    request = request ? request : ORDER(left->invariant->line, right->invariant->line);
    return request ? request : ORDER(left->invariant, right->invariant);
}

static void show(const struct invariants *set)
{
    ARRAY(struct listed) list = {0};
    struct buffer line = {0};

    array_each(invariant, &set->all)
        if (!invariant->reused)
            array_push(&list, {invariant_file(set, invariant), invariant});
    array_sort(&list, compare_listed);
    array_each(item, &list) {
        buffer_clear(&line);
        invariant_append_line(set, item->invariant, &line);
        puts(buffer_text(&line));
    }
    buffer_free(&line);
    array_free(&list);
}

int command_invariants_show(char **argv)
{
    const struct syntax syntax = {
        "invariants show",
        "FILE",
        "Lists the invariants in a file, by source line, with the number of inputs behind each.",
        .least_operands = 1,
        .most_operands = 1,
    };
    struct parsed parsed = flags_parse(&syntax, argv);
    struct invariants set = {0};
    struct error error;
    int status = invariants_load(&set, parsed.operands.items[0], &error);

    if (status == 0)
        show(&set);
    invariants_free(&set);
    array_free(&parsed.operands);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}
