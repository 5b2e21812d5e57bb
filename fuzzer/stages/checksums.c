/*
 * Mutants whose checksums are right. Each is run with the sums' comparisons logged, and the value
 * that the program computed is written over the one that it read, until all agree. Nothing in the
 * program is forced, so a saved input works as it is.
 *
 * A comparison is suspect if it has only ever agreed in a run, on a large value that stands in the
 * input. It is a checksum if mutants make it compute many values, which a magic number cannot.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzzer/stages/digits.h"
#include "fuzzer/stages/stage.h"
#include "runtime/mutate/length_fields.h"
#include "runtime/mutate/mutate.h"

struct sum {
    uint32_t hook;
    uint32_t trials, values; /* mutants while it was suspect, and how many values they gave it */
    bool is_in_entry;
};

/* A comparison's operands, as bytes. A number has its lowest first. */
struct operands {
    uint32_t hook, size;
    bool is_number;
    uint8_t sides[2][EDIT_SIZE];
};

struct checksums {
    struct executor *executor; /* logs only the sums */
    struct cmplog log;
    ARRAY(struct sum) sums;
    struct table by_hook;
    struct table values; /* of hooks with what they computed */
    struct table disagreeing;
    struct buffer mutant;
    struct share share;
};

static bool is_confirmed(const struct sum *sum)
{
    return sum->values >= CHECKSUM_VALUES;
}

/* NULL unless the hook is a checksum, or may yet prove one. */
static struct sum *sum_of(const struct checksums *stage, uint32_t hook)
{
    uint32_t index = table_get(&stage->by_hook, hook);
    struct sum *sum = index == NONE ? NULL : &stage->sums.items[index];

    return sum && (is_confirmed(sum) || sum->trials < CHECKSUM_TRIALS) ? sum : NULL;
}

static bool arm(const void *context, const struct site *site, struct arm *arm)
{
    arm->action = ARM_LOG;
    arm->id = site->index;
    return site->is_hook && sum_of(context, site->index);
}

static void checksums_close(void *self)
{
    struct checksums *stage = self;

    executor_free(stage->executor);
    cmplog_free(&stage->log);
    array_free(&stage->sums);
    table_free(&stage->by_hook);
    table_free(&stage->values);
    table_free(&stage->disagreeing);
    buffer_free(&stage->mutant);
}

/* Reads an entry of the log, numbers first. Returns false if it cannot be a checksum's. */
static bool read_operands(const struct map *map, const struct cmplog *log, uint32_t index,
                          struct operands *operands)
{
    if (index >= log->numbers.count) {
        const struct logged_bytes *logged = &log->bytes.items[index - log->numbers.count];

        *operands = (struct operands){logged->hook, logged->sizes[0], .is_number = false};
        memcpy(operands->sides, logged->bytes, sizeof operands->sides);
        return map->hooks.items[logged->hook].kind == HOOK_MEMORY && logged->sizes[0] >= 4 &&
               logged->sizes[0] == logged->sizes[1];
    }

    const struct logged_numbers *logged = &log->numbers.items[index];
    const struct map_hook *hook = &map->hooks.items[logged->hook];
    uint64_t bits = logged->values[0] | logged->values[1];

    if (hook->kind != HOOK_COMPARE || hook->flags & HOOK_CONSTANT || hook->relation > RELATION_NE ||
        hook->width < 2)
        return false;
    operands->hook = logged->hook;
    operands->size = bits > UINT32_MAX ? 8 : bits > UINT16_MAX ? 4 : 2;
    operands->is_number = true;
    for (int side = 0; side < 2; side++)
        number_write(operands->sides[side], operands->size, false, logged->values[side]);
    return true;
}

#define operands_each(operands, map, log)                                                          \
    for (uint32_t i_ = 0; i_ < (log)->numbers.count + (log)->bytes.count; i_++)                    \
        if (read_operands(map, log, i_, operands))

static bool agree(const struct operands *operands)
{
    return memcmp(operands->sides[0], operands->sides[1], operands->size) == 0;
}

/* Where one side stands in the input, or NONE. It may reverse the bytes of both to find it. */
static uint32_t locate(struct operands *operands, int side, struct bytes input)
{
    for (int order = 0; order <= operands->is_number; order++) {
        const uint8_t *found =
            memmem(input.data, input.size, operands->sides[side], operands->size);

        if (found)
            return (uint32_t)(found - input.data);
        for (int i = 0; i < 2 && operands->is_number; i++)
            number_write(operands->sides[i], operands->size, true,
                         number_read(operands->sides[i], operands->size, false));
    }
    return NONE;
}

static uint64_t number_of(const struct operands *operands, int side)
{
    return number_read(operands->sides[side], operands->size, false);
}

static bool stands_in(struct operands *operands, struct bytes input)
{
    return locate(operands, 0, input) != NONE ||
           (operands->is_number && digits_stand_in(input, number_of(operands, 0)));
}

/* Lengths and counts agree too, but they are small. */
static bool looks_random(const struct operands *operands, size_t input_size)
{
    return !operands->is_number || number_of(operands, 0) > MAX(input_size, 1024U);
}

static void suspect(struct checksums *stage, uint32_t hook)
{
    table_put(&stage->by_hook, hook, stage->sums.count);
    array_push(&stage->sums, {.hook = hook});
    if (stage->executor)
        executor_stop(stage->executor);
}

/* Returns whether the entry passes any sum. */
static bool find_sums(struct checksums *stage, const struct turn *turn)
{
    const struct map *map = &turn->search->target->program.map;
    struct bytes input = turn->request.test.input;
    struct operands operands;
    bool has_any = false;

    table_clear(&stage->disagreeing);
    array_each(sum, &stage->sums)
        sum->is_in_entry = false;
    operands_each(&operands, map, turn->log) if (!agree(&operands))
        table_add(&stage->disagreeing, operands.hook);
    operands_each(&operands, map, turn->log)
    {
        if (table_get(&stage->by_hook, operands.hook) == NONE &&
            table_get(&stage->disagreeing, operands.hook) == NONE &&
            looks_random(&operands, input.size) && stands_in(&operands, input))
            suspect(stage, operands.hook);

        struct sum *sum = sum_of(stage, operands.hook);

        if (sum && agree(&operands))
            has_any = sum->is_in_entry = true;
    }
    return has_any;
}

/* Writes one side where the other stands. Returns the side that it wrote, or -1. */
static int overwrite(struct buffer *mutant, struct operands *operands)
{
    for (int stored = 0; stored < 2; stored++) {
        uint32_t at = locate(operands, stored, buffer_bytes(mutant));

        if (at != NONE) {
            memcpy(mutant->data + at, operands->sides[!stored], operands->size);
            return !stored;
        }
    }
    for (int stored = 0; stored < 2 && operands->is_number; stored++)
        if (digits_overwrite(mutant, number_of(operands, stored), number_of(operands, !stored)))
            return !stored;
    return -1;
}

/* Returns false if the sum agrees, or the stored side is nowhere to be found. */
static bool repair_sum(struct checksums *stage, struct operands *operands)
{
    struct sum *sum = sum_of(stage, operands->hook);
    int computed = sum && !agree(operands) ? overwrite(&stage->mutant, operands) : -1;

    if (computed < 0)
        return false;
    if (!is_confirmed(sum))
        sum->values += table_add(
            &stage->values,
            hash_combine(hash_bytes(operands->sides[computed], operands->size), sum->hook));
    return true;
}

/* A sum may cover another, or be checked only once another is right, so this takes some rounds. */
static int repair_and_try(struct checksums *stage, struct turn *turn, struct error *error)
{
    const struct map *map = &turn->search->target->program.map;
    struct test_case test = {buffer_bytes(&stage->mutant), turn->request.test.extras};
    struct operands operands;
    bool is_worth_trying = false, has_repaired = true;

    for (int round = 0; round < CHECKSUM_ROUNDS && has_repaired; round++) {
        struct run run;
        int logged = turn_log(turn, stage->executor, test, &stage->log, &run, error);

        if (logged <= 0)
            return logged;
        /* A hang may lie behind the sums, and further rounds would each wait for it. */
        if (run.outcome == OUTCOME_TIMEOUT)
            return evaluator_try_mutant(turn->evaluator, test, turn->request.time_limit, error);
        has_repaired = false;
        operands_each(&operands, map, &stage->log) has_repaired |= repair_sum(stage, &operands);
        is_worth_trying |= has_repaired || run_failed(&run);
    }
    return is_worth_trying && turn_may_run(turn)
               ? evaluator_try_mutant(turn->evaluator, test, turn->request.time_limit, error)
               : 0;
}

/* The entry's first edits, which are the likeliest to lead somewhere, alternate with havoc. */
static void make_mutant(struct checksums *stage, struct turn *turn, uint32_t number)
{
    static const uint8_t growth[CHECKSUM_GROWTH];
    struct search *search = turn->search;
    const struct hints *hints = turn->hints;
    struct mutator mutator = {{rng_next(&search->rng)}, search->corpus.pool, hints};
    uint32_t size = (uint32_t)turn->request.test.input.size;
    uint32_t limit = MIN(size + CHECKSUM_GROWTH, search->max_size);

    buffer_assign(&stage->mutant, turn->request.test.input);
    buffer_append(&stage->mutant, growth, sizeof growth);
    stage->mutant.size =
        number % 2 && number / 2 < hints->edit_count
            ? edit_apply(&hints->edits[number / 2], &hints->layout, stage->mutant.data, size, limit)
            : mutate(&mutator, stage->mutant.data, size, limit);
}

static int try_mutants(struct checksums *stage, struct turn *turn, struct error *error)
{
    struct executor_plan plan = {
        ROLE_SEARCH, {.choose = arm, .context = stage}, &turn->search->corpus.memory};

    if (!stage->executor && !(stage->executor = executor_create(turn->search->target, plan, error)))
        return -1;
    for (uint32_t i = 0; i < CHECKSUM_MUTANTS && turn_may_run(turn); i++) {
        make_mutant(stage, turn, i);
        if (repair_and_try(stage, turn, error) < 0)
            return -1;
    }
    array_each(sum, &stage->sums)
        if (sum->is_in_entry && !is_confirmed(sum))
            sum->trials += CHECKSUM_MUTANTS;
    return 0;
}

static int mutate_and_repair(void *self, struct turn *turn, struct error *error)
{
    struct checksums *stage = self;

    if (!turn->log || !turn_affords(turn, "checksums", &stage->share, CHECKSUMS_SHARE))
        return 0;

    int status = find_sums(stage, turn) ? try_mutants(stage, turn, error) : 0;

    turn_charge(turn, &stage->share);
    return status;
}

const struct stage stage_checksums = {
    .switches = "checksums",
    .size = sizeof(struct checksums),
    .close = checksums_close,
    .run = mutate_and_repair,
};
