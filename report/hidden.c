#include "report/hidden.h"

#include <stdlib.h>

#include "common/base/hash.h"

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

void hidden_absorb(struct hidden_finder *finder, const struct executor *executor, uint32_t witness,
                   struct coverage *coverage)
{
    const struct program *program = coverage->program;

    executor_cmplog(executor, &finder->log);
    array_each(call, &finder->log.numbers) {
        uint64_t address = call->values[0];
        uint32_t module = executor_locate(executor, &address);

        if (module == NONE ||
            !table_add(&finder->seen, hash_combine(hash_combine(call->hook, module), address)))
            continue;

        uint32_t function = function_at(finder, program, module, address);

        if (function != NONE)
            array_push(&coverage->hidden_edges, {call->hook, function, witness});
    }
}

void hidden_finder_free(struct hidden_finder *finder)
{
    if (finder->symbolizer)
        symbolizer_free(finder->symbolizer);
    table_free(&finder->seen);
    cmplog_free(&finder->log);
    array_free(&finder->frames);
}
