#include "fuzzer/store/finding.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/triage/identity.h"

enum {
    /* In a finding's folder, over all the campaigns that use it. One keeps far fewer. */
    ROUTE_LIMIT = 512,
};

static void append_name_part(struct buffer *id, const char *text)
{
    for (size_t i = 0; text[i] && i < 40; i++)
        buffer_append_byte(id,
                           isalnum((uint8_t)text[i]) || text[i] == '-' ? (uint8_t)text[i] : '_');
    buffer_append_byte(id, '-');
}

char *finding_id(const struct fault *fault)
{
    struct buffer id = {0};

    append_name_part(&id, fault->kind);
    if (fault->culprit) {
        char *plain = name_without_templates(fault->culprit);

        append_name_part(&id, fault->bug == fault->former_bug ? fault->culprit : plain);
        free(plain);
    }
    buffer_printf(&id, "%08" PRIx32, (uint32_t)fault->bug);
    return (char *)id.data;
}

static char *folder_of(const struct store *store, const struct fault *fault)
{
    char *id = finding_id(fault), *folder = path_join(store->findings, id);

    free(id);
    return folder;
}

bool finding_exists(const struct store *store, const struct fault *fault)
{
    char *home = folder_of(store, fault);
    bool exists = folder_exists(home);

    free(home);
    return exists;
}

static void append_command(struct buffer *out, const struct target_options *options,
                           const char *folder)
{
    char *input = path_join(folder, "input");

    buffer_append_text(out, "    gimlet replay ");
    if (options->timeout_ms != DEFAULT_TIMEOUT_MS)
        buffer_printf(out, "--timeout %" PRIu64 " ", options->timeout_ms);
    if (options->memory_mb != DEFAULT_MEMORY_MB)
        buffer_printf(out, "--memory %" PRIu64 " ", options->memory_mb);
    text_append_shell_word(out, input);
    buffer_append_text(out, " --");
    for (char *const *argument = options->argv; *argument; argument++) {
        buffer_append_byte(out, ' ');
        text_append_shell_word(out, *argument);
    }
    buffer_append_byte(out, '\n');
    free(input);
}

static json_t *describe_frame(const struct frame *frame)
{
    return json_pack("{s:o, s:o, s:I, s:b}", "function", json_text(frame->function), "file",
                     json_text(frame->file), "line", (json_int_t)frame->line, "own",
                     frame->own != NONE);
}

/* Tells one build of the program from another. */
static json_t *describe_build(const struct program *program)
{
    uint64_t stamp = program->modules.count ? program->modules.items[0].stamp : 0;

    return json_sprintf("%016" PRIx64, hash_combine(program->identity, stamp));
}

static json_t *describe(const struct finding *finding)
{
    const struct fault *fault = finding->fault;
    json_t *stack = json_array();

    array_each(frame, &fault->stack)
        json_array_append_new(stack, describe_frame(frame));
    return json_pack("{s:i, s:o, s:b, s:o?, s:o, s:o}", "format", CAMPAIGN_FORMAT, "kind",
                     json_text(fault->kind), "reproduced", finding->reproduced, "site",
                     fault->site == NONE ? NULL : describe_frame(&fault->stack.items[fault->site]),
                     "stack", stack, "build", describe_build(&finding->target->program));
}

static int save_in(const struct store *store, const char *folder, const char *name,
                   struct bytes content, struct error *error)
{
    char *path = path_join(folder, name);
    int status = file_replace(path, store->staging, content, error);

    free(path);
    return status;
}

static int save_case_in(const struct store *store, const char *folder, const char *name,
                        struct test_case test, struct error *error)
{
    char *path = path_join(folder, name);
    int status = case_write(path, store->staging, test, error);

    free(path);
    return status;
}

/* Writes into `folder` the files of a finding that will be found at `home`. */
static int write_files(const struct store *store, const struct finding *finding, const char *folder,
                       const char *home, struct error *error)
{
    struct buffer report = {0}, json = {0};

    fault_report(finding->fault, finding->target->options.directory, &report);
    if (!finding->reproduced)
        buffer_append_text(&report,
                           "\nNOT REPRODUCED: this input does not fail in a fresh process. The "
                           "fault may depend on earlier\ninputs, on timing or on randomness.\n");
    buffer_append(&report, finding->hints.data, finding->hints.size);
    if (finding->test.extras && finding->test.extras->arguments_size) {
        buffer_append_text(&report, "\nArguments, which go before the program's own:\n   ");
        arguments_each(word, finding->test.extras) {
            buffer_append_byte(&report, ' ');
            text_append_shell_word(&report, word);
        }
        buffer_append_byte(&report, '\n');
    }
    buffer_append_text(&report, "\nTo reproduce:\n");
    append_command(&report, &finding->target->options, home);
    json_append(&json, describe(finding));

    bool failed = save_case_in(store, folder, "input", finding->test, error) < 0 ||
                  save_in(store, folder, "report.txt", buffer_bytes(&report), error) < 0 ||
                  save_in(store, folder, "finding.json", buffer_bytes(&json), error) < 0;

    buffer_free(&report);
    buffer_free(&json);
    return failed ? -1 : 0;
}

static int create(const struct store *store, const struct finding *finding, const char *home,
                  struct error *error)
{
    char *draft =
        string_format("%s/finding-%d-%" PRIx64, store->staging, (int)getpid(), clock_now());
    int status = 1;

    if (folder_create(draft, error) < 0 || write_files(store, finding, draft, home, error) < 0)
        status = -1;
    else if (rename(draft, home) < 0) /* another worker may have found the same bug first */
        status = errno == ENOTEMPTY || errno == EEXIST
                     ? 0
                     : error_errno(error, "cannot create %s", home);
    folder_remove(draft);
    free(draft);
    return status;
}

/* NULL if it cannot be read, which Jansson's getters take as a value of no type. */
static json_t *load_description(const char *folder)
{
    char *path = path_join(folder, "finding.json");
    struct error ignored;
    json_t *saved = json_load_versioned(path, "a finding", CAMPAIGN_FORMAT, &ignored);

    free(path);
    return saved;
}

static void remove_route(const char *home, const char *name)
{
    char *paths[] = {path_join(home, name),
                     string_format("%s/" EXTRAS_FOLDER "/%s.json", home, name)};

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
}

/* A full folder gives up the input that has gone longest without showing a route of its own. */
static int make_room(const char *home, struct error *error)
{
    string_array names = {0};
    int status = folder_list(home, &names, error);
    const char *oldest = NULL;
    time_t oldest_time = 0;

    for (uint32_t i = 0; names.count >= ROUTE_LIMIT && i < names.count; i++) {
        char *path = path_join(home, names.items[i]);
        struct stat file;

        if (text_starts_with(names.items[i], "input-") && stat(path, &file) == 0 &&
            (!oldest || file.st_mtime < oldest_time))
            oldest = names.items[i], oldest_time = file.st_mtime;
        free(path);
    }
    if (oldest)
        remove_route(home, oldest);
    string_array_free(&names);
    return status;
}

static int save_route_in(const struct store *store, const char *home, struct test_case test,
                         struct error *error)
{
    char hash[HASH_NAME_SIZE], name[HASH_NAME_SIZE];

    case_name(test, hash);
    snprintf(name, sizeof name, "input-%.16s", hash);
    return make_room(home, error) < 0 ? -1 : save_case_in(store, home, name, test, error);
}

/* Returns false if the folder has lost it. */
static bool read_main_input(const char *home, struct owned_case *test)
{
    char *path = path_join(home, "input");
    bool is_read = case_read(path, 0, test, &(struct error){0}) == 0;

    free(path);
    return is_read;
}

static bool are_same(struct test_case a, struct test_case b)
{
    char left[HASH_NAME_SIZE], right[HASH_NAME_SIZE];

    case_name(a, left);
    case_name(b, right);
    return strcmp(left, right) == 0;
}

/* The input that was the main one becomes a route, and a file named `copy` if that is not NULL. */
static int replace_main_input(const struct store *store, const struct finding *finding,
                              const char *copy, struct error *error)
{
    char *home = folder_of(store, finding->fault);
    struct owned_case old = {0};
    bool keeps = read_main_input(home, &old) && !are_same(case_view(&old), finding->test);
    bool failed = (keeps && save_route_in(store, home, case_view(&old), error) < 0) ||
                  (keeps && copy && save_case_in(store, home, copy, case_view(&old), error) < 0) ||
                  write_files(store, finding, home, home, error) < 0;

    case_free(&old);
    free(home);
    return failed ? -1 : 0;
}

int finding_save_route(const struct store *store, const struct finding *finding,
                       struct error *error)
{
    char *home = folder_of(store, finding->fault);
    struct owned_case chief = {0};
    bool is_there = read_main_input(home, &chief) && are_same(case_view(&chief), finding->test);
    int status = is_there ? 0 : save_route_in(store, home, finding->test, error);

    case_free(&chief);
    free(home);
    return status;
}

static int update(const struct store *store, const struct finding *finding, const char *home,
                  struct error *error)
{
    json_t *saved = load_description(home), *build = describe_build(&finding->target->program);
    bool was_unreproduced = json_is_false(json_object_get(saved, "reproduced"));
    bool is_stale = !json_equal(build, json_object_get(saved, "build"));

    json_decref(saved);
    json_decref(build);
    if (is_stale || (finding->reproduced && was_unreproduced))
        return replace_main_input(store, finding, NULL, error) < 0
                   ? -1
                   : finding->reproduced && was_unreproduced;
    return finding->reproduced ? finding_save_route(store, finding, error) : 0;
}

int finding_save(const struct store *store, const struct finding *finding, struct error *error)
{
    char *home = folder_of(store, finding->fault);
    int status = folder_exists(home) ? 0 : create(store, finding, home, error);

    if (status == 0)
        status = update(store, finding, home, error);
    free(home);
    return status;
}

int finding_save_smaller(const struct store *store, const struct finding *finding,
                         struct error *error)
{
    return replace_main_input(store, finding, "original", error);
}

static uint32_t function_of(const struct map *map, const struct frame *frame)
{
    uint32_t found = NONE;

    for (uint32_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];

        if (strcmp(map_text(map, function->name), frame->function) == 0 &&
            (found == NONE || strcmp(map_text(map, function->file), frame->file) == 0))
            found = i;
    }
    return found;
}

json_t *finding_load_stack(const struct store *store, const struct program *program,
                           struct fault *fault)
{
    char *home = folder_of(store, fault);
    json_t *saved = load_description(home), *item;
    size_t index;

    free(home);
    fault->site = NONE;
    json_array_foreach(json_object_get(saved, "stack"), index, item) {
        struct frame frame = {.object = ""};
        int line, is_own;

        if (json_unpack(item, "{s:s, s:s, s:i, s:b}", "function", &frame.function, "file",
                        &frame.file, "line", &line, "own", &is_own) < 0)
            continue;
        frame.line = (uint32_t)line;
        frame.own = is_own ? function_of(&program->map, &frame) : NONE;
        if (fault->site == NONE && frame.own != NONE &&
            json_equal(item, json_object_get(saved, "site")))
            fault->site = fault->stack.count;
        array_push(&fault->stack, frame);
    }
    return saved;
}

int findings_list_inputs(const struct store *store, string_array *paths, struct error *error)
{
    string_array ids = {0};
    int status = folder_exists(store->findings) ? folder_list(store->findings, &ids, error) : 0;

    array_each(id, &ids) {
        char *folder = path_join(store->findings, *id);
        string_array names = {0};

        if (status == 0 && folder_exists(folder))
            status = folder_list(folder, &names, error);
        array_each(name, &names)
            if (text_starts_with(*name, "input"))
                array_push(paths, path_join(folder, *name));
        string_array_free(&names);
        free(folder);
    }
    string_array_free(&ids);
    return status;
}
