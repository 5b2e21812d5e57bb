#include "ci/project/config_file.h"

#include <git2.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "patchmap/diff/hunks.h"
#include "patchmap/diff/paths.h"

static int add_setting(const git_config_entry *entry, void *settings)
{
    const char *dot = strrchr(entry->name, '.');

    array_push((setting_array *)settings, {string_copy(dot ? dot + 1 : entry->name),
                                           entry->value ? string_copy(entry->value) : NULL});
    return 0;
}

/* libgit2 would follow an [include] to any file. Sections may share a line. */
static bool has_include(struct bytes text)
{
    for (struct bytes line; text_next_line(&text, &line);) {
        struct bytes trimmed = text_trim(line);
        char *copy = memory_copy(trimmed.data, trimmed.size);
        bool includes = *copy == '[' && strcasestr(copy, "[include");

        free(copy);
        if (includes)
            return true;
    }
    return false;
}

static int describe_failure(const char *name, struct error *error)
{
    const char *cause = git_error_last() ? git_error_last()->message : "unknown cause";
    const char *place = strstr(cause, " (in /proc/"), *line = place ? strchr(place, ':') : NULL;

    return error_set(error,
                     "%s%.*s: %.*s\nIts syntax is git's: [gimlet], and then lines such as "
                     "time = 30.",
                     name, line ? (int)strcspn(line, ",)") : 0, line ? line : "",
                     place ? (int)(place - cause) : (int)strlen(cause), cause);
}

/* The parser takes only a file, and neither UTF-16 nor lines that end in CR. */
static int parse_normalised(struct bytes text, const char *name, setting_array *settings,
                            struct error *error)
{
    int fd = memfd_create("config", MFD_CLOEXEC), status = 0;
    char *path = string_format("/proc/self/fd/%d", fd);
    git_config *config = NULL;

    git_libgit2_init();
    if (write(fd, text.data, text.size) != (ssize_t)text.size)
        status = error_errno(error, "cannot read %s", name);
    else if (git_config_open_ondisk(&config, path) < 0 ||
             git_config_foreach(config, add_setting, settings) < 0)
        status = describe_failure(name, error);
    git_config_free(config);
    git_libgit2_shutdown();
    close(fd);
    free(path);
    return status;
}

int config_parse(struct bytes text, const char *name, setting_array *settings, struct error *error)
{
    struct buffer copy = {0};
    int status;

    buffer_assign(&copy, text);
    lines_normalise(&copy);
    if (memchr(buffer_text(&copy), 0, copy.size))
        status = error_set(error, "%s is not text: it has a zero byte", name);
    else if (has_include(buffer_bytes(&copy)))
        status = error_set(error, "%s may not include other files", name);
    else
        status = parse_normalised(buffer_bytes(&copy), name, settings, error);
    buffer_free(&copy);
    return status;
}

int config_read(const char *path, setting_array *settings, struct error *error)
{
    struct buffer text = {0};
    int status = path_is_regular(path) ? file_read(path, CONFIG_SIZE_LIMIT, &text, error)
                                       : error_set(error, "%s is not a regular file", path);

    if (status == 0)
        status = config_parse(buffer_bytes(&text), path, settings, error);
    buffer_free(&text);
    return status;
}

void settings_free(setting_array *settings)
{
    array_each(setting, settings) {
        free(setting->key);
        free(setting->value);
    }
    array_free(settings);
}

bool config_boolean(const char *value, bool *result)
{
    int parsed = 0;

    git_libgit2_init();

    bool is_boolean = git_config_parse_bool(&parsed, value) == 0;

    git_libgit2_shutdown();
    *result = parsed;
    return is_boolean;
}

/* Resolves links in as much of the path as exists. NULL if that ends in a broken one. */
static char *resolve(const char *path)
{
    if (lstat(path, &(struct stat){0}) == 0)
        return realpath(path, NULL);

    char *parent = path_parent(path);
    char *folder = strcmp(path_base(path), "..") == 0 ? NULL : resolve(parent);
    char *resolved = folder ? path_join(folder, path_base(path)) : NULL;

    free(folder);
    free(parent);
    return resolved;
}

char *config_path(const char *root, const char *value)
{
    char *joined = *value == '/' ? string_copy(value) : path_join(root, value);
    char *path = strlen(joined) < PATH_MAX ? resolve(joined) : NULL;
    const char *inside = path ? path_below(path, root) : NULL;

    free(joined);
    if (inside && *inside && !path_fits(inside, ".git .git/* */.git */.git/*"))
        return path;
    free(path);
    return NULL;
}

void config_append(struct buffer *text, const char *key, const char *value, bool is_comment)
{
    bool needs_quotes = strpbrk(value, "#;\t\r") || text_starts_with(value, " ") ||
                        text_ends_with(value, " ") || strstr(value, "  ");

    buffer_printf(text, "    %s%s = %s", is_comment ? "# " : "", key, needs_quotes ? "\"" : "");
    for (; *value; value++)
        if (*value == '\n' || *value == '\r')
            buffer_append_text(text, "\\n");
        else
            buffer_printf(text, "%s%c", strchr("\"\\", *value) ? "\\" : "", *value);
    buffer_append_text(text, needs_quotes ? "\"\n" : "\n");
}
