#include "miner/study.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

void study_init(struct study *study)
{
    *study = (struct study){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void study_free(struct study *study)
{
    array_each(studied, &study->blocks) {
        summary_free(&(*studied)->summary);
        array_free(&(*studied)->formulas);
        free(*studied);
    }
    array_free(&study->blocks);
    table_free(&study->by_key);
}

static uint64_t function_of(const struct invariants *set, uint32_t block)
{
    const struct mined_function *function =
        &set->functions.items[set->blocks.items[block].function];
    uint64_t key = hash_combine(function->shape, hash_text(invariants_text(set, function->symbol)));

    return hash_combine(key, hash_text(invariants_text(set, function->file)));
}

static struct studied_block *create(const struct probes *probes, uint32_t block)
{
    struct studied_block *studied = memory_zeroed(1, sizeof *studied);
    struct range values = probes->observed.blocks.items[block].values;
    uint8_t types[BLOCK_VALUE_LIMIT];

    *studied = (struct studied_block){probes, block, function_of(&probes->observed, block),
                                      .lock = PTHREAD_MUTEX_INITIALIZER};
    range_each(i, values)
        types[i - values.first] = probes->observed.values.items[i].type;
    summary_init(&studied->summary, types, values.count);
    return studied;
}

static struct studied_block *look_up(struct study *study, const struct probes *probes,
                                     uint32_t block, bool adds)
{
    uint64_t key = hash_combine(function_of(&probes->observed, block),
                                probes->observed.blocks.items[block].ordinal);

    pthread_mutex_lock(&study->lock);

    uint32_t index = table_get(&study->by_key, key);

    if (index == NONE && adds) {
        table_put(&study->by_key, key, index = study->blocks.count);
        array_push(&study->blocks, create(probes, block));
    }

    struct studied_block *studied = index == NONE ? NULL : study->blocks.items[index];

    pthread_mutex_unlock(&study->lock);
    return studied;
}

struct studied_block *study_add(struct study *study, const struct probes *probes, uint32_t block)
{
    return look_up(study, probes, block, true);
}

struct studied_block *study_find(struct study *study, const struct probes *probes, uint32_t block)
{
    return look_up(study, probes, block, false);
}

/* A block with formulas, and the names that place it. */
struct exported {
    const struct studied_block *studied;
    const char *file, *symbol;
    uint64_t shape;
};

static int compare_functions(const struct exported *left, const struct exported *right)
{
    int order = strcmp(left->file, right->file);

    order = order ? order : strcmp(left->symbol, right->symbol);
    return order ? order : ORDER(left->shape, right->shape);
}

static int compare_blocks(const void *left_block, const void *right_block)
{
    const struct exported *left = left_block, *right = right_block;
    int order = compare_functions(left, right);

    return order ? order
                 : ORDER(studied_description(left->studied)->ordinal,
                         studied_description(right->studied)->ordinal);
}

/* Adds the values that some formula needs, and fills in their new positions. */
static void export_values(const struct studied_block *studied, struct invariants *set,
                          uint8_t positions[BLOCK_VALUE_LIMIT])
{
    const struct invariants *observed = &studied->probes->observed;
    struct range values = studied_description(studied)->values;
    uint32_t needed = 0;
    uint8_t count = 0;

    array_each(formula, &studied->formulas)
        for (uint32_t i = 0; i < formula->operand_count; i++)
            needed |= 1U << formula->operands[i];
    for (uint32_t i = 0; i < values.count; i++) {
        const struct mined_value *value = &observed->values.items[values.first + i];

        if (!(needed >> i & 1))
            continue;
        positions[i] = count++;
        invariants_add_value(set, invariants_text(observed, value->name), value->type);
    }
}

static void export_block(const struct studied_block *studied, struct invariants *set)
{
    uint8_t positions[BLOCK_VALUE_LIMIT] = {0};

    invariants_add_block(set, studied_description(studied)->ordinal, studied->inputs);
    export_values(studied, set, positions);
    for (uint32_t i = 0; i < studied->formulas.count; i++) {
        struct formula formula = studied->formulas.items[i];
        uint8_t last = 0;

        for (uint32_t j = 0; j < formula.operand_count; j++) {
            last = formula.operands[j] > last ? formula.operands[j] : last;
            formula.operands[j] = positions[formula.operands[j]];
        }
        invariants_add(set, studied_facts(studied)[last].line, studied->reused >> i & 1, formula);
    }
}

void study_export(const struct study *study, struct invariants *set)
{
    ARRAY(struct exported) blocks = {0};

    array_each(studied, &study->blocks) {
        const struct invariants *observed = &(*studied)->probes->observed;
        const struct mined_function *function =
            &observed->functions.items[studied_description(*studied)->function];

        if ((*studied)->formulas.count)
            array_push(&blocks, {*studied, invariants_text(observed, function->file),
                                 invariants_text(observed, function->symbol), function->shape});
    }
    array_sort(&blocks, compare_blocks);
    array_each(block, &blocks) {
        if (block == blocks.items || compare_functions(block - 1, block) != 0)
            invariants_add_function(set, block->symbol, block->file, block->shape);
        export_block(block->studied, set);
    }
    array_free(&blocks);
}
