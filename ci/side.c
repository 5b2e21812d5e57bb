#include "ci/side.h"

enum {
    GLANCES_PER_TIMEOUT = 10
};

int side_open(struct side *side, const struct project *project,
              const struct project_program *program, enum revision revision,
              const struct campaign_options *options, struct error *error)
{
    *side = (struct side){project->roots[revision], .options = *options};
    project_configure(project, program, revision, &side->options);
    if (revision == REVISION_BASE)
        side->options.target.notices = (struct notices){0};
    if (!(side->target = target_open(&side->options.target, error)) ||
        replayer_open(&side->replayer, side->target, error) < 0 ||
        !(side->quick = executor_create(side->target, (struct executor_plan){0}, error)))
        return -1;

    /* The change may mend the crash, and the read before it must still count as old. */
    side->replayer.fills_crashes = revision == REVISION_BASE;

    int status = replay_start(&side->replayer, error);

    /* The campaigns say the same again. */
    side->target->options.notices = (struct notices){0};
    return status;
}

void side_close(struct side *side)
{
    executor_free(side->quick);
    replayer_close(&side->replayer);
    target_close(side->target);
    *side = (struct side){0};
}

int side_replay(struct side *side, struct test_case test, symptom_array *symptoms,
                struct error *error)
{
    int failed = replay(&side->replayer, test, error);

    for (uint32_t i = 0; failed > 0 && i < side->replayer.faults.count; i++)
        array_push(symptoms, symptom_of(&side->replayer.faults.items[i], &side->target->program,
                                        side->root, test));
    return failed;
}

int side_glance(struct side *side, struct test_case test, enum outcome *outcome,
                struct error *error)
{
    struct run run;

    if (executor_run(
            side->quick,
            &(struct request){COMMAND_RUN, test,
                              .time_limit = target_time_limit(side->target) / GLANCES_PER_TIMEOUT},
            &run, error) < 0)
        return -1;
    *outcome = run_failed(&run) ? run.outcome : run.unbalanced ? OUTCOME_LEAK : OUTCOME_DONE;
    return 0;
}

int side_replay_file(struct side *side, const char *path, symptom_array *symptoms,
                     struct error *error)
{
    struct owned_case input = {0};
    int status = case_read(path, INPUT_LIMIT, &input, error);

    if (status == 0)
        status = side_replay(side, case_view(&input), symptoms, error);
    case_free(&input);
    return status;
}
