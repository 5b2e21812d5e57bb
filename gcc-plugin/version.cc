/*
 * GCC's own check compares the whole configure line, which a distribution changes whenever it
 * rebuilds the same compiler. This one compares only what decides the layout of GCC's data.
 */
#include "gcc-plugin/version.h"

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

bool same(const char *field, const std::string &running, const std::string &built_for)
{
    if (running == built_for)
        return true;
    /* Not error(): in another GCC, only libc can be trusted. */
    fprintf(stderr,
            "gimlet: this GCC's %s is '%s', but the plugin was built for '%s'\n"
            "        Rebuild Gimlet with this compiler: make clean install\n",
            field, running.c_str(), built_for.c_str());
    return false;
}

} // namespace

bool version_matches(const plugin_gcc_version &running, const plugin_gcc_version &built_for)
{
    auto same_option = [&](const char *option) {
        return same(option, configured(running, option), configured(built_for, option));
    };

    return same("version", running.basever, built_for.basever) &&
           same("date stamp", running.datestamp, built_for.datestamp) &&
           same("development phase", running.devphase, built_for.devphase) &&
           same("revision", running.revision, built_for.revision) && same_option("--target") &&
           same_option("--enable-checking");
}
