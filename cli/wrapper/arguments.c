#include "cli/wrapper/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

enum {
    RESPONSE_DEPTH_LIMIT = 16,
    RESPONSE_SIZE_LIMIT = 1 << 26,
};

static const char stopping_early[] = " -c -S -E -M -MM -r -shared --shared -fsyntax-only -nostdlib "
                                     "-nodefaultlibs -nolibc --version --help -dumpversion ";
static const char taking_a_value[] =
    " -o -x -D -U -I -L -B -T -u -e -z -A -MF -MT -MQ -include -imacros -isystem -iquote "
    "-idirafter "
    "-iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -Xlinker -Xassembler "
    "-Xpreprocessor -aux-info -dumpbase -dumpbase-ext -dumpdir -wrapper -specs --param --sysroot ";

struct reader {
    struct request *request;
    bool is_value; /* the next argument belongs to the last one */
    bool is_output;
    bool rewrote;
};

static bool is_listed(const char *list, const char *word)
{
    const char *at = *word == '-' && !strchr(word, ' ') ? list : NULL;

    while (at && (at = strstr(at + 1, word)))
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}

/* Returns the argument without the sanitizers that are Gimlet's, or NULL if it had no others. */
static char *take_fuzzer(struct reader *reader, const char *argument)
{
    const char *list = strchr(argument, '=') + 1;
    bool on = !text_starts_with(argument, "-fno-");
    struct buffer kept = {0};

    for (const char *at = list, *end; *at; at = *end ? end + 1 : end) {
        end = strchrnul(at, ',');

        char *name = memory_copy(at, (size_t)(end - at));
        bool is_main = strcmp(name, "fuzzer") == 0,
             ours = is_main || strcmp(name, "fuzzer-no-link") == 0;

        if (is_main || (!on && strcmp(name, "all") == 0))
            reader->request->wants_main = on;
        reader->request->for_fuzzing |= ours && on;
        reader->request->sanitizes |= !ours && on;
        reader->rewrote |= ours;
        if (!ours)
            buffer_printf(&kept, "%.*s%s", kept.size ? 1 : (int)(list - argument),
                          kept.size ? "," : argument, name);
        free(name);
    }
    return (char *)kept.data;
}

static void set_output(struct request *request, const char *path)
{
    free(request->output);
    request->output = string_copy(path);
}

static void read_option(struct reader *reader, const char *argument)
{
    struct request *request = reader->request;

    reader->is_value = is_listed(taking_a_value, argument);
    reader->is_output = strcmp(argument, "-o") == 0;
    if (text_starts_with(argument, "-o") && !reader->is_output)
        set_output(request, argument + 2);
    request->stops_early |= is_listed(stopping_early, argument);
    /* A header is precompiled, not linked. */
    if (!text_ends_with(argument, ".h") && !text_ends_with(argument, ".hpp") &&
        !text_ends_with(argument, ".hh"))
        request->has_input |= argument[0] != '-' || !argument[1] || argument[1] == 'l';
    request->sets_debug |= text_starts_with(argument, "-g");
    request->is_static |= is_listed(" -static --static -static-pie ", argument);
    request->loads_plugin |=
        text_starts_with(argument, "-fplugin=") && text_ends_with(argument, "/gimlet.so");
}

/* Build scripts that were written for clang and libFuzzer pass these. Returns false for any other
   argument, and else sets `kept` to GCC's word for it, if there is one. */
static bool take_clang_option(struct reader *reader, const char *argument, char **kept)
{
    struct request *request = reader->request;

    if (is_listed(" -lFuzzingEngine -lFuzzer ", argument)) {
        request->wants_main = request->for_fuzzing = request->has_input = true;
    } else if (strcmp(argument, "-gline-tables-only") == 0) {
        request->sets_debug = true;
        *kept = string_copy("-g1");
    } else if (!text_starts_with(argument, "-fsanitize-coverage") &&
               !text_starts_with(argument, "-fno-sanitize-coverage=")) {
        return false;
    }
    return reader->rewrote = true;
}

static void read_argument(struct reader *reader, const char *argument, int depth);

/* The file may exist because the line is too long for exec, so it stays unless a word had to
 * change. */
static bool read_response_file(struct reader *reader, const char *argument, int depth)
{
    string_array *arguments = &reader->request->arguments, words = {0};
    uint32_t before = arguments->count;
    struct buffer text = {0};
    struct error ignored;

    reader->rewrote = reader->rewrote && depth;
    if (depth < RESPONSE_DEPTH_LIMIT &&
        file_read(argument + 1, RESPONSE_SIZE_LIMIT, &text, &ignored) == 0)
        text_split_words(buffer_text(&text), QUOTING_OF_GCC, &words);
    array_each(word, &words)
        read_argument(reader, *word, depth + 1);

    bool expanded = words.count && (reader->rewrote || depth);

    while (!expanded && arguments->count > before)
        free(arguments->items[--arguments->count]);
    string_array_free(&words);
    buffer_free(&text);
    return expanded;
}

static void read_argument(struct reader *reader, const char *argument, int depth)
{
    char *kept = NULL;

    if (reader->is_value) {
        reader->is_value = false;
        if (reader->is_output)
            set_output(reader->request, argument);
        reader->request->stops_early |=
            text_ends_with(argument, "c-header") || text_ends_with(argument, "c++-header");
        kept = string_copy(argument);
    } else if (argument[0] == '@') {
        kept = read_response_file(reader, argument, depth) ? NULL : string_copy(argument);
    } else if (text_starts_with(argument, "-fsanitize=") ||
               text_starts_with(argument, "-fno-sanitize=")) {
        kept = take_fuzzer(reader, argument);
    } else if (!take_clang_option(reader, argument, &kept)) {
        read_option(reader, argument);
        kept = string_copy(argument);
    }
    if (kept)
        array_push(&reader->request->arguments, kept);
}

void request_read(struct request *request, char **argv)
{
    struct reader reader = {.request = request};

    *request = (struct request){0};
    for (; *argv; argv++)
        read_argument(&reader, *argv, 0);
}

void request_free(struct request *request)
{
    string_array_free(&request->arguments);
    free(request->output);
}
