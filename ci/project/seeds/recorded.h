/* Seeds for a program, from what the project's tests were seen to use. */
#ifndef GIMLET_CI_PROJECT_SEEDS_RECORDED_H
#define GIMLET_CI_PROJECT_SEEDS_RECORDED_H

#include "ci/project/seeds/framing.h"
#include "common/base/table.h"
#include "fuzzer/exec/test_case.h"

/* Writes distinct seeds into a folder, up to a limit. Set `folder` and `most` in a zeroed one. */
struct seed_writer {
    const char *folder;
    uint32_t most, count;
    size_t bytes;
    struct table written;
};

int seed_write(struct seed_writer *writer, struct test_case seed, struct error *error);
void seed_writer_free(struct seed_writer *writer);

enum {
    MOST_SEEDS = 4000
};

/* Appends what the spy must watch for a harness. */
void watches_add(watch_array *watches, const struct framing *framing);

/*
 * Writes, framed for one harness, the buffers that its sinks were handed and the files that were
 * read. `samples` are the paths of further files, which come first.
 */
int seeds_write_recorded(struct seed_writer *writer, const struct framing *framing,
                         const watch_array *watches, const struct observations *seen,
                         const string_array *samples, struct error *error);

#endif
