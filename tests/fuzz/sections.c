/* The sections beside the program map: the manifest, and a harness's crossings. */
#include "tests/fuzz/harness.h"

#include "common/formats/manifest.h"
#include "graph/crossings.h"

static void fuzz(struct bytes input, struct error *error)
{
    struct crossings crossings = {0};
    manifest_array manifest = {0};

    manifest_read(&manifest, input);
    manifest_free(&manifest);
    if (crossings_parse(&crossings, input, error) == 0)
        array_each(shape, &crossings.shapes)
            require((shape->next == NONE || shape->next < crossings.shapes.count) &&
                        (shape->parts == NONE || shape->parts < crossings.shapes.count),
                    "a shape refers only to shapes");
    crossings_free(&crossings);
}
