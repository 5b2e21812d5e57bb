#include "common/formats/rebuild.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

/* As gcc-12 for g++-12, and cc for c++. */
static char *c_driver_of(const char *compiler)
{
    const char *plus = strstr(path_base(compiler), "++");

    if (!plus || plus == compiler)
        return string_copy(compiler);
    return string_format("%.*s%s%s", (int)(plus - compiler), compiler, plus[-1] == 'g' ? "cc" : "c",
                         plus + 2);
}

char *rebuild_advice(const char *home, const char *compiler)
{
    char *folder = path_absolute(home), *driver = c_driver_of(compiler);
    char *objects = path_join(folder, "obj");
    struct buffer advice = {0};

    buffer_append_text(&advice, "To rebuild it, run in Gimlet's source folder: make");
    /* A build folder needs no installing. */
    if (!folder_exists(objects)) {
        buffer_append_text(&advice, " install-plugin PREFIX=");
        text_append_shell_word(&advice, folder);
    }
    buffer_append_text(&advice, " CC=");
    text_append_shell_word(&advice, driver);
    free(folder);
    free(driver);
    free(objects);
    return (char *)advice.data;
}
