#include "ci/project/seeds/recording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/definitions.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define RECORDING_FILE "recording.json"

enum {
    RECORDING_FORMAT = 1,
    FEW_SEEDS = 20,
    /* Each may cost a process, and all are run before the fuzzing starts. */
    MOST_COMMAND_SEEDS = 500,
};

char *recording_seeds_of(const char *folder, const char *harness, bool are_new)
{
    return string_format("%s/%.64s-%08" PRIx32 "%s", folder, path_base(harness),
                         (uint32_t)hash_text(harness), are_new ? "-new" : "");
}

static int learn_framings(const struct recording_order *order, struct framing *framings,
                          watch_array *watches, struct error *error)
{
    const struct build *build = order->suite.build;
    char *log = path_join(order->folder, "harnesses.log");
    const struct job job = {build->workshop, .directory = build->root, &(string_array){0},
                            .log = log};
    int status = 0;

    for (uint32_t i = 0; status == 0 && i < order->harnesses.count; i++) {
        if (order->harnesses.items[i].argv)
            status = framing_learn(&framings[i], job, order->harnesses.items[i].argv, error);
        watches_add(watches, &framings[i]);
    }
    free(log);
    return status;
}

static int write_for_harness(const struct recording_order *order, const char *name,
                             const struct framing *framing, const watch_array *watches,
                             const struct observations *seen, struct error *error)
{
    char *folder = recording_seeds_of(order->folder, name, false);
    char *added = recording_seeds_of(order->folder, name, true);
    struct seed_writer writer = {added, .most = MOST_SEEDS};
    int status = seeds_write_recorded(&writer, framing, watches, &(struct observations){0},
                                      &order->new_samples, error);

    writer = (struct seed_writer){folder, .most = MOST_SEEDS, .written = writer.written};
    if (status == 0)
        status = seeds_write_recorded(&writer, framing, watches, seen, &(string_array){0}, error);
    if (status == 0 && writer.count < FEW_SEEDS)
        status = seeds_write_recorded(&writer, framing, watches, seen, &order->samples, error);
    seed_writer_free(&writer);
    free(added);
    free(folder);
    return status;
}

static json_t *texts_to_json(const string_array *texts)
{
    json_t *list = json_array();

    array_each(text, texts)
        json_array_append_new(list, json_text(*text));
    return list;
}

static void texts_from_json(const json_t *list, string_array *texts)
{
    for (size_t i = 0; json_is_string(json_array_get(list, i)); i++)
        array_push(texts, string_copy(json_string_value(json_array_get(list, i))));
}

static char *seeds_of_command(const char *folder, size_t index)
{
    return string_format("%s/command-%zu", folder, index);
}

static int add_command(const struct recording_order *order, const struct command_line *line,
                       json_t *commands, struct error *error)
{
    char *folder = seeds_of_command(order->folder, json_array_size(commands));
    struct seed_writer writer = {folder, .most = MOST_COMMAND_SEEDS};
    string_array arguments = {0}, options = {0};
    int status = command_line_write_seeds(line, &writer, error);

    array_each(argument, &line->arguments)
        array_push(
            &arguments,
            string_format("%s%s", *argument,
                          line->suffix && text_ends_with(*argument, "@@") ? line->suffix : ""));
    command_line_options(line, &options);
    json_array_append_new(
        commands, json_pack("{s:o, s:o, s:o, s:o}", "program", json_text(line->program),
                            "arguments", texts_to_json(&arguments), "options",
                            texts_to_json(&options), "settings", texts_to_json(&line->settings)));
    string_array_free(&options);
    string_array_free(&arguments);
    seed_writer_free(&writer);
    free(folder);
    return status;
}

static int record(const struct recording_order *order, json_t *commands, struct error *error)
{
    struct framing *framings = memory_zeroed(order->harnesses.count + 1, sizeof *framings);
    struct observations seen = {0};
    command_line_array lines = {0};
    watch_array watches = {0};
    char *copy = NULL;
    int status = learn_framings(order, framings, &watches, error);

    if (status == 0 && order->runs_tests)
        status = test_suite_run(&order->suite, &watches, &seen, &copy, error);
    if (status == 0 && copy)
        command_lines_find(&seen, order->suite.build->root, copy, &lines);
    for (uint32_t i = 0; status == 0 && i < lines.count; i++)
        status = add_command(order, &lines.items[i], commands, error);
    for (uint32_t i = 0; i < order->harnesses.count; i++) {
        if (status == 0)
            status = write_for_harness(order, order->harnesses.items[i].name, &framings[i],
                                       &watches, &seen, error);
        framing_free(&framings[i]);
    }
    command_lines_free(&lines);
    observations_free(&seen);
    array_free(&watches);
    free(framings);
    free(copy);
    return status;
}

static void name_order(const struct recording_order *order, char name[HASH_NAME_SIZE])
{
    struct buffer all = {0};

    buffer_printf(&all, "%d %" PRIu64 " %s", order->runs_tests, order->suite.time_limit,
                  order->suite.given ? order->suite.given : "");
    array_each(harness, &order->harnesses)
        command_add(&all, harness->name);
    hash_name(all.data, all.size, name);
    buffer_free(&all);
}

static void read_commands(const json_t *list, const char *folder, recorded_command_array *commands)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *program = json_string_value(json_object_get(item, "program"));
        struct recorded_command command = {string_copy(program ? program : ""),
                                           .seeds = seeds_of_command(folder, i)};

        texts_from_json(json_object_get(item, "arguments"), &command.arguments);
        texts_from_json(json_object_get(item, "options"), &command.options);
        texts_from_json(json_object_get(item, "settings"), &command.settings);
        array_push(commands, command);
    }
}

int recording_obtain(const struct recording_order *order, recorded_command_array *commands,
                     struct error *error)
{
    char *path = path_join(order->folder, RECORDING_FILE), name[HASH_NAME_SIZE];
    json_t *saved = json_load_versioned(path, "a recording", RECORDING_FORMAT, &(struct error){0});
    const char *saved_name = json_string_value(json_object_get(saved, "order"));
    int status = 0;

    name_order(order, name);
    if (!saved_name || strcmp(saved_name, name) != 0) {
        json_decref(saved);
        saved =
            json_pack("{s:i, s:s, s:[]}", "format", RECORDING_FORMAT, "order", name, "commands");
        folder_remove(order->folder);
        if (folder_create(order->folder, error) < 0 ||
            record(order, json_object_get(saved, "commands"), error) < 0 ||
            json_save(path, NULL, json_incref(saved), error) < 0)
            status = -1;
    }
    read_commands(json_object_get(saved, "commands"), order->folder, commands);
    json_decref(saved);
    free(path);
    return status;
}

void recorded_commands_free(recorded_command_array *commands)
{
    array_each(command, commands) {
        string_array_free(&command->arguments);
        string_array_free(&command->options);
        string_array_free(&command->settings);
        free(command->program);
        free(command->seeds);
    }
    array_free(commands);
}

/* The tests may run another build of it, so only the name must agree. */
static int write_for_program(const char *program, const struct observations *seen,
                             struct seed_writer *writer, struct error *error)
{
    command_line_array lines = {0};
    int status = 0;

    command_lines_find(seen, "/", "/", &lines);
    array_each(line, &lines)
        if (status == 0 && path_has_tail(line->program, path_base(program)))
            status = command_line_write_seeds(line, writer, error);
    command_lines_free(&lines);
    return status;
}

int seeds_record(struct job job, char *const *argv, struct seed_writer *writer, struct error *error)
{
    bool is_harness = binary_defines(job.directory, argv[0], HARNESS_FUNCTION);
    struct observations seen = {0};
    struct framing framing = {0};
    watch_array watches = {0};
    int status = is_harness ? framing_learn(&framing, job, argv, error) : 0, tested = 0;

    watches_add(&watches, &framing);
    if (status == 0)
        tested = spy_on(job, &watches, &seen, error);
    if (status == 0 && tested >= 0 && !is_harness)
        status = write_for_program(argv[0], &seen, writer, error);
    if (status == 0 && tested >= 0 && !writer->count)
        status = seeds_write_recorded(writer, &framing, &watches, &seen, &(string_array){0}, error);
    observations_free(&seen);
    framing_free(&framing);
    array_free(&watches);
    return status < 0 ? -1 : tested;
}
