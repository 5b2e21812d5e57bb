#include "fuzzer/exec/test_case.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/json.h"

enum {
    EXTRAS_FORMAT = 1
};

bool extras_add_argument(struct extras *extras, const char *word)
{
    size_t size = strlen(word) + 1;

    if (size > ARGUMENTS_LIMIT - extras->arguments_size)
        return false;
    memcpy(extras->arguments + extras->arguments_size, word, size);
    extras->arguments_size += (uint32_t)size;
    return true;
}

void case_assign(struct owned_case *owned, struct test_case test)
{
    buffer_assign(&owned->input, test.input);
    owned->extras = test.extras ? *test.extras : (struct extras){0};
}

struct test_case case_view(const struct owned_case *owned)
{
    return (struct test_case){buffer_bytes(&owned->input),
                              extras_are_empty(&owned->extras) ? NULL : &owned->extras};
}

void case_free(struct owned_case *owned)
{
    buffer_free(&owned->input);
}

void case_name(struct test_case test, char name[HASH_NAME_SIZE])
{
    struct buffer whole = {0};

    hash_name(test.input.data, test.input.size, name);
    if (extras_are_empty(test.extras))
        return;
    buffer_printf(&whole, "%s %llx %u ", name, (unsigned long long)test.extras->injection.site,
                  test.extras->injection.call);
    buffer_append(&whole, test.extras->arguments, test.extras->arguments_size);
    hash_name(whole.data, whole.size, name);
    buffer_free(&whole);
}

static char *extras_path(const char *input_path)
{
    char *folder = path_parent(input_path);
    char *path = string_format("%s/" EXTRAS_FOLDER "/%s.json", folder, path_base(input_path));

    free(folder);
    return path;
}

/* Returns false unless `hex` spells whole words that fit. */
static bool read_argument_bytes(const char *hex, struct extras *extras)
{
    size_t size = strlen(hex) / 2;

    if (strspn(hex, "0123456789abcdef") != 2 * size || hex[2 * size] || size > ARGUMENTS_LIMIT)
        return false;
    for (size_t i = 0; i < size; i++)
        extras->arguments[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    extras->arguments_size = (uint32_t)size;
    return !size || !extras->arguments[size - 1];
}

static bool read_arguments(const json_t *arguments, struct extras *extras)
{
    const json_t *word;
    size_t i;

    json_array_foreach(arguments, i, word)
        if (!json_is_string(word) || !extras_add_argument(extras, json_string_value(word)))
            return false;
    return !arguments || json_is_array(arguments);
}

static int read_extras(const char *path, struct extras *extras, struct error *error)
{
    json_t *value = json_load_versioned(path, "the extras of a test case", EXTRAS_FORMAT, error);
    json_t *arguments = NULL;
    const char *site = "0", *hex = NULL;
    int call = 0, compares_fills = 0;

    if (!value)
        return -1;

    bool is_valid = json_unpack(value, "{s?o, s?s, s?{s:s, s:i}, s?b}", "arguments", &arguments,
                                "argument_bytes", &hex, "injection", "site", &site, "call", &call,
                                "uninitialized", &compares_fills) == 0 &&
                    call >= 0 &&
                    (hex ? read_argument_bytes(hex, extras) : read_arguments(arguments, extras));

    extras->injection = (struct injection){strtoull(site, NULL, 16), (uint32_t)call};
    extras->compares_fills = compares_fills;
    json_decref(value);
    return is_valid
               ? 0
               : error_set(error, "%s is damaged, or its arguments are past the limit of %d bytes",
                           path, ARGUMENTS_LIMIT);
}

int case_read(const char *path, size_t cut, struct owned_case *owned, struct error *error)
{
    char *beside = extras_path(path);
    int status = cut ? file_read_start(path, cut, &owned->input, error)
                     : file_read(path, INPUT_LIMIT, &owned->input, error);

    owned->extras = (struct extras){0};
    if (status == 0 && file_exists(beside))
        status = read_extras(beside, &owned->extras, error);
    free(beside);
    return status;
}

/* A JSON string holds only UTF-8, and a replay needs the very bytes. */
static void add_argument_bytes(json_t *value, const struct extras *extras)
{
    json_t *as_text = json_stringn(extras->arguments, extras->arguments_size);
    struct buffer hex = {0};

    for (uint32_t i = 0; !as_text && i < extras->arguments_size; i++)
        buffer_printf(&hex, "%02x", (uint8_t)extras->arguments[i]);
    if (hex.size)
        json_object_set_new(value, "argument_bytes", json_string(buffer_text(&hex)));
    buffer_free(&hex);
    json_decref(as_text);
}

static int write_extras(const char *path, const char *staging, const struct extras *extras,
                        struct error *error)
{
    char *folder = path_parent(path);
    int status = folder_create(folder, error);
    json_t *arguments = json_array();

    free(folder);
    arguments_each(word, extras)
        json_array_append_new(arguments, json_text(word));

    json_t *value = json_pack(
        "{s:i, s:o, s:o*}", "format", EXTRAS_FORMAT, "arguments", arguments, "injection",
        extras->injection.call
            ? json_pack("{s:o, s:I}", "site",
                        json_sprintf("%016llx", (unsigned long long)extras->injection.site), "call",
                        (json_int_t)extras->injection.call)
            : NULL);

    add_argument_bytes(value, extras);
    if (extras->compares_fills)
        json_object_set_new(value, "uninitialized", json_true());
    if (status == 0)
        return json_save(path, staging, value, error);
    json_decref(value);
    return -1;
}

int case_write(const char *path, const char *staging, struct test_case test, struct error *error)
{
    char *beside = extras_path(path);
    int status = 0;

    if (extras_are_empty(test.extras))
        unlink(beside);
    else
        status = write_extras(beside, staging, test.extras, error);
    free(beside);
    return status < 0 ? -1 : file_replace(path, staging, test.input, error);
}
