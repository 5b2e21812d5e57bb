#include "ci/project/seeds/command_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"

enum {
    LINES_FOR_A_PROGRAM = 3,
    MOST_OPTIONS = 128,
    SHORTEST_LIST = 4, /* fewer files may each have a role, as in a merge */
};

#define OUTPUT_NAME "gimlet-output"

/* One process. The strings belong to the observations. */
struct process {
    const char *root, *program, *folder;
    ARRAY(const char *) arguments, written, settings;
    ARRAY(const struct observation *) reads;
    ARRAY(const struct observation *) further_inputs; /* the rest of a list of files */
    const struct observation *input; /* a file that an argument names, or else standard input */
};

static const char *path_of(const struct observation *observation)
{
    return (const char *)observation->body.data;
}

/* The path in "path" or "--option=path". */
static const char *value_of(const char *argument)
{
    return *argument == '-' && strchr(argument, '=') ? strchr(argument, '=') + 1 : argument;
}

static bool is_option(const char *argument)
{
    return argument[0] == '-' && argument[1];
}

static bool was_written(const struct process *process, const char *path)
{
    array_each(written, &process->written)
        if (strcmp(*written, path) == 0)
            return true;
    return false;
}

static void choose_input(struct process *process)
{
    array_each(argument, &process->arguments)
        array_each(read, &process->reads)
            if (strcmp(path_of(*read), value_of(*argument)) == 0 &&
                (!was_written(process, path_of(*read)) || !process->input))
                process->input = *read;
}

static bool names_input(const struct process *process, const char *argument)
{
    return process->input->record.kind == SPY_READ &&
           strcmp(value_of(argument), path_of(process->input)) == 0;
}

static bool was_read_at(const struct process *process, const char *path)
{
    array_each(read, &process->reads)
        if (strcmp(path_of(*read), path) == 0 || path_below(path_of(*read), path))
            return true;
    return false;
}

/* Whether an argument is another file of the input's kind. The run may have ended before it. */
static bool is_like_input(const struct process *process, const char *argument)
{
    const char *ending = strrchr(path_base(path_of(process->input)), '.');
    bool is_output = was_written(process, argument) && !was_read_at(process, argument);

    return ending && !is_output && !is_option(argument) && !names_input(process, argument) &&
           text_ends_with(argument, ending);
}

/* A command such as "tool *.jpg" stands for one run on each file, which is far quicker to fuzz. */
static void split_list(struct process *process)
{
    uint32_t files = 1, kept = 0;

    array_each(argument, &process->arguments)
        files += process->input->record.kind == SPY_READ && is_like_input(process, *argument);
    if (files < SHORTEST_LIST)
        return;
    array_each(read, &process->reads)
        if (is_like_input(process, path_of(*read)))
            array_push(&process->further_inputs, *read);
    array_each(argument, &process->arguments)
        if (!is_like_input(process, *argument))
            process->arguments.items[kept++] = *argument;
    process->arguments.count = kept;
}

/*
 * An argument as it must be at the root of either revision, or NULL if it cannot be kept. The only
 * paths that a fuzzed program is given are those of the tree's that it was seen to read.
 */
static char *relocate(const struct process *process, const char *argument)
{
    const char *value = value_of(argument);
    int name_size = (int)(value - argument);

    if (names_input(process, argument))
        return string_format("%.*s@@", name_size, argument);
    if (was_written(process, value)) {
        const char *ending = strrchr(path_base(value), '.');

        return string_format("%.*s" OUTPUT_NAME "%s", name_size, argument, ending ? ending : "");
    }

    char *whole = *value == '/' ? string_copy(value) : path_join(process->folder, value);
    char *resolved = path_absolute(whole), *result = NULL;

    if (was_read_at(process, value) && file_exists(resolved) && path_below(resolved, process->root))
        result = string_format("%.*s%s", name_size, argument, path_below(resolved, process->root));
    else if (!was_read_at(process, value) && !strstr(argument, "@@") &&
             !path_fits(argument, "/* -?/* *=/* *../* ~*"))
        result = string_copy(argument);
    free(resolved);
    free(whole);
    return result;
}

/* Nothing shows whether an option takes the next word, but a file is seldom a flag's neighbour. */
static bool takes_next(const struct process *process, uint32_t index)
{
    const char *option = process->arguments.items[index];
    const char *next =
        index + 1 < process->arguments.count ? process->arguments.items[index + 1] : "-";

    if (!is_option(option) || strchr(option, '=') || strcmp(option, "--") == 0 ||
        (*next == '-' && !isdigit((uint8_t)next[1])) || names_input(process, next))
        return false;
    return !was_written(process, next) || path_fits(option, "-o -*out*");
}

/*
 * A flag may take the file after it, or the file may be an operand. Left side by side, and in every
 * run, they are right either way. Most flags before an input do not take it, and are worth varying.
 */
static bool may_take_file(const struct process *process, uint32_t index)
{
    const char *option = process->arguments.items[index];
    const char *next =
        index + 1 < process->arguments.count ? process->arguments.items[index + 1] : "-";

    if (*next == '-' || strchr(option, '=') || takes_next(process, index))
        return false;
    return names_input(process, next) ? path_fits(option, "-i -f -in --in -*input -*file")
                                      : was_written(process, next);
}

/* Returns false if an operand cannot be kept. An option that cannot is left out. */
static bool take_apart(const struct process *process, string_array *operands, string_array *options)
{
    /* An option can only be put first, which would be before a subcommand. */
    bool has_subcommand = process->arguments.count > 1 && !is_option(process->arguments.items[0]) &&
                          !was_read_at(process, process->arguments.items[0]);
    bool is_whole = true;

    for (uint32_t i = 0; i < process->arguments.count; i++) {
        const char *argument = process->arguments.items[i];
        bool has_value = takes_next(process, i);
        bool stays = has_subcommand || may_take_file(process, i);
        char *first = relocate(process, argument);
        char *value = has_value ? relocate(process, process->arguments.items[++i]) : NULL;
        bool is_kept = first && (value || !has_value);
        struct buffer option = {0};

        if (is_kept &&
            (stays || !is_option(first) || strcmp(first, "--") == 0 || strstr(first, "@@"))) {
            array_push(operands, string_copy(first));
            if (value)
                array_push(operands, string_copy(value));
        } else if (is_kept) {
            command_add(&option, first);
            if (value)
                command_add(&option, value);
            array_push(options, (char *)option.data);
        }
        is_whole &= is_kept || is_option(argument);
        free(value);
        free(first);
    }
    return is_whole;
}

static bool are_equal(const string_array *one, const string_array *other)
{
    bool equal = one->count == other->count;

    for (uint32_t i = 0; equal && i < one->count; i++)
        equal = strcmp(one->items[i], other->items[i]) == 0;
    return equal;
}

/* Takes over `operands`. */
static struct command_line *line_for(command_line_array *lines, const char *program,
                                     string_array operands)
{
    array_each(line, lines) {
        if (strcmp(line->program, program) == 0 && are_equal(&line->arguments, &operands)) {
            string_array_free(&operands);
            return line;
        }
    }
    array_push(lines, {string_copy(program), .arguments = operands});
    return &lines->items[lines->count - 1];
}

/* Whether the process read a file there, other than its input. */
static bool has_data_at(const struct process *process, const char *path)
{
    array_each(read, &process->reads)
        if (*read != process->input && text_starts_with(path_of(*read), path))
            return true;
    return false;
}

/* A program that is not installed is often told by a variable where its tables and templates are.
 */
static void add_setting(const struct process *process, const char *setting, string_array *settings)
{
    const char *value = strchr(setting, '=') ? strchr(setting, '=') + 1 : "";
    char *whole = *value == '/' ? string_copy(value) : path_join(process->folder, value);
    char *resolved = path_absolute(whole);
    const char *inside =
        strcmp(resolved, process->root) == 0 ? "." : path_below(resolved, process->root);

    if (*value && inside && file_exists(resolved) && has_data_at(process, value)) {
        char *moved = string_format("%.*s%s%s", (int)(value - setting), setting, inside,
                                    text_ends_with(value, "/") ? "/" : "");

        strings_add(settings, moved);
        free(moved);
    }
    free(resolved);
    free(whole);
}

static void add_run(struct process *process, command_line_array *lines)
{
    const char *program = path_below(process->program, process->root);
    string_array operands = {0}, options = {0};

    choose_input(process);
    if (!program || !process->input)
        return;
    split_list(process);
    if (!take_apart(process, &operands, &options)) {
        string_array_free(&operands);
        string_array_free(&options);
        return;
    }

    struct command_line *line = line_for(lines, program, operands);

    array_push(&line->examples, {observation_content(process->input), options});
    array_each(input, &process->further_inputs)
        array_push(&line->examples, {.input = observation_content(*input)});
    array_each(setting, &process->settings)
        add_setting(process, *setting, &line->settings);
    if (process->input->record.kind == SPY_READ)
        array_push(&line->input_names, string_copy(path_base(path_of(process->input))));
}

/* The words are the program, its folder, the name that it was called by, and its arguments. */
static void read_start(struct process *process, struct bytes body)
{
    const char *end = (const char *)body.data + body.size;
    uint32_t index = 0;

    process->program = process->folder = (const char *)body.data;
    for (const char *word = process->program; word < end; word += strlen(word) + 1, index++)
        if (index == 1)
            process->folder = word;
        else if (index > 2)
            array_push(&process->arguments, word);
}

static void note(struct process *process, const struct observation *observation)
{
    if (observation->record.kind == SPY_INPUT)
        process->input = observation;
    else if (observation->record.kind == SPY_READ)
        array_push(&process->reads, observation);
    else if (observation->record.kind == SPY_WRITE)
        array_push(&process->written, path_of(observation));
    else if (observation->record.kind == SPY_SETTING)
        array_push(&process->settings, path_of(observation));
}

static int by_examples(const void *a, const void *b)
{
    const struct command_line *one = a, *other = b;
    int order = strcmp(one->program, other->program);

    order = order ? order : ORDER(other->examples.count, one->examples.count);
    /* Examples point into the log, so that the one seen first wins a tie. */
    return order ? order
                 : ORDER(one->examples.items->input.data, other->examples.items->input.data);
}

static char *commonest_ending(const string_array *names)
{
    const char *best = NULL;
    struct table counts = {0};
    uint32_t most = 0;

    array_each(name, names) {
        const char *ending = strrchr(*name, '.');
        uint64_t key = hash_text(ending ? ending : "");
        uint32_t count = table_get(&counts, key) == NONE ? 1 : table_get(&counts, key) + 1;

        table_put(&counts, key, count);
        best = count > most ? ending : best;
        most = MAX(most, count);
    }
    table_free(&counts);
    return best ? string_copy(best) : NULL;
}

static void command_line_free(struct command_line *line)
{
    array_each(example, &line->examples)
        string_array_free(&example->options);
    array_free(&line->examples);
    string_array_free(&line->arguments);
    string_array_free(&line->input_names);
    string_array_free(&line->settings);
    free(line->program);
    free(line->suffix);
}

static void keep_commonest(command_line_array *lines)
{
    uint32_t kept = 0;

    array_sort(lines, by_examples);
    array_each(line, lines) {
        if (kept >= LINES_FOR_A_PROGRAM &&
            strcmp(lines->items[kept - LINES_FOR_A_PROGRAM].program, line->program) == 0) {
            command_line_free(line);
        } else {
            line->suffix = commonest_ending(&line->input_names);
            lines->items[kept++] = *line;
        }
    }
    lines->count = kept;
}

void command_lines_find(const struct observations *seen, const char *root, const char *copy,
                        command_line_array *lines)
{
    ARRAY(struct process) processes = {0};
    struct table by_id = {0};

    array_each(observation, &seen->all) {
        const struct spy_record *record = &observation->record;

        if (record->kind == SPY_PROCESS) {
            table_put(&by_id, record->process, processes.count);
            array_push(&processes, {.root = path_below(path_of(observation), copy) ? copy : root});
            read_start(&processes.items[processes.count - 1], observation->body);
        }

        uint32_t index = table_get(&by_id, record->process);

        if (index < processes.count)
            note(&processes.items[index], observation);
    }
    array_each(process, &processes) {
        add_run(process, lines);
        array_free(&process->arguments);
        array_free(&process->reads);
        array_free(&process->further_inputs);
        array_free(&process->written);
        array_free(&process->settings);
    }
    keep_commonest(lines);
    array_free(&processes);
    table_free(&by_id);
}

void command_lines_free(command_line_array *lines)
{
    array_each(line, lines)
        command_line_free(line);
    array_free(lines);
}

/* A value that is a plain number may become any other. */
static char *as_pattern(const char *option)
{
    size_t length = strlen(option), stem = length;
    struct buffer pattern = {0};

    while (stem && isdigit((uint8_t)option[stem - 1]))
        stem--;
    stem = stem && strchr(" =", option[stem - 1]) ? stem : length;
    for (size_t i = 0; i < stem; i++)
        buffer_append(&pattern, option[i] == '%' ? "%%" : &option[i], option[i] == '%' ? 2 : 1);
    buffer_append_text(&pattern, stem < length ? "%d" : "");
    return (char *)pattern.data;
}

void command_line_options(const struct command_line *line, string_array *options)
{
    array_each(example, &line->examples) {
        array_each(option, &example->options) {
            char *pattern = as_pattern(*option);

            if (options->count < MOST_OPTIONS)
                strings_add(options, pattern);
            free(pattern);
        }
    }
}

int command_line_write_seeds(const struct command_line *line, struct seed_writer *writer,
                             struct error *error)
{
    int status = 0;

    for (uint32_t i = 0; status == 0 && i < line->examples.count; i++) {
        const struct example *example = &line->examples.items[i];
        struct extras extras = {0};
        string_array words = {0};

        array_each(option, &example->options)
            text_split_words(*option, QUOTING_OF_SHELL, &words);
        array_each(word, &words)
            extras_add_argument(&extras, *word);
        status = seed_write(writer, (struct test_case){example->input, &extras}, error);
        string_array_free(&words);
    }
    return status;
}
