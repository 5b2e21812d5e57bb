#include "report/source_file.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/text.h"

enum {
    SHOWN_SOURCE_LIMIT = 64 << 20
};

struct timespec modification_time(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_mtim : (struct timespec){0};
}

static bool is_later(struct timespec one, struct timespec other)
{
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

void source_file_load(struct source_file *source, const char *path, struct timespec built,
                      uint32_t last_line)
{
    struct error ignored;
    struct stat status;

    *source = (struct source_file){.state = SOURCE_MISSING};
    /* A #line directive can name a pipe or a device. */
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        file_read(path, SHOWN_SOURCE_LIMIT, &source->text, &ignored) < 0)
        return;
    text_decode(&source->text);
    for (struct bytes rest = buffer_bytes(&source->text), line; text_next_line(&rest, &line);)
        array_push(&source->lines, line);
    source->state = is_later(status.st_mtim, built) || source->lines.count < last_line
                        ? SOURCE_CHANGED
                        : SOURCE_CURRENT;
}

void source_file_release(struct source_file *source)
{
    buffer_free(&source->text);
    array_free(&source->lines);
}

struct bytes source_file_line(const struct source_file *source, uint32_t line)
{
    return line - 1 < source->lines.count ? source->lines.items[line - 1] : text_bytes("");
}
