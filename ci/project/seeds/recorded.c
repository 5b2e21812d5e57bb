#include "ci/project/seeds/recorded.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"

enum {
    MOST_BYTES = 32 << 20, /* of one program's seeds */
    /* The commit's own tests run first, so that all of theirs are among these. */
    ALWAYS_TAKEN = 1000,
    /* A test that has handed so many buffers to a function uses it as its way into the library. */
    WAY_IN_BUFFERS = 8,
};

struct piece {
    struct bytes buffer, rest;
};

typedef ARRAY(struct piece) piece_array;

int seed_write(struct seed_writer *writer, struct test_case seed, struct error *error)
{
    char name[HASH_NAME_SIZE];

    case_name(seed, name);
    if (writer->count >= writer->most || writer->bytes > MOST_BYTES ||
        !table_add(&writer->written, hash_text(name)))
        return 0;

    char *path = path_join(writer->folder, name);
    int status = !writer->count && folder_create(writer->folder, error) < 0
                     ? -1
                     : case_write(path, NULL, seed, error);

    writer->count++;
    writer->bytes += seed.input.size;
    free(path);
    return status;
}

void seed_writer_free(struct seed_writer *writer)
{
    table_free(&writer->written);
}

/* A function has one breakpoint, so the first harness to name its buffer decides. */
static void add_watch(watch_array *watches, const struct spy_watch *watch)
{
    array_each(known, watches) {
        if (strcmp(known->function, watch->function) != 0)
            continue;
        *known = known->extent == EXTENT_NONE ? *watch : *known;
        return;
    }
    if (watches->count < SPY_WATCH_LIMIT)
        array_push(watches, *watch);
}

void watches_add(watch_array *watches, const struct framing *framing)
{
    array_each(sink, &framing->sinks)
        add_watch(watches, &sink->watch);
    array_each(callee, &framing->callees) {
        struct spy_watch presence = {.extent = EXTENT_NONE};

        strncpy(presence.function, *callee, sizeof presence.function - 1);
        add_watch(watches, &presence);
    }
}

/* Whether a file that a test opened can be its input, and is not the system's or the build's. */
static bool is_test_input(const char *path)
{
    return !path_fits(path, "/proc/* /sys/* /dev/* /etc/* /usr/lib/* /usr/share/* /usr/include/* "
                            "/lib/* *.gcda *.so *.mo");
}

static const struct sink *sink_of(const struct framing *framing, const watch_array *watches,
                                  const struct spy_record *record)
{
    if (record->kind == SPY_BUFFER && record->watch < watches->count)
        array_each(sink, &framing->sinks)
            if (strcmp(sink->watch.function, watches->items[record->watch].function) == 0)
                return sink;
    return NULL;
}

/*
 * For each process, the outermost sink that is its way in. Those within get parts of the same
 * buffers, or garbage where a register only happened to hold the length.
 */
static void find_ways_in(const struct framing *framing, const watch_array *watches,
                         const struct observations *seen, struct table *ways)
{
    struct table counts = {0};

    array_each(observation, &seen->all) {
        const struct spy_record *record = &observation->record;
        const struct sink *sink = sink_of(framing, watches, record);

        if (!sink || !framing_leads_to(framing, sink))
            continue;

        uint32_t index = (uint32_t)(sink - framing->sinks.items);
        uint64_t key = hash_combine(record->process, index);
        uint32_t count = table_get(&counts, key) == NONE ? 1 : table_get(&counts, key) + 1;

        table_put(&counts, key, count);
        if (count >= WAY_IN_BUFFERS && index < table_get(ways, record->process))
            table_put(ways, record->process, index);
    }
    table_free(&counts);
}

/* What a process hands to a later sink belongs with what it last handed to a leading one. */
static void collect(const struct framing *framing, const watch_array *watches,
                    const struct observations *seen, piece_array *pieces)
{
    struct table distinct = {0}, latest = {0}, ways = {0};

    find_ways_in(framing, watches, seen, &ways);
    array_each(observation, &seen->all) {
        const struct spy_record *record = &observation->record;
        const struct sink *sink = sink_of(framing, watches, record);
        struct bytes content = observation_content(observation);
        uint32_t partner = table_get(&latest, record->process);

        if (sink && !framing_leads_to(framing, sink)) {
            if (partner < pieces->count && !pieces->items[partner].rest.size)
                pieces->items[partner].rest = content;
        } else if (((sink && sink - framing->sinks.items <= table_get(&ways, record->process)) ||
                    record->kind == SPY_INPUT ||
                    (record->kind == SPY_READ &&
                     is_test_input((const char *)observation->body.data))) &&
                   table_add(&distinct, hash_bytes(content.data, content.size))) {
            table_put(&latest, record->process, pieces->count);
            array_push(pieces, {.buffer = content});
        }
    }
    table_free(&ways);
    table_free(&latest);
    table_free(&distinct);
}

/* The first pieces, and then the others evenly, as far as there is room. */
static int write_pieces(struct seed_writer *writer, const struct input_frame *frame,
                        const piece_array *pieces, struct error *error)
{
    uint32_t room = writer->most - writer->count;
    uint32_t stride = room > ALWAYS_TAKEN && pieces->count > room
                          ? (pieces->count - ALWAYS_TAKEN - 1) / (room - ALWAYS_TAKEN) + 1
                          : 1;
    struct buffer input = {0};
    int status = 0;

    for (uint32_t i = 0; status == 0 && i < pieces->count; i += i < ALWAYS_TAKEN ? 1 : stride) {
        frame_wrap(frame, pieces->items[i].buffer, pieces->items[i].rest, &input);
        status = seed_write(writer, (struct test_case){.input = buffer_bytes(&input)}, error);
    }
    buffer_free(&input);
    return status;
}

int seeds_write_recorded(struct seed_writer *writer, const struct framing *framing,
                         const watch_array *watches, const struct observations *seen,
                         const string_array *samples, struct error *error)
{
    struct buffer *contents = memory_zeroed(samples->count + 1, sizeof *contents);
    piece_array pieces = {0};
    int status = 0;

    for (uint32_t i = 0; i < samples->count; i++)
        if (file_read(samples->items[i], SPY_WHOLE_LIMIT, &contents[i], &(struct error){0}) == 0)
            array_push(&pieces, {.buffer = buffer_bytes(&contents[i])});
    collect(framing, watches, seen, &pieces);
    if (!framing->frames.count)
        status = write_pieces(writer, &(struct input_frame){.length_at = NONE}, &pieces, error);
    for (uint32_t i = 0; status == 0 && i < framing->frames.count; i++)
        status = write_pieces(writer, &framing->frames.items[i], &pieces, error);
    for (uint32_t i = 0; i < samples->count; i++)
        buffer_free(&contents[i]);
    free(contents);
    array_free(&pieces);
    return status;
}
