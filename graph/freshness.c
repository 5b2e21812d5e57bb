#include "graph/freshness.h"

#include "common/base/file.h"
#include "common/base/string_set.h"

static bool is_source_below(const struct manifest_entry *entry, const char *root)
{
    return entry->kind == MANIFEST_SOURCE && path_below(entry->name, root);
}

const char *program_stale_source(const struct program *program, const char *root,
                                 const string_array *files)
{
    array_each(entry, &program->manifest)
        if (is_source_below(entry, root) && file_exists(entry->name) &&
            source_hash(entry->name) != entry->hash &&
            (!files || strings_have(files, path_below(entry->name, root))))
            return entry->name;
    return NULL;
}
