/*
 * GCC's own check compares the whole configure line, which a distribution changes whenever it
 * rebuilds the same compiler. This one compares only what decides the layout of GCC's data.
 */
#include "gcc-plugin/version.h"

#include "gcc-plugin/home.h"

extern "C" {
#include "common/formats/rebuild.h"
}

namespace
{

std::string configured(const plugin_gcc_version &version, const std::string &option)
{
    const char *start = strstr(version.configuration_arguments, (option + "=").c_str());

    if (!start)
        return "";
    start += option.size() + 1;
    return {start, strcspn(start, " ")};
}

struct field {
    const char *name;
    std::string running, built_for;
};

/* Not error(): in another GCC, only libc can be trusted. */
void report(const plugin_name_args &plugin, const field &field)
{
    const char *driver = getenv("COLLECT_GCC");
    char *advice = rebuild_advice(home_of(plugin.full_name).c_str(), driver ? driver : "gcc");

    fprintf(stderr,
            "gimlet: this GCC's %s is '%s', but the plugin was built for '%s'\n        %s\n",
            field.name, field.running.c_str(), field.built_for.c_str(), advice);
    free(advice);
}

} // namespace

bool version_matches(const plugin_name_args &plugin, const plugin_gcc_version &running,
                     const plugin_gcc_version &built_for)
{
    auto option = [&](const char *name) {
        return field{name, configured(running, name), configured(built_for, name)};
    };
    const field fields[] = {
        {"version", running.basever, built_for.basever},
        {"date stamp", running.datestamp, built_for.datestamp},
        {"development phase", running.devphase, built_for.devphase},
        {"revision", running.revision, built_for.revision},
        option("--target"),
        option("--enable-checking"),
    };

    for (const field &field : fields) {
        if (field.running != field.built_for) {
            report(plugin, field);
            return false;
        }
    }
    return true;
}
