#include "cli/gimlet/flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/say.h"
#include "common/base/clock.h"

#define flags_each(flag, syntax)                                                                   \
    for (size_t table_ = 0; table_ < COUNT_OF((syntax)->tables); table_++)                         \
        for (const struct flag *flag = (syntax)->tables[table_]; flag && flag->name; flag++)

void flags_refuse(const struct syntax *syntax, const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (syntax->origin)
        say("%s: %s\nIts keys are the flags that gimlet ci --help lists.", syntax->origin, text);
    else
        say("%s\nUsage: gimlet %s %s\nSee gimlet %s --help.", text, syntax->name, syntax->usage,
            syntax->name);
    exit(EXIT_TROUBLE);
}

static void show_flag(const struct flag *flag)
{
    const int column = 26;
    int used = printf("  %s %s", flag->name, flag->value ? flag->value : "");

    printf("%s%*s%s\n", used < column ? "" : "\n", used < column ? column - used : column, "",
           flag->help);
}

static bool is_among(const char *const *names, const struct flag *flag)
{
    while (names && *names && strcmp(*names, flag->name) != 0)
        names++;
    return names && *names;
}

static _Noreturn void show_help(const struct syntax *syntax)
{
    printf("Usage: gimlet %s %s\n\n%s\n\n", syntax->name, syntax->usage, syntax->summary);
    for (const char *const *name = syntax->usual; name && *name; name++)
        show_flag(flags_find(syntax, *name));
    if (syntax->usual)
        puts("\nFurther options:\n");
    flags_each(flag, syntax)
        if (!is_among(syntax->usual, flag) && !is_among(syntax->hidden, flag))
            show_flag(flag);
    exit(EXIT_CLEAN);
}

static uint64_t parse_number(const struct syntax *syntax, const struct flag *flag, const char *text)
{
    uint64_t most = flag->most ? flag->most : INT64_MAX;
    char *end;

    errno = 0;

    uint64_t value = strtoull(text, &end, 10);

    if (!isdigit((uint8_t)*text) || *end || errno || value < flag->least || value > most)
        flags_refuse(syntax,
                     "%s takes a whole number from %" PRIu64 " to the limit of %" PRIu64
                     ", not '%s'",
                     flag->name, flag->least, most, text);
    return value;
}

static uint64_t parse_duration(const struct syntax *syntax, const struct flag *flag,
                               const char *text)
{
    const double ten_years = 3.2e8;
    char *end;
    double value = strtod(text, &end);

    value *= *end == 'h' ? 3600 : *end == 'm' ? 60 : 1;
    end += *end && strchr("smh", *end);
    if (!(isdigit((uint8_t)*text) || *text == '.') || *end || !(value > 0 && value < ten_years))
        flags_refuse(syntax, "%s takes a time above zero, such as 90, 0.5, 10m or 2h, not '%s'",
                     flag->name, text);
    return MAX(1, (uint64_t)(value * (double)SECOND));
}

static unsigned parse_word(const struct syntax *syntax, const struct flag *flag, const char *word,
                           size_t length)
{
    unsigned position = 0;

    for (const char *at = flag->value;; position++) {
        size_t size = strcspn(at, "|");

        if (size == length && strncmp(at, word, length) == 0)
            return position;
        if (!at[size])
            flags_refuse(syntax, "%s takes %s, not '%.*s'", flag->name, flag->value, (int)length,
                         word);
        at += size + 1;
    }
}

void flags_assign(const struct syntax *syntax, const struct flag *flag, char *value)
{
    if (flag->text)
        *flag->text = value;
    else if (flag->texts)
        array_push(flag->texts, value);
    else if (flag->number)
        *flag->number = parse_number(syntax, flag, value);
    else if (flag->duration)
        *flag->duration = parse_duration(syntax, flag, value);
    else if (flag->choice)
        *flag->choice = parse_word(syntax, flag, value, strlen(value));
    for (const char *at = value; flag->set && at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        *flag->set |= 1U << parse_word(syntax, flag, at, strcspn(at, ","));
}

static size_t name_length(const char *argument)
{
    return argument[1] == '-' ? strcspn(argument, "=") : 2;
}

const struct flag *flags_find(const struct syntax *syntax, const char *name)
{
    flags_each(flag, syntax)
        if (strcmp(flag->name, name) == 0)
            return flag;
    return NULL;
}

static const struct flag *find_flag(const struct syntax *syntax, const char *argument)
{
    size_t length = name_length(argument);

    flags_each(flag, syntax)
        if (strlen(flag->name) == length && strncmp(flag->name, argument, length) == 0)
            return flag;
    flags_refuse(syntax, "unknown option %s", argument);
}

/* Takes "--name value", "--name=value", "-x value" and "-xvalue". Returns the last argument used.
 */
static char **parse_flag(const struct syntax *syntax, char **argv)
{
    const struct flag *flag = find_flag(syntax, *argv);
    char *end = *argv + name_length(*argv), *attached = *end ? end + ((*argv)[1] == '-') : NULL;

    if (flag->is_set && attached)
        flags_refuse(syntax, "%s takes no value", flag->name);
    if (!flag->is_set && !attached && (!argv[1] || strcmp(argv[1], "--") == 0))
        flags_refuse(syntax, "%s needs a value: %s", flag->name, flag->value);
    if (flag->is_set)
        *flag->is_set = true;
    else
        flags_assign(syntax, flag, attached ? attached : *++argv);
    return argv;
}

void flags_copy_without(const struct syntax *syntax, const struct flag *table, char **argv,
                        string_array *copy)
{
    while (*argv && strcmp(*argv, "--") != 0) {
        const struct flag *flag = find_flag(syntax, *argv);
        int words = flag->is_set || (*argv)[name_length(*argv)] ? 1 : 2;
        bool wanted = true;

        for (const struct flag *row = table; row->name; row++)
            wanted &= row != flag;
        for (; words; words--, argv++)
            if (wanted)
                array_push(copy, string_copy(*argv));
    }
    for (; *argv; argv++)
        array_push(copy, string_copy(*argv));
}

bool flags_include(const struct syntax *syntax, char **argv, const char *name)
{
    while (*argv && strcmp(*argv, "--") != 0) {
        const struct flag *flag = find_flag(syntax, *argv);

        if (strcmp(flag->name, name) == 0)
            return true;
        argv += flag->is_set || (*argv)[name_length(*argv)] ? 1 : 2;
    }
    return *argv && argv[1] && strcmp(name, "--") == 0;
}

struct parsed flags_parse(const struct syntax *syntax, char **argv)
{
    struct parsed parsed = {0};

    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0)
            show_help(syntax);
        if ((*argv)[0] == '-' && (*argv)[1])
            argv = parse_flag(syntax, argv);
        else
            array_push(&parsed.operands, *argv);
    }
    if (*argv && argv[1] && syntax->takes_program)
        parsed.program = argv + 1;
    while (*argv && *++argv && !syntax->takes_program)
        array_push(&parsed.operands, *argv);
    if (syntax->takes_program && !syntax->program_is_optional && !parsed.program)
        flags_refuse(syntax, "the program to run is missing; put it last, after --");
    if (parsed.operands.count > syntax->most_operands)
        flags_refuse(syntax, "unexpected argument '%s'",
                     parsed.operands.items[syntax->most_operands]);
    if (parsed.operands.count < syntax->least_operands)
        flags_refuse(syntax, "an argument is missing");
    return parsed;
}
