#include "report/hidden.h"

#include <stdlib.h>

#include "common/hash.h"

/* The module that was loaded nearest below the address, or NONE. */
static uint32_t module_at(const struct program *program, const struct results *results,
                          uint64_t address)
{
    uint32_t best = NONE;

    for (uint32_t i = 0; i < program->modules.count; i++)
        if (address - results->bases[i] <= UINT32_MAX &&
            (best == NONE || results->bases[i] > results->bases[best]))
            best = i;
    return best;
}

static uint32_t function_at(struct hidden_finder *finder, const struct program *program,
                            uint32_t module, uint64_t address)
{
    if (!finder->symbolizer)
        finder->symbolizer = symbolizer_create(program);
    finder->frames.count = 0;
    symbolizer_resolve(finder->symbolizer, program->modules.items[module].path, address,
                       &finder->frames);
    return finder->frames.count ? finder->frames.items[finder->frames.count - 1].own : NONE;
}

void hidden_absorb(struct hidden_finder *finder, const struct results *results, uint32_t witness,
                   struct coverage *coverage)
{
    const struct program *program = coverage->program;
    uint32_t count = word_load(&results->log.number_count);

    for (uint32_t i = 0; i < MIN(count, NUMBER_LOG_LIMIT); i++) {
        struct logged_numbers call = results->log.numbers[i];
        uint32_t module = module_at(program, results, call.values[0]);

        if (module == NONE || call.hook >= program->map.hooks.count)
            continue;

        uint64_t address = call.values[0] - results->bases[module];

        if (!table_add(&finder->seen, hash_combine(hash_combine(call.hook, module), address)))
            continue;

        uint32_t function = function_at(finder, program, module, address);

        if (function != NONE)
            array_push(&coverage->hidden_edges, {call.hook, function, witness});
    }
}

void hidden_finder_free(struct hidden_finder *finder)
{
    if (finder->symbolizer)
        symbolizer_free(finder->symbolizer);
    table_free(&finder->seen);
    array_free(&finder->frames);
}
