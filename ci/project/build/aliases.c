#include "ci/project/build/aliases.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "patchmap/diff/paths.h"

/* What ends a command's name in make, CMake and the shell. */
#define SEPARATORS " \t\r\n\"'`=(){};,"

enum {
    HIGHEST_COMPILER_VERSION = 40
};

/* Some tests use Valgrind wherever they find it, and it cannot run a sanitized program. */
static int bypass_valgrind(const char *folder, struct error *error)
{
    static const char script[] = "#!/bin/sh\n"
                                 "while [ \"${1#-}\" != \"$1\" ]; do shift; done\n"
                                 "exec \"$@\"\n";
    char *installed = path_find_program("valgrind"), *path = path_join(folder, "valgrind");
    int status = installed ? file_replace(path, NULL, text_bytes(script), error) : 0;

    if (installed && status == 0 && chmod(path, ACCESSPERMS & ~(S_IWGRP | S_IWOTH)) < 0)
        status = error_errno(error, "cannot write %s", path);
    free(path);
    free(installed);
    return status;
}

static int make_alias(const struct build *build, const char *folder, const char *name,
                      struct error *error)
{
    char *alias = path_join(folder, name);
    char *wrapper =
        path_join(build->workshop->tools, strchr(name, '+') ? "gimlet-c++" : "gimlet-cc");
    int status = symlink(wrapper, alias) < 0 ? error_errno(error, "cannot write %s", alias) : 0;

    free(wrapper);
    free(alias);
    return status;
}

/* As gcc-14. Only those that are installed, since a build may look for the newest. */
static int alias_versions(const struct build *build, const char *folder, const char *name,
                          struct error *error)
{
    int status = 0;

    for (int version = 1; status == 0 && version <= HIGHEST_COMPILER_VERSION; version++) {
        char *versioned = string_format("%s-%d", name, version);
        char *installed = path_find_program(versioned);

        status = installed ? make_alias(build, folder, versioned, error) : 0;
        free(installed);
        free(versioned);
    }
    return status;
}

/* Returns whether the path was a compiler's. One that is not installed stays, since a build
   may be asking whether it is. */
static bool append_path(struct buffer *text, const char *path, const char *folder)
{
    const char *name = path_base(path);
    bool is_compiler = path_is_regular(path) && exists_below(folder, name);

    if (!is_compiler)
        buffer_append_text(text, path);
    else if (strpbrk(folder, SEPARATORS "$#&\\"))
        buffer_append_text(text, name);
    else
        buffer_printf(text, "%s/%s", folder, name);
    return is_compiler;
}

/* As after = or ${CC:- and any quote, but not after $(PREFIX) or "$PREFIX". */
static bool starts_word(const char *text, const char *at)
{
    if (at > text && strchr("\"'", at[-1]))
        at--;
    return at == text || strchr(" \t\n`=(;,@", at[-1]) ||
           (at - text > 1 && text_starts_with(at - 2, ":-"));
}

/* Returns whether `new` differs. */
static bool replace_compilers(const char *old, const char *folder, struct buffer *new)
{
    bool differs = false;

    for (const char *at = old; *at;) {
        if (*at != '/' || !starts_word(old, at)) {
            buffer_append_byte(new, (uint8_t)*at++);
            continue;
        }

        char *path = memory_copy(at, strcspn(at, SEPARATORS));

        differs |= append_path(new, path, folder);
        at += strlen(path);
        free(path);
    }
    return differs;
}

/* The file keeps its time, or make would take what it generates for outdated. */
static int redirect_script(const char *path, const char *folder, struct error *error)
{
    struct buffer old = {0}, new = {0};
    struct stat file;
    bool differs = lstat(path, &file) == 0 && S_ISREG(file.st_mode) &&
                   file_read(path, TREE_FILE_LIMIT, &old, &(struct error){0}) == 0 &&
                   strlen(buffer_text(&old)) == old.size &&
                   replace_compilers(buffer_text(&old), folder, &new);
    int status = differs ? file_replace(path, NULL, buffer_bytes(&new), error) : 0;

    if (differs && status == 0 &&
        (chmod(path, file.st_mode & ACCESSPERMS) < 0 ||
         utimensat(AT_FDCWD, path, (struct timespec[]){file.st_atim, file.st_mtim}, 0) < 0))
        status = error_errno(error, "cannot write %s", path);
    buffer_free(&new);
    buffer_free(&old);
    return status;
}

static int redirect_scripts(const struct build *build, const struct tree *tree, const char *folder,
                            struct error *error)
{
    int status = 0;

    array_each(file, &tree->files) {
        char *path = path_join(build->root, *file);

        if (status == 0 && (path_is_build_script(*file) || path_fits(*file, "*.sh")))
            status = redirect_script(path, folder, error);
        free(path);
    }
    return status;
}

int aliases_make(const struct build *build, const struct tree *tree, struct error *error)
{
    static const char *const names[] = {"cc",  "gcc", "clang",   "x86_64-linux-gnu-gcc",
                                        "c++", "g++", "clang++", "x86_64-linux-gnu-g++"};
    char *folder = path_join(build->folder, "aliases");
    int status = folder_create(folder, error) < 0 ? -1 : bypass_valgrind(folder, error);

    for (size_t i = 0; status == 0 && i < COUNT_OF(names); i++)
        status = make_alias(build, folder, names[i], error) < 0
                     ? -1
                     : alias_versions(build, folder, names[i], error);
    if (status == 0)
        status = redirect_scripts(build, tree, folder, error);
    free(folder);
    return status;
}
