/* An Intel PT trace of ./traced, a program that is not position-independent. */
#include "tests/fuzz/harness.h"

#include "tracer/pt/full_decoder.h"
#include "tracer/pt/walk.h"

static struct image image;

/* The linker's default puts the start of the file at this address. */
static void load_image(struct error *error)
{
    const struct extent whole_file = {0x400000, 1 << 20};
    char *path = path_absolute("traced");

    require(image_add(&image, path, 0, error) == 0, "./traced is a program");
    image.modules.items[0].presence = IN_TEMPLATE;
    array_push(&image.code, {whole_file, 0, path});
}

static void fuzz(struct bytes input, struct error *error)
{
    if (!image.modules.count)
        load_image(error);

    struct code_reader reader = {.image = &image};
    struct flow_graph graph = {.reader = &reader};
    struct full_decoder full = {.reader = &reader};
    uint8_t *slots = memory_zeroed(image.slot_count, 1);

    walk_trace(&graph, input, slots);
    full_decode(&full, input, slots);
    free(slots);
    full_decoder_clear(&full);
    flow_graph_clear(&graph);
    code_reader_clear(&reader);
}
