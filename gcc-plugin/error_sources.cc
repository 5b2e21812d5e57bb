#include "gcc-plugin/error_sources.h"

#include "gcc-plugin/home.h"
#include "gcc-plugin/options.h"
#include "gcc-plugin/places.h"

extern "C" {
#include "classifier/classification.h"
}

namespace
{

classifier judge;
void (*on_other_pragma)(cpp_reader *, location_t);

void add_note(void *, const char *text)
{
    inform(UNKNOWN_LOCATION, "gimlet: %s", text);
}

int load_model(const char *plugin, struct error *problem)
{
    if (options.model && strcmp(options.model, "none") == 0)
        return 0;

    char *path = model_path(options.model, home_of(plugin).c_str());
    int status = model_load(&judge.model, path, problem);

    free(path);
    return status;
}

void load(void *, void *plugin)
{
    struct error problem;

    if (in_lto_p)
        return;
    judge.notices.say = add_note;
    if (load_model(static_cast<const char *>(plugin), &problem) < 0) {
        model_free(&judge.model);
        error("gimlet: %s", problem.message);
        inform(UNKNOWN_LOCATION, "%<-fplugin-arg-gimlet-model=none%> compiles without a model");
    } else if (options.overrides &&
               overrides_load(&judge.overrides, options.overrides, &problem) < 0) {
        error("gimlet: %s", problem.message);
    }
}

void on_unknown_pragma(cpp_reader *reader, location_t location)
{
    const cpp_token *first = cpp_peek_token(reader, 0);
    bool is_ours =
        first->type == CPP_NAME &&
        strcmp(reinterpret_cast<const char *>(NODE_NAME(first->val.node.node)), "gimlet") == 0;

    if (!is_ours && on_other_pragma)
        on_other_pragma(reader, location);
}

/*
 * The classifier reads the pragma from the file, so GCC has only to keep quiet about it. One that
 * was registered would reach the parser, and could not stand between a branch and its "else".
 */
void accept_pragma(void *, void *)
{
    if (!&parse_in || !parse_in || flag_preprocess_only)
        return;
    on_other_pragma = cpp_get_callbacks(parse_in)->def_pragma;
    cpp_get_callbacks(parse_in)->def_pragma = on_unknown_pragma;
}

/* Standard input, and a file that only a #line directive knows, are no cause for a note. */
const regions &regions_of(const char *file)
{
    static std::map<std::string, regions, std::less<>> files;
    auto found = files.find(file);
    struct error problem;
    struct stat status;

    if (found != files.end())
        return found->second;

    regions &added = files[file];

    if (stat(file, &status) == 0 && S_ISREG(status.st_mode) &&
        regions_read(&added, &judge, file, &problem) < 0)
        notice(&judge.notices, "marking no error branches: %s", problem.message);
    return added;
}

handling handling_of(const expanded_location &where)
{
    if (!where.file || where.line <= 0 || where.sysp)
        return HANDLING_ORDINARY;
    return regions_handling(&regions_of(where.file), {static_cast<uint32_t>(where.line),
                                                      static_cast<uint32_t>(where.column)});
}

} // namespace

void error_sources_register(const plugin_name_args &plugin)
{
    register_callback(plugin.base_name, PLUGIN_START_UNIT, load,
                      const_cast<char *>(plugin.full_name));
    register_callback(plugin.base_name, PLUGIN_PRAGMAS, accept_pragma, nullptr);
}

bool error_sources_in_use()
{
    return judge.model.parameters || judge.overrides.entries.count;
}

handling handling_at(location_t location)
{
    handling found = handling_of(expand_location(location));

    if (!linemap_location_from_macro_expansion_p(line_table, LOCATION_LOCUS(location)))
        return found;
    /* The branch may be in an argument of the macro, or in its body. */
    found = std::max(found, handling_of(expand_location_to_spelling_point(location)));
    for (location_t body : macro_bodies(location))
        found = std::max(found, handling_of(expand_location(body)));
    return found;
}
