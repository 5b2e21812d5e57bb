/* The reader of program map records. It checks every index, so that users of a map need not. */
#include "common/formats/map.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    struct map *map;
    struct bytes rest;
    bool damaged;        /* once set, every read yields 0 */
    index_array strings; /* from the record's numbering to the map's */
    bool has_digests;
    struct map_function function;
};

static uint64_t get(struct reader *reader)
{
    uint64_t value = 0;

    for (int shift = 0; !reader->damaged && reader->rest.size && shift < 64; shift += 7) {
        uint8_t byte = *reader->rest.data++;

        reader->rest.size--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->damaged = true;
    return 0;
}

static uint32_t get_below(struct reader *reader, uint64_t limit)
{
    uint64_t value = get(reader);

    reader->damaged |= value >= limit || value > UINT32_MAX;
    return reader->damaged ? 0 : (uint32_t)value;
}

static uint32_t get_word(struct reader *reader)
{
    return get_below(reader, UINT64_MAX);
}

/* Each item takes at least a byte, which bounds the work that a false count can cause. */
static struct range get_range(struct reader *reader, uint32_t first)
{
    return (struct range){first, get_below(reader, reader->rest.size)};
}

static uint32_t get_string(struct reader *reader)
{
    uint32_t local = get_below(reader, reader->strings.count);

    return reader->damaged ? 0 : reader->strings.items[local];
}

static struct place get_place(struct reader *reader)
{
    uint32_t file = get_string(reader);

    return (struct place){file, get_word(reader)};
}

static void read_strings(struct reader *reader)
{
    reader->strings.count = 0;
    for (uint32_t left = get_range(reader, 0).count; left && !reader->damaged; left--) {
        uint32_t size = get_word(reader);

        reader->damaged |= size > reader->rest.size;
        if (reader->damaged)
            return;
        array_push(&reader->strings, intern_bytes(&reader->map->strings, reader->rest.data, size));
        reader->rest.data += size;
        reader->rest.size -= size;
    }
}

static void read_hook(struct reader *reader, const struct map_block *block)
{
    struct map *map = reader->map;
    struct map_hook hook = {.block = map->blocks.count};

    hook.kind = (uint8_t)get_below(reader, HOOK_KINDS);
    hook.flags = (uint8_t)get_below(reader, 256);
    hook.relation = (uint8_t)get_below(reader, RELATION_KINDS);
    hook.width = (uint8_t)get_below(reader, 9);
    hook.line = get_word(reader);
    hook.constant = get(reader);
    hook.bias = get(reader);
    hook.cases = get_range(reader, map->cases.count);
    range_each(i, hook.cases) {
        struct map_case item;

        item.low = get(reader);
        item.high = get(reader);
        item.successor = get_below(reader, block->successors.count);
        array_push(&map->cases, item);
    }
    reader->damaged |= __builtin_popcount(hook.width) != 1;
    array_push(&map->hooks, hook);
}

static void read_lines_and_refs(struct reader *reader, struct map_block *block)
{
    struct map *map = reader->map;
    struct range siblings = reader->function.blocks;

    block->lines = get_range(reader, map->lines.count);
    range_each(i, block->lines) {
        struct place place = get_place(reader);

        array_push(&map->lines, {place, get_below(reader, 2) != 0});
    }
    block->successors = get_range(reader, map->successors.count);
    range_each(i, block->successors)
        array_push(&map->successors, siblings.first + get_below(reader, siblings.count));
    block->refs = get_range(reader, map->refs.count);
    range_each(i, block->refs) {
        struct map_ref ref = {.kind = (uint8_t)get_below(reader, REF_KINDS)};

        ref.name = get_string(reader);
        ref.key = map_ref_has_key(ref.kind) ? get(reader) : 0;
        if (map_ref_is_call(ref.kind)) {
            ref.line = get_below(reader, UINT32_MAX);
            ref.lines_so_far = get_below(reader, block->lines.count + 1);
        }
        array_push(&map->refs, ref);
    }
}

static void read_block(struct reader *reader)
{
    struct map *map = reader->map;
    struct range counters = reader->function.counters;
    struct map_block block = {.function = map->functions.count};
    uint32_t counter = get_below(reader, (uint64_t)counters.count + 1);

    block.counter = counter ? counters.first + counter - 1 : NONE;
    block.exit = (uint8_t)get_below(reader, EXIT_KINDS);
    block.flags = (uint8_t)get_below(reader, 256);
    block.fingerprint = get_word(reader);
    block.digest = reader->has_digests ? get_word(reader) : 0;
    block.exit_place = get_place(reader);
    read_lines_and_refs(reader, &block);
    block.hooks = get_range(reader, map->hooks.count);
    for (uint32_t i = 0; i < block.hooks.count && !reader->damaged; i++)
        read_hook(reader, &block);
    reader->damaged |= block.exit == EXIT_CONDITION && block.successors.count != 2;
    reader->damaged |= block.exit == EXIT_SWITCH && block.successors.count == 0;
    array_push(&map->blocks, block);
}

static void read_function(struct reader *reader, uint64_t counter_offset,
                          const struct map_origin *origin)
{
    struct map *map = reader->map;
    struct map_function *function = &reader->function;

    read_strings(reader);
    function->key = get(reader);
    function->symbol = get_string(reader);
    function->name = get_string(reader);
    function->file = get_string(reader);
    function->first_line = get_word(reader);
    function->last_line = get_word(reader);
    function->flags = get_word(reader);
    function->signature.exact = get_word(reader);
    function->signature.coarse = get_word(reader);
    reader->damaged |= counter_offset > origin->counter_count;
    function->counters.first = origin->first_counter + (uint32_t)counter_offset;
    function->counters.count = get_below(reader, origin->counter_count - counter_offset + 1);
    function->blocks = get_range(reader, map->blocks.count);
    function->hooks.first = map->hooks.count;
    for (uint32_t i = 0; i < function->blocks.count && !reader->damaged; i++)
        read_block(reader);
    function->hooks.count = map->hooks.count - function->hooks.first;
    reader->damaged |= !function->blocks.count || reader->rest.size;
    array_push(&map->functions, *function);
}

/* Returns the size of the record at `offset`, or 0 if it is damaged. */
static size_t read_record(struct reader *reader, struct bytes section, size_t offset,
                          const struct map_origin *origin)
{
    const uint8_t *header = section.data + offset;
    uint64_t address = origin->map_address + offset;
    uint32_t size;
    int32_t to_counters;

    if (section.size - offset < MAP_HEADER_SIZE || header[0] != MAP_MAGIC)
        return 0;
    memcpy(&size, header + 2, sizeof size);
    memcpy(&to_counters, header + MAP_COUNTER_FIELD, sizeof to_counters);
    if (size > section.size - offset - MAP_HEADER_SIZE)
        return 0;

    uint64_t counters = address + MAP_COUNTER_FIELD + (uint64_t)(int64_t)to_counters;

    reader->rest = (struct bytes){header + MAP_HEADER_SIZE, size};
    reader->has_digests = header[1] >= 2;
    reader->map->lacks_digests |= !reader->has_digests;
    reader->function = (struct map_function){.module = origin->module, .record = address};
    read_function(reader, counters - origin->counter_address, origin);
    return reader->damaged ? 0 : MAP_HEADER_SIZE + (size_t)size;
}

int map_read(struct map *map, struct bytes section, const struct map_origin *origin,
             struct error *error)
{
    struct reader reader = {.map = map};
    int status = 0;

    for (size_t offset = 0, size; status == 0 && offset < section.size; offset += size) {
        const uint8_t *header = section.data + offset;

        size = 1;
        if (header[0] == 0) /* the linker's padding */
            continue;
        if (header[0] == MAP_MAGIC && offset + 1 < section.size && header[1] > MAP_VERSION)
            status =
                error_set(error, "its program map has format %d, and this Gimlet reads up to %d",
                          header[1], MAP_VERSION);
        else if ((size = read_record(&reader, section, offset, origin)) == 0)
            status = error_set(error, "its program map is damaged at byte %zu", offset);
    }
    array_free(&reader.strings);
    return status;
}
