#include "tracer/pt/pt_coverage.h"

#include "common/base/hash.h"

int pt_coverage_init(struct pt_coverage *coverage, const struct image *image,
                     struct tracee *template, struct error *error)
{
    *coverage = (struct pt_coverage){
        .reader = {.image = image, .template = template},
        .graph.reader = &coverage->reader,
        .full.reader = &coverage->reader,
    };
    if (capture_init(&coverage->capture, error) < 0)
        return -1;
    return pt_can_decode() ? 0
                           : error_set(error, "this Gimlet was built without libipt (libipt-dev)");
}

static void forget_code(struct pt_coverage *coverage)
{
    full_decoder_clear(&coverage->full);
    flow_graph_clear(&coverage->graph);
    code_reader_clear(&coverage->reader);
}

void pt_coverage_free(struct pt_coverage *coverage)
{
    forget_code(coverage);
    capture_free(&coverage->capture);
}

/* What the decoders have cached holds only while runs load the same libraries at the same places.
 */
static void check_code(struct pt_coverage *coverage)
{
    const struct image *image = coverage->reader.image;
    uint64_t digest = 0;

    for (uint32_t i = image->template_mappings; i < image->code.count; i++)
        digest = hash_combine(hash_combine(digest, image->code.items[i].extent.address),
                              hash_text(image->code.items[i].path));
    if (digest != coverage->code_digest)
        forget_code(coverage);
    coverage->code_digest = digest;
}

static bool is_whole(const struct pt_coverage *coverage, struct decoding decoding)
{
    return decoding.state == TRACE_WHOLE && !coverage->capture.is_cut;
}

bool pt_coverage_read_fully(struct pt_coverage *coverage, uint8_t *slots)
{
    check_code(coverage);
    return is_whole(coverage,
                    full_decode(&coverage->full, buffer_bytes(&coverage->capture.trace), slots));
}

bool pt_coverage_read(struct pt_coverage *coverage, uint8_t *slots)
{
    check_code(coverage);

    struct decoding decoding =
        walk_trace(&coverage->graph, buffer_bytes(&coverage->capture.trace), slots);

    return decoding.state == TRACE_BROKEN ? pt_coverage_read_fully(coverage, slots)
                                          : is_whole(coverage, decoding);
}
