/* The section that holds a program map, and the graph that is made of it. */
#include "tests/fuzz/harness.h"

#include "graph/distance.h"
#include "graph/program.h"
#include "graph/reach.h"

static void walk(struct program *program)
{
    uint32_t last = program->map.blocks.count - 1;
    bool *reached = memory_zeroed(last + 1, sizeof *reached);
    index_array counters = {0};

    links_build(&program->links, &program->map);
    free(distances_to(program, (struct indexes){&last, 1}));
    reach_mark(program, 0, reached);
    reach_counters(program, (struct indexes){&last, 1}, &counters);
    array_free(&counters);
    free(reached);
}

static void fuzz(struct bytes input, struct error *error)
{
    const struct map_origin origin = {.counter_count = 1 << 20};
    struct program program = {0};

    if (map_read(&program.map, input, &origin, error) == 0 && program.map.blocks.count)
        walk(&program);
    program_free(&program);
}
