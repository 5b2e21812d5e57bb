#include "common/formats/manifest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"

enum {
    HASH_OFFSET = 2,
    NAME_OFFSET = HASH_OFFSET + 16 + 1,
    HASHED_SOURCE_LIMIT = 64 << 20,
};

void manifest_write(struct buffer *section, enum manifest_kind kind, uint64_t hash,
                    const char *name)
{
    buffer_printf(section, "%c %016" PRIx64 " %s", kind, hash, name);
    buffer_append_byte(section, 0);
}

static void read_entry(manifest_array *manifest, const char *text)
{
    char *end;

    if (strlen(text) <= NAME_OFFSET ||
        (*text != MANIFEST_SOURCE && *text != MANIFEST_VARIABLE && *text != MANIFEST_ARCHIVE))
        return;

    uint64_t hash = strtoull(text + HASH_OFFSET, &end, 16);

    if (end + 1 == text + NAME_OFFSET)
        array_push(manifest, {(enum manifest_kind)text[0], hash, string_copy(text + NAME_OFFSET)});
}

void manifest_read(manifest_array *manifest, struct bytes section)
{
    for (size_t at = 0; at < section.size && memchr(section.data + at, 0, section.size - at);) {
        const char *text = (const char *)section.data + at;

        read_entry(manifest, text);
        at += strlen(text) + 1;
    }
}

void manifest_free(manifest_array *manifest)
{
    array_each(entry, manifest)
        free(entry->name);
    array_free(manifest);
}

uint64_t source_hash_text(struct bytes decoded)
{
    uint64_t hash = 0;

    for (struct bytes line; text_next_line(&decoded, &line);)
        hash = hash_combine(hash, hash_bytes(line.data, line.size));
    return hash;
}

uint64_t source_hash(const char *path)
{
    struct buffer text = {0};
    struct error ignored;
    struct stat status;
    uint64_t hash = 0;

    /* Reading a pipe would wait for ever, or take the compiler's own input. */
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        file_read(path, HASHED_SOURCE_LIMIT, &text, &ignored) == 0) {
        text_decode(&text);
        hash = source_hash_text(buffer_bytes(&text));
    }
    buffer_free(&text);
    return hash;
}
