/*
 * The other projects' libraries that a build's objects need. A build of static libraries may never
 * link, so they are also read from the files in which configuring has written them down.
 */
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/build/library.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"
#include "patchmap/diff/paths.h"

#define SEPARATORS " \t\n'\"="

static void add_words(const char *path, const char *root, string_array *externals)
{
    struct buffer text = {0};

    source_read(".", path, &text);
    for (const char *at = buffer_text(&text); *(at += strspn(at, SEPARATORS));) {
        char *word = memory_copy(at, strcspn(at, SEPARATORS));

        if ((text_starts_with(word, "-l") && word[2] && !strpbrk(word, "$@{")) ||
            (text_starts_with(word, "-L/") && !path_below(word + 2, root)) ||
            (path_fits(word, "/*.so /*.a") && !path_below(word, root) && file_exists(word)))
            strings_add(externals, word);
        at += strlen(word);
        free(word);
    }
    buffer_free(&text);
}

static void add_from_steps(const struct steps *steps, string_array *externals)
{
    array_each(step, &steps->linkings) {
        array_each(word, &step->libraries)
            strings_add(externals, *word);
        array_each(input, &step->inputs)
            if (path_fits(*input, "/*.so /*.so.* /*.a"))
                strings_add(externals, *input);
    }
}

void externals_find(const struct build *build, string_array *externals)
{
    char *roots[] = {build->root, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    string_array found = {0}, own = {0};

    add_from_steps(&build->steps, &found);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *name = entry->fts_name;

        if (path_fits(name, "link.txt build.ninja *.pc *.la") && entry->fts_info != FTS_D)
            add_words(entry->fts_path, build->root, &found);
        if (path_fits(name, "lib*.a lib*.so lib*.so.*"))
            array_push(&own, string_format("-l%.*s", (int)strcspn(name + 3, "."), name + 3));
    }
    /* The system's copy of the project's own library would stand in for the code under test. */
    array_each(word, &found)
        if (!strings_have(&own, *word) && !path_fits(*word, "-lFuzz* -lc -lgcc* *san.so -l*san"))
            strings_add(externals, *word);
    strings_sort(externals);
    strings_add(externals, "-lm");
    if (walk)
        fts_close(walk);
    string_array_free(&own);
    string_array_free(&found);
}
