/*
 * against-steps WHAT INPUT PROGRAM [ARG]...
 *
 * Single-steps one run of a program that was built without the plugin, and compares:
 *
 *     traps      the edges of an exact run under traps
 *     pt         the counts of a run under Intel PT, as a campaign and as a report get them
 *     decoders   what both decoders make of the run's packets
 *     speed      how fast they do it
 *
 * An argument "@@" is the input's path. Exits 1 if anything differs.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "fuzzer/exec/observations.h"
#include "tests/tracing/decoders.h"

struct subject {
    struct target *target;
    struct buffer input;
    struct image image;
    struct truth truth;
    struct error error;
};

static void check(const struct subject *subject, bool has_worked)
{
    if (has_worked)
        return;
    fprintf(stderr, "%s\n", subject->error.message);
    exit(2);
}

static struct executor *start(struct subject *subject, struct arming arming)
{
    struct executor *executor =
        executor_create(subject->target, (struct executor_plan){.arming = arming}, &subject->error);

    check(subject, executor && executor_start(executor, &subject->error) == 0);
    return executor;
}

static void record_truth(struct subject *subject, char *input_path, char **argv)
{
    string_array arguments = {0};

    executor_free(start(subject, (struct arming){0}));
    array_each(module, &subject->target->program.modules)
        check(subject,
              image_add(&subject->image, module->path, module->slots.first, &subject->error) == 0);
    for (; *argv; argv++)
        array_push(&arguments, strcmp(*argv, "@@") == 0 ? input_path : *argv);
    array_push(&arguments, NULL);
    check(subject,
          truth_record(&subject->truth, &subject->image, arguments.items, &subject->error) == 0);
    array_free(&arguments);
}

static unsigned compare(struct subject *subject, const char *name, struct arming arming,
                        enum command command)
{
    /* The one edit is empty, so that the input runs as a mutant does. */
    const struct request request = {
        command, {buffer_bytes(&subject->input), NULL}, .runs = 1, .time_limit = 600 * SECOND};
    struct executor *executor = start(subject, arming);
    const uint8_t *slots = executor_counts(executor);
    unsigned stepped = 0, missed = 0, invented = 0;
    struct run run;

    check(subject, executor_run(executor, &request, &run, &subject->error) == 0);
    for (uint32_t i = 0; i < subject->image.slot_count; i++) {
        int truth =
            MIN(subject->truth.slots[i], subject->target->trace == TRACE_PT ? UINT8_MAX : 1);

        stepped += truth != 0;
        missed += slots[i] < truth;
        invented += slots[i] > truth;
    }
    printf("%s: %u stepped, %u missed, %u invented, %u incomplete\n", name, stepped, missed,
           invented, run.incomplete_runs);
    executor_free(executor);
    return missed + invented;
}

static unsigned compare_executors(struct subject *subject)
{
    unsigned wrong = compare(subject, "report", arm_for_exact_counts, COMMAND_RUN);

    wrong += compare(subject, "new input", (struct arming){0}, COMMAND_RUN);
    return wrong + compare(subject, "mutant", (struct arming){0}, COMMAND_EDIT);
}

int main(int argc, char **argv)
{
    static struct subject subject;

    if (argc < 4)
        return fputs("usage: see the top of tests/tracing/against_steps.c\n", stderr), 2;

    const struct target_options options = {.argv = argv + 3,
                                           .timeout_ms = DEFAULT_TIMEOUT_MS,
                                           .trace = strcmp(argv[1], "pt") ? TRACE_TRAPS : TRACE_PT};
    unsigned wrong = 0;

    check(&subject, file_read(argv[2], INPUT_LIMIT, &subject.input, &subject.error) == 0 &&
                        (subject.target = target_open(&options, &subject.error)));
    record_truth(&subject, argv[2], argv + 3);
    if (strcmp(argv[1], "speed") == 0)
        decoders_time(&subject.truth, &subject.image);
    else if (strcmp(argv[1], "decoders") == 0)
        wrong = decoders_check(&subject.truth, &subject.image);
    else
        wrong = compare_executors(&subject);
    truth_free(&subject.truth);
    image_free(&subject.image);
    target_close(subject.target);
    buffer_free(&subject.input);
    return wrong != 0;
}
