#include "fuzzer/triage/symbolizer.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "graph/cxx_names.h"
#include "graph/sites.h"

enum {
    OBJECT_LIMIT = 512
};

struct object {
    const char *path;
    uint32_t module_index; /* or NONE */
    Dwfl *session;
    Dwfl_Module *debug;
    site_array sites; /* for a module that has no line table */
    bool sites_read;
};

struct symbolizer {
    const struct program *program;
    struct interned strings;
    ARRAY(struct object) objects;
    struct table object_by_name;
    struct table function_by_symbol;
    uint32_t functions_indexed;
    struct table answer_by_place;
    ARRAY(struct range) answers;
    frame_array frames;
};

struct symbolizer *symbolizer_create(const struct program *program)
{
    struct symbolizer *symbolizer = memory_zeroed(1, sizeof *symbolizer);

    symbolizer->program = program;
    return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    array_each(object, &symbolizer->objects) {
        dwfl_end(object->session);
        array_free(&object->sites);
    }
    intern_free(&symbolizer->strings);
    array_free(&symbolizer->objects);
    table_free(&symbolizer->object_by_name);
    table_free(&symbolizer->function_by_symbol);
    table_free(&symbolizer->answer_by_place);
    array_free(&symbolizer->answers);
    array_free(&symbolizer->frames);
    free(symbolizer);
}

static const char *keep(struct symbolizer *symbolizer, const char *text)
{
    uint32_t index = intern_text(&symbolizer->strings, text ? text : "");

    return (const char *)symbolizer->strings.strings.items[index].data;
}

static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **path)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    (void)path;
    return -1;
}

static void open_debug_information(struct object *object)
{
    /* Unpacking libc's debug package would take longer than all the rest. Neither search uses the
       network. */
    static const Dwfl_Callbacks own = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    static const Dwfl_Callbacks foreign = {.find_debuginfo = find_no_debug_file};
    struct stat status;

    if (stat(object->path, &status) < 0 || !S_ISREG(status.st_mode))
        return;
    object->session = dwfl_begin(object->module_index != NONE ? &own : &foreign);
    if (!object->session)
        return;
    object->debug = dwfl_report_elf(object->session, object->path, object->path, -1, 0, true);
    dwfl_report_end(object->session, NULL, NULL);
}

static uint32_t find_object(struct symbolizer *symbolizer, const char *name)
{
    const struct program *program = symbolizer->program;
    uint32_t index = table_get(&symbolizer->object_by_name, hash_text(name));

    if (index != NONE || symbolizer->objects.count == OBJECT_LIMIT)
        return index;

    char *path = *name ? path_absolute(name) : string_copy("");
    struct object object = {.path = keep(symbolizer, path), .module_index = NONE};

    free(path);
    for (uint32_t i = 0; i < program->modules.count; i++)
        if (strcmp(program->modules.items[i].path, object.path) == 0)
            object.module_index = i;
    open_debug_information(&object);
    table_put(&symbolizer->object_by_name, hash_text(name), symbolizer->objects.count);
    array_push(&symbolizer->objects, object);
    return symbolizer->objects.count - 1;
}

/* GCC names its clones "parse.part.0" and "parse.cold". */
static uint64_t symbol_key(const char *symbol)
{
    return hash_bytes(symbol, strcspn(symbol, "."));
}

static uint32_t function_named(struct symbolizer *symbolizer, const char *symbol)
{
    const struct map *map = &symbolizer->program->map;

    for (; symbolizer->functions_indexed < map->functions.count; symbolizer->functions_indexed++) {
        const struct map_function *function = &map->functions.items[symbolizer->functions_indexed];

        table_put(&symbolizer->function_by_symbol, symbol_key(map_text(map, function->symbol)),
                  symbolizer->functions_indexed);
    }
    return table_get(&symbolizer->function_by_symbol, symbol_key(symbol));
}

static bool holds(const struct map *map, const struct map_function *function,
                  const struct frame *frame)
{
    return frame->line >= function->first_line && frame->line <= function->last_line &&
           strcmp(path_base(map_text(map, function->file)), path_base(frame->file)) == 0;
}

/* Debug information may name a C++ function without its scope, and spell its arguments its own way.
 */
static bool is_called(const char *full_name, const char *name)
{
    size_t length = strcspn(name, "<");

    for (const char *at = full_name; length && (at = memmem(at, strlen(at), name, length)); at++)
        if ((at == full_name || at[-1] == ':') && (!at[length] || at[length] == '<'))
            return true;
    return false;
}

/* A line may lie in a function and in its lambdas. The name decides, or else the innermost. */
static uint64_t fitness(const struct map *map, uint32_t index, const struct frame *frame)
{
    const struct map_function *function = &map->functions.items[index];

    return (uint64_t)is_called(map_text(map, function->name), frame->function) << 32 |
           function->first_line;
}

/* The name alone fails for static functions that share one, and for C++ without linkage names. */
static uint32_t function_of(struct symbolizer *symbolizer, const struct frame *frame)
{
    const struct map *map = &symbolizer->program->map;
    uint32_t named = function_named(symbolizer, frame->function), best = NONE;

    if (!frame->line || (named != NONE && holds(map, &map->functions.items[named], frame)))
        return named;
    for (uint32_t i = 0; i < map->functions.count; i++)
        if (holds(map, &map->functions.items[i], frame) &&
            (best == NONE || fitness(map, i, frame) > fitness(map, best, frame)))
            best = i;
    return best != NONE ? best : named;
}

static void add_frame(struct symbolizer *symbolizer, struct frame frame, uint32_t function)
{
    const struct map *map = &symbolizer->program->map;

    frame.own = NONE;
    if (function != NONE) {
        const struct map_function *record = &map->functions.items[function];

        frame.function = map_text(map, record->name);
        if (strcmp(path_base(map_text(map, record->file)), path_base(frame.file)) == 0)
            frame.file = map_text(map, record->file);
        if (!(record->flags & FUNCTION_SYSTEM))
            frame.own = function;
    } else if (text_starts_with(frame.function, "_Z")) {
        char *name = cxx_name_of_symbol(frame.function);

        frame.function = keep(symbolizer, name);
        free(name);
    }
    array_push(&symbolizer->frames, frame);
}

static void add_named_frame(struct symbolizer *symbolizer, struct frame frame, const char *name)
{
    frame.function = keep(symbolizer, name);
    add_frame(symbolizer, frame, frame.in_program ? function_of(symbolizer, &frame) : NONE);
}

static const char *name_of(Dwarf_Die *scope)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute));

    return name ? name : dwarf_diename(scope);
}

static void move_to_caller(struct symbolizer *symbolizer, Dwarf_Die *unit, Dwarf_Die *inlined,
                           struct frame *frame)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0, line = 0;
    Dwarf_Files *files = NULL;

    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file);
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
    dwarf_getsrcfiles(unit, &files, NULL);
    frame->file = keep(symbolizer, dwarf_filesrc(files, file, NULL, NULL));
    frame->line = (uint32_t)line;
}

/* Adds all but the outermost function, and leaves `frame` at that one's line. */
static void add_inlined_frames(struct symbolizer *symbolizer, Dwfl_Module *debug,
                               struct frame *frame)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_addrdie(debug, frame->address, &bias);
    Dwarf_Die *lexical = NULL, *scopes = NULL;
    /* The first lookup follows an inlined function to where it is defined; the second, its callers.
     */
    int count = unit && dwarf_getscopes(unit, frame->address - bias, &lexical) > 0
                    ? dwarf_getscopes_die(lexical, &scopes)
                    : 0;

    for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        add_named_frame(symbolizer, *frame, name_of(&scopes[i]));
        move_to_caller(symbolizer, unit, &scopes[i], frame);
    }
    free(lexical);
    free(scopes);
}

/* In a stripped module, the nearest counter before an address tells which function it is in. */
static uint32_t function_by_counter(struct symbolizer *symbolizer, struct object *object,
                                    uint64_t address)
{
    const struct program *program = symbolizer->program;
    const uint64_t nearby = 512;
    uint32_t function = NONE;
    struct error ignored;

    if (!object->sites_read)
        sites_find(program, &program->modules.items[object->module_index], &object->sites,
                   &ignored);
    object->sites_read = true;
    array_each(site, &object->sites)
        if (!site->is_hook && address - site->address < nearby)
            function = program->map.blocks.items[program_block_of(program, site->index)].function;
    return function;
}

static void look_up(struct symbolizer *symbolizer, struct object *object, uint64_t address)
{
    struct frame frame = {"", "", object->path, 0, address, NONE, object->module_index != NONE};
    Dwfl_Line *place = object->debug ? dwfl_module_getsrc(object->debug, address) : NULL;
    const char *symbol = object->debug ? dwfl_module_addrname(object->debug, address) : NULL;
    int line = 0;

    if (place) {
        frame.file = keep(symbolizer, dwfl_lineinfo(place, NULL, &line, NULL, NULL, NULL));
        frame.line = (uint32_t)line;
        add_inlined_frames(symbolizer, object->debug, &frame);
    }
    if (!symbol && frame.in_program)
        add_frame(symbolizer, frame, function_by_counter(symbolizer, object, address));
    else
        add_named_frame(symbolizer, frame, symbol);
}

void symbolizer_resolve(struct symbolizer *symbolizer, const char *object, uint64_t address,
                        frame_array *frames)
{
    uint32_t index = find_object(symbolizer, object);

    if (index == NONE)
        return;

    uint64_t place = hash_combine(hash_combine(0, index), address);
    uint32_t answer = table_get(&symbolizer->answer_by_place, place);

    if (answer == NONE) {
        uint32_t first = symbolizer->frames.count;

        look_up(symbolizer, &symbolizer->objects.items[index], address);
        table_put(&symbolizer->answer_by_place, place, answer = symbolizer->answers.count);
        array_push(&symbolizer->answers, {first, symbolizer->frames.count - first});
    }
    range_each(i, symbolizer->answers.items[answer])
        array_push(frames, symbolizer->frames.items[i]);
}

void frame_describe(const struct frame *frame, struct buffer *out)
{
    char *name = cxx_name_shorten(*frame->function ? frame->function : "??");

    buffer_append_text(out, name);
    free(name);
    if (frame->line)
        buffer_printf(out, " %s:%" PRIu32, frame->file, frame->line);
    else
        buffer_printf(out, " (%s+0x%" PRIx64 ")", frame->object, frame->address);
}
