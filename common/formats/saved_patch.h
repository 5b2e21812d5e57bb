/*
 * A patch map: the blocks that a change marks, in a form that holds for any build of the same
 * sources. gimlet patch -o writes it, and the plugin reads it. docs/patches.md gives the format.
 */
#ifndef GIMLET_COMMON_FORMATS_SAVED_PATCH_H
#define GIMLET_COMMON_FORMATS_SAVED_PATCH_H

#include "common/formats/manifest.h"
#include "common/formats/map.h"

enum {
    SAVED_PATCH_FORMAT = 1,
    SAVED_PATCH_LIMIT = 64 << 20, /* bytes */
};

struct saved_mark {
    uint32_t file, function; /* strings: a path's last components, and a name as in the map */
    uint64_t content;        /* source_hash() of the file */
    uint32_t line, fingerprint;
};

/* A zeroed one is empty. */
struct saved_patch {
    struct interned strings;
    ARRAY(struct saved_mark) marks;
};

bool saved_patch_is_one(struct bytes text);
int saved_patch_parse(struct saved_patch *patch, struct bytes text, struct error *error);
void saved_patch_write(const struct saved_patch *patch, struct buffer *out);
void saved_patch_free(struct saved_patch *patch);

bool saved_patch_names(const struct saved_patch *patch, const char *path, const char *function);
/*
 * Appends the blocks of a function that the patch names. Returns false, with none appended, if the
 * patch names the function but was made from another version of its file.
 */
bool saved_patch_match(const struct saved_patch *patch, const struct map *map,
                       const struct map_function *function, index_array *blocks);

#endif
