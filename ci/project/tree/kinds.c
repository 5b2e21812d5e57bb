#include "ci/project/tree/kinds.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "patchmap/diff/paths.h"

bool path_fits(const char *path, const char *patterns)
{
    bool fits = false;

    for (const char *at = patterns, *end; *at && !fits; at = *end ? end + 1 : end) {
        end = strchrnul(at, ' ');

        char *pattern = memory_copy(at, (size_t)(end - at));

        fits = fnmatch(pattern, path, FNM_CASEFOLD) == 0;
        free(pattern);
    }
    return fits;
}

static bool lies_in(const char *path, const char *folder_patterns)
{
    bool fits = false;

    for (const char *end; !fits && (end = strchr(path, '/')); path = end + 1) {
        char *folder = memory_copy(path, (size_t)(end - path));

        fits = path_fits(folder, folder_patterns);
        free(folder);
    }
    return fits;
}

bool path_is_prose(const char *path)
{
    return path_fits(path_base(path), "*.md *.rst *.adoc README README.txt AUTHORS LICENSE COPYING "
                                      "NEWS ChangeLog Changes THANKS TODO");
}

bool path_is_build_script(const char *path)
{
    return path_fits(path_base(path),
                     "CMakeLists.txt *.cmake meson.build meson.options meson_options.txt configure "
                     "configure.ac configure.in *.m4 *.am Makefile* GNUmakefile *.mk *.mak rules");
}

bool path_is_unit(const char *path)
{
    return path_is_source(path) && !path_is_header(path);
}

bool path_is_cxx(const char *path)
{
    return path_is_unit(path) && strcmp(strrchr(path, '.'), ".c") != 0;
}

bool path_is_test(const char *path)
{
    return lies_in(path, "t test* *tests *[-_]test unittest regress* *fuzz *fuzzer* fuzz[-_]* "
                         "fuzzing harness*") ||
           path_fits(path_base(path),
                     "test* runtest* *[-_]test.* *[-_]tests.* *_unittest.* *.test");
}

bool path_is_auxiliary(const char *path)
{
    return path_is_test(path) ||
           lies_in(path, "example* sample* demo demos bench* doc docs contrib debian");
}

bool path_is_vendored(const char *path)
{
    return lies_in(path, "third*party 3rd*party vendor vendored extern external deps subprojects");
}

/* Neither code, nor a script, nor prose, nor a test's expected output. */
static bool path_is_data(const char *path)
{
    return !path_is_source(path) && !path_is_prose(path) && !path_is_build_script(path) &&
           !path_fits(path_base(path),
                      ".* README* *.sh *.py *.pl *.bat *.in *.log *.trs *.err "
                      "*_seed_corpus.zip *.expected *.supp *.dict *.options *.o *.a *.so *.so.*");
}

bool path_is_sample(const char *path)
{
    return path_is_auxiliary(path) && path_is_data(path) &&
           !path_fits(path, "debian/* doc/* docs/* .*");
}

char *path_without_ending(const char *path)
{
    const char *name = path_base(path), *dot = strrchr(name, '.');

    return dot && dot > name ? memory_copy(path, (size_t)(dot - path)) : string_copy(path);
}

uint32_t path_depth(const char *path)
{
    return path_shared_depth(path, path);
}

uint32_t path_shared_depth(const char *one, const char *other)
{
    uint32_t depth = 0;

    for (; *one && *one == *other; one++, other++)
        depth += *one == '/';
    return depth;
}
