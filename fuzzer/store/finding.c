#include "fuzzer/store/finding.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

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
    if (fault->culprit)
        append_name_part(&id, fault->culprit);
    buffer_printf(&id, "%08" PRIx32, (uint32_t)fault->bug);
    return (char *)id.data;
}

static char *folder_of(const struct store *store, const struct fault *fault)
{
    char *id = finding_id(fault), *folder = path_join(store->findings, id);

    free(id);
    return folder;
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

static json_t *describe(const struct finding *finding)
{
    const struct fault *fault = finding->fault;
    json_t *stack = json_array();

    array_each(frame, &fault->stack)
        json_array_append_new(stack, describe_frame(frame));
    return json_pack("{s:i, s:o, s:b, s:o?, s:o}", "format", CAMPAIGN_FORMAT, "kind",
                     json_text(fault->kind), "reproduced", finding->reproduced, "site",
                     fault->site == NONE ? NULL : describe_frame(&fault->stack.items[fault->site]),
                     "stack", stack);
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

    fault_report(finding->fault, &report);
    if (!finding->reproduced)
        buffer_append_text(&report,
                           "\nNOT REPRODUCED: this input does not fail in a fresh process. The "
                           "fault may depend on earlier\ninputs, on timing or on randomness.\n");
    buffer_append(&report, finding->hints.data, finding->hints.size);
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

static bool is_marked_unreproduced(const char *folder)
{
    json_t *saved = load_description(folder);
    bool marked = json_is_false(json_object_get(saved, "reproduced"));

    json_decref(saved);
    return marked;
}

int finding_save(const struct store *store, const struct finding *finding, struct error *error)
{
    char *home = folder_of(store, finding->fault);
    int status = 0;

    if (!folder_exists(home))
        status = create(store, finding, home, error);
    else if (finding->reproduced && is_marked_unreproduced(home))
        status = write_files(store, finding, home, home, error) < 0 ? -1 : 1;
    free(home);
    return status;
}

int finding_save_smaller(const struct store *store, const struct finding *finding,
                         struct error *error)
{
    char *home = folder_of(store, finding->fault), *path = path_join(home, "input");
    struct owned_case original = {0};
    bool failed = case_read(path, 0, &original, error) < 0 ||
                  save_case_in(store, home, "original", case_view(&original), error) < 0 ||
                  write_files(store, finding, home, home, error) < 0;

    case_free(&original);
    free(path);
    free(home);
    return failed ? -1 : 0;
}

static bool is_main_line(const char *folder, uint32_t line)
{
    json_t *saved = load_description(folder);
    bool same = json_integer_value(json_object_get(json_object_get(saved, "site"), "line")) == line;

    json_decref(saved);
    return same;
}

static bool is_main_input(const char *folder, struct bytes input)
{
    char *path = path_join(folder, "input");
    struct buffer saved = {0};
    bool same = file_read(path, input.size, &saved, &(struct error){0}) == 0 &&
                saved.size == input.size &&
                memcmp(buffer_text(&saved), input.data, input.size) == 0;

    buffer_free(&saved);
    free(path);
    return same;
}

int finding_save_variant(const struct store *store, const struct finding *finding,
                         struct error *error)
{
    const struct fault *fault = finding->fault;

    if (fault->variant == fault->bug)
        return 0;

    uint32_t line = fault->stack.items[fault->site].line;
    char *home = folder_of(store, fault),
         *path = string_format("%s/input-line-%" PRIu32, home, line);
    bool is_known = is_main_line(home, line);
    int status = 0;

    /* After an edit the main input has another line, and its old one is free for another fault. */
    if (!is_known && is_main_input(home, finding->test.input))
        status = write_files(store, finding, home, home, error);
    else if (!is_known && !file_exists(path))
        status = case_write(path, store->staging, finding->test, error);
    free(path);
    free(home);
    return status;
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
