#include "gcc-plugin/manifest.h"

#include "gcc-plugin/digest.h"
#include "gcc-plugin/names.h"
#include "gcc-plugin/places.h"
#include "gcc-plugin/x86.h"

extern "C" {
#include "common/formats/manifest.h"
}

namespace
{

/* A file that a #line directive names was not read, so only those that were entered count. */
void add_sources(buffer &section)
{
    std::set<std::string> seen;

    for (unsigned i = 0; i < LINEMAPS_ORDINARY_USED(line_table); i++) {
        const line_map_ordinary *map = LINEMAPS_ORDINARY_MAP_AT(line_table, static_cast<int>(i));

        if (map->reason != LC_ENTER || map->sysp || !map->to_file ||
            !seen.insert(map->to_file).second)
            continue;
        if (uint64_t hash = source_hash(map->to_file))
            manifest_write(&section, MANIFEST_SOURCE, hash, source_path(map->to_file).c_str());
    }
}

void add_variables(buffer &section)
{
    varpool_node *node;

    FOR_EACH_DEFINED_VARIABLE(node)
    {
        if (!DECL_ARTIFICIAL(node->decl) && !DECL_EXTERNAL(node->decl) &&
            !DECL_IN_SYSTEM_HEADER(node->decl))
            manifest_write(&section, MANIFEST_VARIABLE, digest_variable(node->decl),
                           plain_name(node->decl));
    }
}

void emit(void *, void *)
{
    buffer section = {};

    if (in_lto_p || seen_error())
        return;
    add_sources(section);
    add_variables(section);
    x86_emit_notes(MANIFEST_SECTION, section);
    buffer_free(&section);
}

} // namespace

void manifest_register(const plugin_name_args &plugin)
{
    /* By now the unit is parsed, and no variable has been optimised away or streamed for LTO. */
    register_callback(plugin.base_name, PLUGIN_ALL_IPA_PASSES_START, emit, nullptr);
}
