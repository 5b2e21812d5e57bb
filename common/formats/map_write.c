/* The writer of program map records. map_read.c reads the same fields in the same order. */
#include "common/formats/map.h"

static void put(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_append_byte(out, (uint8_t)(value | 0x80));
    buffer_append_byte(out, (uint8_t)value);
}

static void put_place(struct buffer *out, struct place place)
{
    put(out, place.file);
    put(out, place.line);
}

static void put_hook(struct buffer *out, const struct map *map, const struct map_hook *hook)
{
    put(out, hook->kind);
    put(out, hook->flags);
    put(out, hook->relation);
    put(out, hook->width);
    put(out, hook->line);
    put(out, hook->constant);
    put(out, hook->bias);
    put(out, hook->cases.count);
    range_each(i, hook->cases) {
        put(out, map->cases.items[i].low);
        put(out, map->cases.items[i].high);
        put(out, map->cases.items[i].successor);
    }
}

static void put_block(struct buffer *out, const struct map *map, const struct map_block *block)
{
    put(out, (uint32_t)(block->counter + 1));
    put(out, block->exit);
    put(out, block->flags);
    put(out, block->fingerprint);
    put(out, block->digest);
    put_place(out, block->exit_place);
    put(out, block->lines.count);
    range_each(i, block->lines) {
        put_place(out, map->lines.items[i].place);
        put(out, map->lines.items[i].in_macro);
    }
    put(out, block->successors.count);
    range_each(i, block->successors)
        put(out, map->successors.items[i]);
    put(out, block->refs.count);
    range_each(i, block->refs) {
        const struct map_ref *ref = &map->refs.items[i];

        put(out, ref->kind);
        put(out, ref->name);
        if (map_ref_has_key(ref->kind))
            put(out, ref->key);
        if (map_ref_is_call(ref->kind)) {
            put(out, ref->line);
            put(out, ref->lines_so_far);
        }
    }
    put(out, block->hooks.count);
    range_each(i, block->hooks)
        put_hook(out, map, &map->hooks.items[i]);
}

void map_write(const struct map *map, struct buffer *body)
{
    const struct map_function *function = &map->functions.items[0];

    put(body, map->strings.strings.count);
    array_each(string, &map->strings.strings) {
        put(body, string->size);
        buffer_append(body, string->data, string->size);
    }
    put(body, function->key);
    put(body, function->symbol);
    put(body, function->name);
    put(body, function->file);
    put(body, function->first_line);
    put(body, function->last_line);
    put(body, function->flags);
    put(body, function->signature.exact);
    put(body, function->signature.coarse);
    put(body, function->counters.count);
    put(body, function->blocks.count);
    range_each(i, function->blocks)
        put_block(body, map, &map->blocks.items[i]);
}
