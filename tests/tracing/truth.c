#include "tests/tracing/truth.h"

#include <fcntl.h>
#include <stdlib.h>

#include "common/base/file.h"

static void add_one(uint8_t *slot)
{
    *slot = (uint8_t)MIN(*slot + 1, UINT8_MAX);
}

/* This goes instruction by instruction, and shares nothing with the tracers but the listing. */
static void count(struct truth *truth, const struct image *image, const struct step *step)
{
    const struct image_module *module = image_module_at(image, step->address);
    uint64_t address = module ? step->address - module->base : 0;
    uint32_t index = module ? listing_block_at(&module->listing, address) : NONE;

    truth->conditions += step->flow == FLOW_CONDITION || step->flow == FLOW_COUNT;
    if (index == NONE)
        return;

    const struct listed_block *block = &module->listing.blocks.items[index];
    uint32_t edge =
        block->edge_slots[step->next == step->address + step->size ? WAY_FALL : WAY_TAKEN];

    if (address == block->address)
        add_one(&truth->slots[module->first_slot + block->slot]);
    if (step->flow == FLOW_CONDITION && edge != NONE)
        add_one(&truth->slots[module->first_slot + edge]);
}

static void step_to_end(struct truth *truth, const struct image *image, struct tracee *child)
{
    for (int signal = 0, status = 0;;) {
        struct step step;
        bool goes_on = stepper_step(child, signal, &step, &status);

        array_push(&truth->path, step);
        if (step.size && !step.is_interrupted)
            count(truth, image, &step);
        if (!WIFSTOPPED(status))
            return;
        signal = goes_on || stop_event(status) ? 0 : WSTOPSIG(status);
    }
}

static int start_silently(struct truth *truth, char *const *argv, struct error *error)
{
    char *path = path_find_program(argv[0]);
    int output = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY), status;

    dup2(nowhere, STDOUT_FILENO);
    setenv("LD_BIND_NOW", "1", 1);
    status = forkserver_start(&truth->forkserver,
                              &(struct forkserver_options){path, argv, .is_quiet = true}, &status,
                              error);
    dup2(output, STDOUT_FILENO);
    close(output);
    close(nowhere);
    free(path);
    return status > 0 ? error_set(error, "%s did not start", argv[0]) : status;
}

int truth_record(struct truth *truth, struct image *image, char *const *argv, struct error *error)
{
    struct tracee child;

    *truth = (struct truth){.slots = memory_zeroed(image->slot_count, 1)};
    if (start_silently(truth, argv, error) < 0 ||
        forkserver_copy(&truth->forkserver, &truth->forkserver.original, &child, error) < 0)
        return -1;
    image_locate(image, child.pid, IN_TEMPLATE);
    step_to_end(truth, image, &child);
    tracee_forget(&child);
    return 0;
}

void truth_free(struct truth *truth)
{
    array_free(&truth->path);
    free(truth->slots);
}
