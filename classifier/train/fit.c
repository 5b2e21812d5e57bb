#include "classifier/train/fit.h"

#include <stdlib.h>

#include "classifier/train/lstm_fit.h"
#include "classifier/train/svm_fit.h"
#include "common/base/hash.h"
#include "common/base/text.h"

enum {
    LEAST_USES = 3,
    /* A term that few projects use says more about them than about errors. */
    PROJECTS_PER_USER = 4,
    MOST_USERS = 3,
};

struct usage {
    uint32_t uses, projects;
};

struct term_counts {
    struct interned terms;
    ARRAY(struct usage) usages;
    struct table term_projects;
    uint32_t project;
};

static void count_term(void *context, const char *text)
{
    struct term_counts *counts = context;
    uint32_t term = intern_text(&counts->terms, text);

    if (term == counts->usages.count)
        array_push(&counts->usages, {0});
    counts->usages.items[term].uses++;
    counts->usages.items[term].projects +=
        table_add(&counts->term_projects, hash_combine(hash_combine(0, term), counts->project));
}

static void choose_terms(struct model *model, const exercise_array *exercises)
{
    struct term_counts counts = {0};
    struct table projects = {0};

    array_each(exercise, exercises) {
        counts.project = exercise->project;
        table_add(&projects, exercise->project);
        terms_each(model->kind, text_bytes(exercise->description), count_term, &counts);
    }

    uint32_t least_users = MIN(1 + projects.count / PROJECTS_PER_USER, MOST_USERS);

    intern_free(&model->terms);
    intern_text(&model->terms, ""); /* stands for every unknown term */
    for (uint32_t i = 0; i < counts.usages.count; i++)
        if (counts.usages.items[i].uses >= LEAST_USES &&
            counts.usages.items[i].projects >= least_users)
            intern_text(&model->terms, (const char *)counts.terms.strings.items[i].data);
    intern_free(&counts.terms);
    array_free(&counts.usages);
    table_free(&counts.term_projects);
    table_free(&projects);
}

int model_fit(struct model *model, const exercise_array *exercises, struct lesson settings,
              struct error *error)
{
    struct lesson lesson = settings;
    uint32_t errors = 0;

    array_each(exercise, exercises)
        errors += exercise->is_error;
    if (!errors || errors == exercises->count)
        return error_set(
            error,
            "of %u labelled branches, %u handle errors, and training needs both kinds\n"
            "Give it more C or C++ source, or more labels.",
            exercises->count, errors);
    if (!lesson.adapts) {
        choose_terms(model, exercises);
        free(model->parameters);
        model->parameters = memory_zeroed(model_parameter_count(model), sizeof(float));
    }
    lesson.vocabulary = &model->terms;
    array_each(exercise, exercises) {
        struct sample sample = {.is_error = exercise->is_error, .is_trusted = exercise->is_trusted};

        terms_encode(model->kind, &model->terms, text_bytes(exercise->description), &sample.terms);
        array_push(&lesson.samples, sample);
    }
    notice(lesson.progress, "training on %u branches, of which %u handle errors", exercises->count,
           errors);
    if (model->kind == MODEL_SVM && lesson.adapts)
        svm_adapt(&lesson, model->parameters);
    else if (model->kind == MODEL_SVM)
        svm_fit(&lesson, model->parameters, NULL);
    else
        lstm_fit(&lesson, (struct lstm *)model->parameters);
    array_each(sample, &lesson.samples)
        array_free(&sample->terms);
    array_free(&lesson.samples);
    return 0;
}

bool model_says_error(const struct model *model, const char *description)
{
    index_array terms = {0};

    terms_encode(model->kind, &model->terms, text_bytes(description), &terms);

    bool is_error = model_margin(model, &terms) > 0;

    array_free(&terms);
    return is_error;
}
