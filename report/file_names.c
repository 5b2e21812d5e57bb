#include "report/file_names.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "patchmap/git/repository.h"

char *file_locate(const char *in_map, const char *root)
{
    char *joined = root && *in_map != '/' ? path_join(root, in_map) : string_copy(in_map);
    char *path = path_absolute(file_exists(joined) ? joined : in_map);

    free(joined);
    return path;
}

static const char *below(const char *path, const char *folder)
{
    return folder ? path_below(path, folder) : NULL;
}

char *file_name_to_show(const char *path, const char *root)
{
    if (below(path, root))
        return string_copy(below(path, root));

    char *parent = path_parent(path), *here = path_absolute(".");
    char *own_root = root ? NULL : repository_root(parent);
    const char *name = below(path, own_root) ? below(path, own_root) : below(path, here);
    char *copy = string_copy(name ? name : path);

    free(parent);
    free(here);
    free(own_root);
    return copy;
}
