#include "graph/cxx_names.h"

#include <stdlib.h>
#include <string.h>

/* Otherwise libiberty declares it, and differently from libc. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "common/base/memory.h"
#include "common/base/text.h"

enum {
    /* Enough for <unsigned char> or <std::string, int>, which tell instances apart. */
    LONGEST_ARGUMENTS = 24,
};

static const struct abbreviation {
    const char *full, *brief;
} abbreviations[] = {
    {"__cxx11::", ""},
    {"[abi:cxx11]", ""},
    {"basic_string<char, std::char_traits<char>, std::allocator<char> >", "string"},
    {"basic_string_view<char, std::char_traits<char> >", "string_view"},
    {"basic_string<char>", "string"},
};

/* Returns how much of `rest` it has dealt with. */
static size_t abbreviate(struct buffer *out, const char *rest)
{
    for (size_t i = 0; i < COUNT_OF(abbreviations); i++) {
        if (text_starts_with(rest, abbreviations[i].full)) {
            buffer_append_text(out, abbreviations[i].brief);
            return strlen(abbreviations[i].full);
        }
    }
    return 0;
}

/* The angle brackets in an operator's name, or in an arrow, enclose nothing. */
static size_t copy_operator(struct buffer *out, const char *rest)
{
    size_t size = text_starts_with(rest, "->") ? 2 : 0;

    if (text_starts_with(rest, "operator"))
        size = strlen("operator") + strspn(rest + strlen("operator"), "<>=-");
    buffer_append(out, rest, size);
    return size;
}

static void close_arguments(struct buffer *out, size_t start)
{
    while (out->data[out->size - 1] == ' ')
        out->size--;
    if (out->size - start > LONGEST_ARGUMENTS) {
        out->size = start;
        buffer_append_text(out, "...");
    }
    buffer_append_byte(out, '>');
}

char *cxx_name_shorten(const char *name)
{
    struct buffer out = {0};
    index_array open = {0};

    buffer_append_text(&out, "");
    for (size_t size; *name; name += MAX(size, 1)) {
        if ((size = abbreviate(&out, name)) || (size = copy_operator(&out, name)))
            continue;
        if (*name == '>' && open.count) {
            close_arguments(&out, open.items[--open.count]);
            continue;
        }
        buffer_append_byte(&out, (uint8_t)*name);
        if (*name == '<')
            array_push(&open, (uint32_t)out.size);
    }
    array_free(&open);
    return (char *)out.data;
}

char *cxx_name_of_symbol(const char *symbol)
{
    char *full = cplus_demangle_v3(symbol, DMGL_ANSI);
    char *name = cxx_name_shorten(full ? full : symbol);

    free(full);
    return name;
}
