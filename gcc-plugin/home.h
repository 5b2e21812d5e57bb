/* Where the rest of Gimlet is. */
#ifndef GIMLET_PLUGIN_HOME_H
#define GIMLET_PLUGIN_HOME_H

#include "gcc-plugin/gcc.h"

/* The plugin is HOME/lib/gimlet/gcc-N/gimlet.so. The result ends in a slash. */
inline std::string home_of(const char *plugin)
{
    char *path = path_absolute(plugin);
    std::string home = path;

    free(path);
    for (int level = 0; level < 4; level++)
        home.erase(std::min(home.rfind('/'), home.size()));
    return home + "/";
}

#endif
