#include "miner/mine.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "miner/passes.h"
#include "miner/prune.h"

enum {
    /* Checks that cost this many statements vanish beside the fixed cost of a run. */
    FREE_WORK_PER_RUN = 512,
    VALIDATION_ROUNDS = 3,
};

static void choose_formulas(struct study *study, const struct mine_policy *policy, double work,
                            struct mine_figures *figures)
{
    figures->blocks = study->blocks.count;
    array_each(each, &study->blocks) {
        struct studied_block *studied = *each;
        formula_array *formulas = &studied->formulas;

        if (studied->inputs < policy->support) {
            figures->thin_blocks++;
            continue;
        }
        propose_formulas(&studied->summary, studied->inputs, formulas);
        figures->candidates += formulas->count;
        figures->unrelated +=
            prune_unrelated(formulas, studied_facts(studied), !policy->isolates_classless);
        figures->proved += prune_proved(formulas, studied_facts(studied));
        figures->costly += prune_excess(formulas);
    }
    figures->costly += prune_crowded(study);
    prune_duplicates(study);
    if (policy->overhead)
        figures->costly += prune_costly(study, MAX(work * (double)policy->overhead / 100,
                                                   (double)FREE_WORK_PER_RUN * figures->inputs));
}

/*
 * Learning saw a sample of long loops, one layout of memory, and inputs that shared a process. One
 * round mends that for a deterministic program. Further rounds catch more of what is random.
 */
static int validate(struct thread_pool *thread_pool, struct study *study,
                    struct mine_figures *figures, struct error *error)
{
    for (uint32_t round = 0, before = NONE;
         round < VALIDATION_ROUNDS && figures->violated != before; round++) {
        before = figures->violated;
        if (pass_validate(thread_pool, study, round == 0, figures, error) < 0)
            return -1;
        array_each(studied, &study->blocks)
            figures->violated += prune_violated(*studied);
    }
    return 0;
}

static int check_outcome(const struct mine_options *options, const struct thread_pool *thread_pool,
                         const struct study *study, struct mine_figures *figures,
                         struct error *error)
{
    const char *name = options->target.argv[0];

    figures->lacks_probes =
        !study->blocks.count && !thread_pool_program(thread_pool)->probes.observed.blocks.count;
    if (figures->lacks_probes)
        return error_set(error,
                         "%s has no probes to learn from\n"
                         "Compile its sources again with -fplugin-arg-gimlet-learn.",
                         name);
    if (!figures->inputs && !options->may_learn_nothing)
        return error_set(error, "every input failed, so there is nothing to learn from\n"
                                "Try one with gimlet replay.");
    if (figures->inputs < options->policy.support)
        notice(&options->target.notices,
               "an invariant needs %u distinct inputs, and there are only %u\n"
               "Fuzz for a larger corpus, or lower --min-support.",
               (unsigned)options->policy.support, figures->inputs);
    else if (!study->blocks.count)
        notice(&options->target.notices, "no input ran a probe of %s%s", name,
               options->change ? " in or around the change" : "");
    return 0;
}

static int learn(const struct mine_options *options, struct thread_pool *thread_pool,
                 struct study *study, struct mine_figures *figures, struct error *error)
{
    double work;

    if (pass_observe(thread_pool, study, options->change, &work, figures, error) < 0 ||
        check_outcome(options, thread_pool, study, figures, error) < 0)
        return -1;
    choose_formulas(study, &options->policy, work, figures);
    if (validate(thread_pool, study, figures, error) < 0)
        return -1;
    figures->duplicates = prune_duplicates(study);
    array_each(studied, &study->blocks)
        figures->kept += (*studied)->formulas.count;
    figures->kept -= figures->duplicates;
    return 0;
}

int mine(const struct mine_options *options, struct invariants *found, struct mine_figures *figures,
         struct error *error)
{
    struct thread_pool *thread_pool = thread_pool_create(options, error);
    struct study study;

    *figures = (struct mine_figures){0};
    study_init(&study);

    int status = thread_pool ? learn(options, thread_pool, &study, figures, error) : -1;

    if (status == 0)
        study_export(&study, found);
    study_free(&study);
    thread_pool_free(thread_pool);
    return status;
}

/* Before the work, and not after it. */
static int check_writable(const char *path, struct error *error)
{
    char *folder = path_parent(path);
    int status = access(folder, W_OK) < 0 ? error_errno(error, "cannot write %s", path) : 0;

    free(folder);
    return folder_exists(path) ? error_set(error, "cannot write %s: it is a folder", path) : status;
}

static void announce(const struct mine_figures *figures, const struct notices *notices)
{
    struct buffer text = {0};

    buffer_printf(&text, "%u invariants from %u inputs", figures->kept, figures->inputs);
    if (figures->skipped_inputs)
        buffer_printf(&text, " (%u skipped)", figures->skipped_inputs);
    buffer_printf(&text,
                  "\n%u blocks ran, %u of them for too few inputs. Pruned from %u candidates:",
                  figures->blocks, figures->thin_blocks, figures->candidates);
    buffer_printf(&text, "\n%7u between values that are not comparable", figures->unrelated);
    buffer_printf(&text, "\n%7u proved by range analysis", figures->proved);
    buffer_printf(&text, "\n%7u duplicates of a dominating check", figures->duplicates);
    buffer_printf(&text, "\n%7u too costly to check", figures->costly);
    buffer_printf(&text, "\n%7u violated by the corpus in validation", figures->violated);
    notice(notices, "mined %s", buffer_text(&text));
    buffer_free(&text);
}

int mine_to_file(const struct mine_options *options, const char *path, struct mine_figures *figures,
                 struct error *error)
{
    struct invariants found = {0};
    struct buffer text = {0};
    int status = check_writable(path, error) < 0 ? -1 : mine(options, &found, figures, error);

    if (status == 0) {
        invariants_write(&found, &text);
        status = file_replace(path, NULL, buffer_bytes(&text), error);
    }
    if (status == 0)
        announce(figures, &options->target.notices);
    buffer_free(&text);
    invariants_free(&found);
    return status;
}
