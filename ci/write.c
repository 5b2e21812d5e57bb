#include "ci/write.h"

#include <stdlib.h>

#include "common/base/file.h"

static const struct {
    const char *name;
    void (*write)(const struct verdict *verdict, struct buffer *out);
} files[] = {
    {"ci.md", verdict_write_markdown},
    {"ci.sarif", verdict_write_sarif},
    {"ci.junit.xml", verdict_write_junit},
    {"ci.json", verdict_write_json},
};

int verdict_save(const struct verdict *verdict, struct error *error)
{
    int status = 0;

    for (size_t i = 0; i < COUNT_OF(files) && status == 0; i++) {
        char *path = path_join(verdict->folder, files[i].name);
        struct buffer text = {0};

        files[i].write(verdict, &text);
        status = file_replace(path, NULL, buffer_bytes(&text), error);
        buffer_free(&text);
        free(path);
    }
    return status;
}

void verdict_unsave(const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *path = path_join(folder, files[i].name);

        unlink(path);
        free(path);
    }
}
