#include "ci/known.h"

struct judged *known_find(const struct trial *trial, uint64_t bug, uint64_t former_bug)
{
    array_each(known, &trial->verdict.findings)
        if (known->symptoms.items->bug == bug || known->symptoms.items->bug == former_bug)
            return known;
    return NULL;
}

struct judged *known_add(struct trial *trial, const struct finding *finding)
{
    struct judged judged = {finding_id(finding->fault), string_copy(trial->program->name),
                            .is_reproduced = finding->reproduced,
                            .is_from_draft = trial->program->is_draft};

    array_push(&judged.symptoms, symptom_of(finding->fault, &finding->target->program,
                                            trial->head.root, finding->test));
    judged.symptoms.items->is_reproduced = finding->reproduced;
    array_push(&trial->verdict.findings, judged);
    return &trial->verdict.findings.items[trial->verdict.findings.count - 1];
}
