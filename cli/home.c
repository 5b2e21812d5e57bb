#include "cli/home.h"

#include <stdlib.h>

#include "common/base/file.h"

char *home_path(const char *relative)
{
    char *self = path_absolute("/proc/self/exe"), *bin = path_parent(self),
         *home = path_parent(bin);
    char *path = path_join(home, relative);

    free(self);
    free(bin);
    free(home);
    return path;
}
