#include "ci/project/build/harnesses.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/build/link_harness.h"
#include "ci/project/tree/definitions.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/text.h"

char *harness_program_for(const char *source)
{
    char *stem = path_without_ending(source), *program = path_join(PROGRAMS_FOLDER, stem);

    free(stem);
    return program;
}

static void add(harness_array *harnesses, const char *program, const char *source)
{
    const char *name = path_below(program, PROGRAMS_FOLDER);

    name = name ? name : path_below(program, BUILD_FOLDER);
    array_push(harnesses, {string_copy(name ? name : program), string_copy(program),
                           source ? string_copy(source) : NULL});
}

/* One with a main() of its own would only replay files, so that is linked again. */
static void add_those_built(const struct build *build, const string_array *sources,
                            harness_array *harnesses)
{
    array_each(step, &build->steps.linkings) {
        const char *own = NULL;

        if (step->is_shared || *step->output == '/' ||
            !binary_defines(build->root, step->output, "__gimlet_has_harness"))
            continue;
        array_each(source, sources)
            own = linking_takes(step, &build->steps, *source) ? *source : own;
        add(harnesses, step->output, own);
    }
}

bool harnesses_have(const harness_array *harnesses, const char *source)
{
    array_each(harness, harnesses)
        if (harness->source && strcmp(harness->source, source) == 0)
            return true;
    return false;
}

/* `definition` is as -DNAME=VALUE, or NULL. */
static int link_variant(const struct library *library, const char *source, const char *definition,
                        const string_array *flags, harness_array *harnesses, struct error *error)
{
    char *plain = harness_program_for(source);
    char *program = definition
                        ? string_format("%s_%s", plain, path_base(strchr(definition, '=') + 1))
                        : string_copy(plain);
    string_array all = {0};

    array_each(flag, flags)
        array_push(&all, *flag);
    if (definition)
        array_push(&all, (char *)definition);

    int status =
        harness_link(library, &(struct harness_order){source, program, .flags = &all}, error);

    if (status == 0)
        add(harnesses, program, source);
    if (status > 0)
        notice(&library->build->workshop->notices,
               "skipping the harness %s, which does not build: %s", source, error->message);
    array_free(&all);
    free(program);
    free(plain);
    return MIN(status, 0);
}

static bool defines_the_same(const string_array *flags, const char *definition)
{
    array_each(flag, flags)
        if (strncmp(*flag, definition, strcspn(definition, "=") + 1) == 0)
            return true;
    return false;
}

static int link_variants(const struct library *library, const char *source,
                         const string_array *flags, harness_array *harnesses, struct error *error)
{
    string_array definitions = {0};
    int status = 0;

    macro_values_find(library->tree, source, &definitions);
    if (!definitions.count || defines_the_same(flags, definitions.items[0]))
        status = link_variant(library, source, NULL, flags, harnesses, error);
    else
        for (uint32_t i = 0; status == 0 && i < definitions.count; i++)
            status = link_variant(library, source, definitions.items[i], flags, harnesses, error);
    string_array_free(&definitions);
    return status;
}

int harnesses_build(const struct library *library, const string_array *sources,
                    const string_array *flags, harness_array *harnesses, struct error *error)
{
    add_those_built(library->build, sources, harnesses);
    array_each(source, sources)
        if (!harnesses_have(harnesses, *source) &&
            link_variants(library, *source, flags, harnesses, error) < 0)
            return -1;
    return 0;
}

void harnesses_free(harness_array *harnesses)
{
    array_each(harness, harnesses) {
        free(harness->name);
        free(harness->program);
        free(harness->source);
    }
    array_free(harnesses);
}
