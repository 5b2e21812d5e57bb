#include "cli/wrapper/plugin.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/home.h"
#include "common/base/file.h"
#include "common/base/subprocess.h"
#include "common/base/text.h"
#include "common/formats/rebuild.h"

enum {
    VERSION_SIZE = 32
};

static int ask_version(const char *compiler, char version[VERSION_SIZE], struct error *error)
{
    char *argv[] = {(char *)compiler, "-dumpfullversion", NULL};
    struct buffer said = {0};
    int code = subprocess_capture((struct subprocess){.argv = argv}, &said) < 0 ? errno : 0;

    snprintf(version, VERSION_SIZE, "%s", buffer_text(&said));
    buffer_free(&said);
    if (code && !*version)
        return error_set(error,
                         "cannot run %s, the compiler that Gimlet was built for: %s\n"
                         "Install it, or build Gimlet again.",
                         compiler, strerror(code));

    version[strspn(version, "0123456789.")] = '\0';
    if (!*version)
        return error_set(error, "%s does not give a version as GCC does\nPut GCC first on PATH.",
                         compiler);
    return 0;
}

static void explain_absence(const char *compiler, const char *version, struct error *error)
{
    char *home = home_path(""), *folder = home_path("lib/gimlet");
    char *advice = rebuild_advice(home, compiler);
    string_array names = {0};
    struct buffer majors = {0};

    folder_list(folder, &names, error);
    array_each(name, &names) {
        char *plugin = string_format("%s/%s/gimlet.so", folder, *name);

        if (text_starts_with(*name, "gcc-") && file_exists(plugin))
            buffer_printf(&majors, "%s%s", majors.size ? " and " : "", *name + strlen("gcc-"));
        free(plugin);
    }
    if (majors.size)
        error_format(error, "the version of %s is %s, but the plugin was built for GCC %s\n%s",
                     compiler, version, buffer_text(&majors), advice);
    else
        error_format(error, "the plugin is missing from %s\n%s", folder, advice);
    buffer_free(&majors);
    string_array_free(&names);
    free(advice);
    free(folder);
    free(home);
}

char *plugin_for(const char *compiler, struct error *error)
{
    char version[VERSION_SIZE];

    if (ask_version(compiler, version, error) < 0)
        return NULL;

    char *name =
        string_format("lib/gimlet/gcc-%.*s/gimlet.so", (int)strcspn(version, "."), version);
    char *path = home_path(name);

    free(name);
    if (file_exists(path))
        return path;
    explain_absence(compiler, version, error);
    free(path);
    return NULL;
}
