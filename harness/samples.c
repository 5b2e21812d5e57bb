#include "harness/samples.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

enum {
    SEED_LIMIT = 12,
    DEPTH_LIMIT = 4,
};

static const char *const common_texts[] = {
    "{\"a\": [1, -2.5e3, \"b\\n\", true, null], \"c\": {}}",
    "<?xml version=\"1.0\"?><a b=\"c\"><!-- d --><e/>f&amp;</a>",
    "[a]\nb = 1\nc = \"d\"\n",
    "a: 1\nb:\n  - c\n",
    "a,b\n1,\"c\"\n",
    "(1+2)*a|[b-c]",
    "http://a.invalid/b?c=d",
    "12",
};

void samples_add(struct samples *samples, struct bytes input)
{
    for (uint32_t i = 0; i < samples->count; i++)
        if (samples->inputs[i].size == input.size &&
            memcmp(buffer_text(&samples->inputs[i]), input.data, input.size) == 0)
            return;
    if (samples->count < SAMPLE_LIMIT)
        buffer_assign(&samples->inputs[samples->count++], input);
}

static int list_files(const char *folder, unsigned depth, string_array *paths, struct error *error)
{
    string_array names = {0};
    int status = folder_list(folder, &names, error);

    array_each(name, &names) {
        char *path = path_join(folder, *name);

        if (status < 0 || **name == '.') {
            free(path);
        } else if (folder_exists(path)) {
            status = depth < DEPTH_LIMIT ? list_files(path, depth + 1, paths, error) : 0;
            free(path);
        } else {
            array_push(paths, path);
        }
    }
    string_array_free(&names);
    return status;
}

static void add_seeds(struct samples *samples, const string_array *paths)
{
    uint32_t count = MIN(paths->count, (uint32_t)SEED_LIMIT);
    struct buffer seed = {0};
    struct error ignored;

    for (uint32_t i = 0; i < count; i++) {
        const char *path = paths->items[(uint64_t)i * paths->count / count];

        if (file_read_start(path, SAMPLE_SIZE_LIMIT, &seed, &ignored) < 0 || !seed.size)
            continue;
        samples_add(samples, buffer_bytes(&seed));
        if (!samples->has_seeds)
            samples_add(samples, (struct bytes){seed.data, seed.size / 2});
        samples->has_seeds = true;
    }
    buffer_free(&seed);
}

int samples_start(struct samples *samples, const string_array *seed_folders, struct error *error)
{
    string_array paths = {0};
    int status = 0;

    samples_add(samples,
                text_bytes("\xf7\x93\x01}\xfe<\x80)\"\x1b\xff\xc0&\x07\\\xe9\xf1\x02\xb5]"));
    samples_add(samples, text_bytes(""));
    array_each(folder, seed_folders)
        if (file_exists(*folder) && !folder_exists(*folder))
            array_push(&paths, string_copy(*folder));
        else if (status == 0)
            status = list_files(*folder, 0, &paths, error);
    add_seeds(samples, &paths);
    for (size_t i = 0; i < COUNT_OF(common_texts) && !samples->has_seeds; i++)
        samples_add(samples, text_bytes(common_texts[i]));
    string_array_free(&paths);
    return status;
}

void samples_free(struct samples *samples)
{
    for (uint32_t i = 0; i < samples->count; i++)
        buffer_free(&samples->inputs[i]);
    *samples = (struct samples){0};
}
