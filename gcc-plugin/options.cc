#include "gcc-plugin/options.h"

#include "gcc-plugin/patch.h"

plugin_options options;

const char options_help[] = "Instruments code for the Gimlet fuzzer; see gimlet(1).";

namespace
{

struct option_row {
    const char *name;
    const char *value; /* what it stands for, or null if the argument takes none */
    void (*apply)(const char *value);
};

const option_row rows[] = {
    {"invariants", "FILE", [](const char *path) { options.invariants = path; }},
    {"learn", nullptr, [](const char *) { options.learn = true; }},
    {"no-hooks", nullptr, [](const char *) { options.hooks = false; }},
    {"patch", "FILE", patch_load},
    {"model", "FILE", [](const char *value) { options.model = value; }},
    {"overrides", "FILE", [](const char *value) { options.overrides = value; }},
};

std::string known_names()
{
    std::string names;

    for (const option_row &row : rows) {
        names += names.empty() ? "" : ", ";
        names += row.value ? std::string(row.name) + "=" + row.value : row.name;
    }
    return names;
}

bool parse_one(const plugin_argument &argument)
{
    for (const option_row &row : rows) {
        if (strcmp(row.name, argument.key) != 0)
            continue;
        if (row.value && (!argument.value || !*argument.value)) {
            error("gimlet: %<-fplugin-arg-gimlet-%s%> needs %<=%s%>", row.name, row.value);
            return false;
        }
        if (!row.value && argument.value) {
            error("gimlet: %<-fplugin-arg-gimlet-%s%> takes no value", row.name);
            return false;
        }
        row.apply(argument.value);
        return true;
    }
    error("gimlet: unknown argument %<-fplugin-arg-gimlet-%s%>; the arguments are: %s",
          argument.key, known_names().c_str());
    return false;
}

} // namespace

bool opted_out(tree declaration)
{
    tree attributes = DECL_ATTRIBUTES(declaration);

    return lookup_attribute("naked", attributes) ||
           lookup_attribute("no_sanitize_coverage", attributes);
}

bool options_parse(const plugin_name_args &plugin)
{
    return std::all_of(plugin.argv, plugin.argv + plugin.argc, parse_one);
}
