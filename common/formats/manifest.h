/*
 * The manifest: what each unit of a module was compiled from, and what its variables start out as.
 *
 * The section is not loaded. It is a set of C strings, "KIND HASH NAME", which the linker merges.
 */
#ifndef GIMLET_COMMON_FORMATS_MANIFEST_H
#define GIMLET_COMMON_FORMATS_MANIFEST_H

#include "common/base/buffer.h"
#include "common/base/memory.h"

#define MANIFEST_SECTION "gimlet_manifest"

enum manifest_kind {
    MANIFEST_SOURCE = 's',   /* a path as in the map, and the source_hash() of that file */
    MANIFEST_VARIABLE = 'v', /* a name as in the map, and a hash of its type and initialiser */
    MANIFEST_ARCHIVE = 'a',  /* the path of a static library that the link was given; no hash */
};

struct manifest_entry {
    enum manifest_kind kind;
    uint64_t hash;
    char *name;
};

/* Units that saw different versions of a header give it an entry each. A zeroed one is empty. */
typedef ARRAY(struct manifest_entry) manifest_array;

void manifest_write(struct buffer *section, enum manifest_kind kind, uint64_t hash,
                    const char *name);
/* Appends the entries of a section, and passes over any that it does not understand. */
void manifest_read(manifest_array *manifest, struct bytes section);
void manifest_free(manifest_array *manifest);

/* A hash of a source file that is blind to how its lines end, or 0 if it cannot be read. */
uint64_t source_hash(const char *path);
uint64_t source_hash_text(struct bytes decoded);

#endif
