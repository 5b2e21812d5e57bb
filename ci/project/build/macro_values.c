#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/build/link_harness.h"
#include "ci/project/tree/kinds.h"
#include "common/base/text.h"
#include "patchmap/diff/paths.h"

#define NAME "%127[A-Za-z0-9_]"

enum {
    MOST_WORDS = 16, /* of a list; a variable may name itself in each */
    NAME_SIZE = 128,
    MOST_VALUES = 3, /* each is a program, and takes a share of the time */
    MOST_INDIRECTIONS = 3,
};

static bool find_required_macro(const char *text, char name[NAME_SIZE])
{
    for (const char *at = text; (at = strchr(at, '#')); at++) {
        int end = 0;

        sscanf(at, "# ifndef " NAME " # error%n", name, &end);
        if (!end)
            sscanf(at, "# if ! defined%*[ (]" NAME "%*[ )\n]# error%n", name, &end);
        if (end)
            return true;
    }
    return false;
}

/* What follows a name where CMake, make or a shell gives it values, or NULL. */
static const char *find_values(const char *script, const char *name)
{
    for (const char *at = script; (at = strstr(at, name)); at++) {
        const char *after = at + strlen(name), *next = after + strspn(after, " \t");
        bool is_defined = at - script >= 2 && text_starts_with(at - 2, "-D");

        if (!is_defined && at > script && (isalnum((uint8_t)at[-1]) || at[-1] == '_'))
            continue;
        if (next > after && text_starts_with(next, "in "))
            return next + strlen("in ");
        if (*next == '=' || (*next && strchr(":?", *next) && next[1] == '='))
            return strchr(next, '=') + 1;
        if (next > after && at > script && at[-1] == '(')
            return next;
    }
    return NULL;
}

static void add_values(const char *script, const char *macro, const char *name, int depth,
                       string_array *flags)
{
    const char *start = depth <= MOST_INDIRECTIONS ? find_values(script, name) : NULL;
    char *list = memory_copy(start ? start : "", start ? strcspn(start, ");\n") : 0);
    string_array values = {0};

    text_split_words(list, QUOTING_OF_SHELL, &values);
    /* The macro itself has one value, and the rest of its line is other arguments. */
    for (uint32_t i = 0;
         i < MIN(values.count, (uint32_t)MOST_WORDS) && (depth || !i) && flags->count < MOST_VALUES;
         i++) {
        char variable[NAME_SIZE];

        if (sscanf(values.items[i], "%*[${(]" NAME, variable) == 1)
            add_values(script, macro, variable, depth + 1, flags);
        else if (!path_fits(values.items[i], "IN ITEMS"))
            array_push(flags, string_format("-D%s=%s", macro, values.items[i]));
    }
    string_array_free(&values);
    free(list);
}

void macro_values_find(const struct tree *tree, const char *source, string_array *flags)
{
    struct buffer text = {0};
    char macro[NAME_SIZE];

    if (source_read(tree->root, source, &text) && find_required_macro(buffer_text(&text), macro))
        array_each(path, &tree->files)
            if (!flags->count && (path_is_build_script(*path) || path_fits(*path, "*.sh")) &&
                source_read(tree->root, *path, &text))
                add_values(buffer_text(&text), macro, macro, 0, flags);
    buffer_free(&text);
}
