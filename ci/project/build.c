#include "ci/project/build.h"

#include "ci/project/build/build.h"

int build_run(const struct builder *builder, const char *root, const char *log, struct error *error)
{
    const struct workshop workshop = {builder->tools, .interrupted = builder->interrupted};
    const struct build build = {&workshop, .plugin_argument = builder->plugin_argument,
                                .root = (char *)root, .log = (char *)log};
    string_array variables = {0};

    build_environment(&build, &variables);

    int status = build_command(&build, builder->command, &variables, error);

    string_array_free(&variables);
    return status ? -1 : 0;
}
