#include "ci/side.h"

int side_open(struct side *side, const struct project *project,
              const struct project_program *program, enum revision revision,
              const struct campaign_options *options, struct error *error)
{
    *side = (struct side){project->roots[revision], .options = *options};
    project_configure(project, program, revision, &side->options);
    if (revision == REVISION_BASE)
        side->options.target.notices = (struct notices){0};
    if (!(side->target = target_inspect(&side->options.target, error)))
        return -1;
    /* The campaigns say the same again. */
    side->target->options.notices = (struct notices){0};
    return replayer_open(&side->replayer, side->target, error);
}

void side_close(struct side *side)
{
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
