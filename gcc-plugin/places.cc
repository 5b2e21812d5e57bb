#include "gcc-plugin/places.h"

namespace
{

std::string resolve(const char *file)
{
    /* Pseudo-files such as <stdin> and <built-in> are in no folder. */
    if (!*file || *file == '<')
        return file;

    char *absolute = path_absolute(file);
    std::string path = remap_debug_filename(absolute);

    free(absolute);
    return path;
}

place place_at(struct map &map, const expanded_location &where)
{
    bool known = where.file && where.line > 0;

    return {intern_text(&map.strings, known ? source_path(where.file).c_str() : ""),
            known ? static_cast<uint32_t>(where.line) : 0};
}

void add_line(struct map &map, place place, bool in_macro)
{
    /* Blocks of generated code can be long, and repeats are nearly always close together. */
    const uint32_t lookback = 32;
    range &lines = map.blocks.items[map.blocks.count - 1].lines;

    if (!place.line)
        return;
    for (uint32_t back = 1; back <= MIN(lines.count, lookback); back++) {
        const map_line &line = map.lines.items[map.lines.count - back];

        if (line.place.line == place.line && line.place.file == place.file &&
            line.in_macro == in_macro)
            return;
    }
    array_push(&map.lines, {place, in_macro});
    lines.count++;
}

} // namespace

const std::string &source_path(const char *file)
{
    static std::map<std::string, std::string, std::less<>> paths;
    auto found = paths.find(file);

    return (found != paths.end() ? found : paths.emplace(file, resolve(file)).first)->second;
}

place place_of(struct map &map, location_t location)
{
    return place_at(map, expand_location(location));
}

std::vector<location_t> macro_bodies(location_t location)
{
    std::vector<location_t> bodies;

    location = LOCATION_LOCUS(location);
    while (linemap_location_from_macro_expansion_p(line_table, location)) {
        location_t body =
            linemap_resolve_location(line_table, location, LRK_MACRO_DEFINITION_LOCATION, nullptr);

        if (body > BUILTINS_LOCATION && !in_system_header_at(body))
            bodies.push_back(body);

        const line_map_macro *macro = linemap_check_macro(linemap_lookup(line_table, location));

#if BUILDING_GCC_MAJOR >= 14
        location = LOCATION_LOCUS(macro->get_expansion_point_location());
#else
        location = LOCATION_LOCUS(MACRO_MAP_EXPANSION_POINT_LOCATION(macro));
#endif
    }
    return bodies;
}

void add_lines(struct map &map, location_t location)
{
    location = LOCATION_LOCUS(location);
    if (location <= BUILTINS_LOCATION)
        return;
    add_line(map, place_of(map, location), false);
    for (location_t body : macro_bodies(location))
        add_line(map, place_of(map, body), true);
}
