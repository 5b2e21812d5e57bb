#include "classifier/train/svm_fit.h"

#include <libsvm/svm.h>
#include <stdlib.h>

#include "classifier/terms.h"

static const struct svm_parameter settings = {
    .svm_type = C_SVC,
    .kernel_type = LINEAR,
    .C = 0.15,
    .eps = 0.01,
    .cache_size = 400,
    .shrinking = 1,
};

static void say_nothing(const char *text)
{
    (void)text;
}

static double scale_of(const struct lesson *lesson, uint32_t term)
{
    return term_scale((const char *)lesson->vocabulary->strings.items[term].data);
}

static struct svm_node *nodes_of(const struct lesson *lesson, const index_array *terms)
{
    struct svm_node *nodes = memory_zeroed(terms->count + (size_t)1, sizeof *nodes);

    for (uint32_t i = 0; i < terms->count; i++)
        nodes[i] = (struct svm_node){(int)terms->items[i] + 1, scale_of(lesson, terms->items[i])};
    nodes[terms->count].index = -1;
    return nodes;
}

/* The scale goes in twice: once with the support vector, and once for the input that will come. */
static void fold(const struct lesson *lesson, const struct svm_model *trained, float *parameters)
{
    uint32_t count = lesson->vocabulary->strings.count;
    double *weights = memory_zeroed(count, sizeof *weights);

    for (int i = 0; i < trained->l; i++)
        for (const struct svm_node *node = trained->SV[i]; node->index > 0; node++)
            weights[node->index - 1] += trained->sv_coef[0][i] * node->value;
    for (uint32_t term = 0; term < count; term++)
        parameters[term] = (float)(weights[term] * scale_of(lesson, term));
    parameters[count] = (float)-trained->rho[0];
    free(weights);
}

/* One step of dual coordinate descent, in which the trained weights take the place of zero. */
static void correct(const struct lesson *lesson, const struct sample *sample, double *multiplier,
                    float *parameters)
{
    /* The model has learnt from better labels than the rules', so those move it less. */
    const double limit = sample->is_trusted ? settings.C : settings.C / 30;
    double sign = sample->is_error ? 1 : -1, norm = 0;
    double margin = parameters[lesson->vocabulary->strings.count];

    array_each(term, &sample->terms) {
        margin += parameters[*term];
        norm += scale_of(lesson, *term) * scale_of(lesson, *term);
    }
    if (norm == 0)
        return;

    double next = MAX(0.0, MIN(limit, *multiplier + (1 - sign * margin) / norm));

    array_each(term, &sample->terms)
        parameters[*term] += (float)((next - *multiplier) * sign * scale_of(lesson, *term) *
                                     scale_of(lesson, *term));
    *multiplier = next;
}

void svm_adapt(const struct lesson *lesson, float *parameters)
{
    double *multipliers = memory_zeroed(lesson->samples.count, sizeof *multipliers);

    for (uint32_t epoch = 0; epoch < lesson->epochs; epoch++)
        for (uint32_t i = 0; i < lesson->samples.count; i++)
            correct(lesson, &lesson->samples.items[i], &multipliers[i], parameters);
    free(multipliers);
}

void svm_fit(const struct lesson *lesson, float *parameters, double *margins)
{
    uint32_t count = lesson->samples.count;
    struct svm_problem problem = {(int)count, memory_zeroed(count, sizeof(double)),
                                  memory_zeroed(count, sizeof(struct svm_node *))};

    /* With the labels +1 and -1, LibSVM makes positive decision values mean +1. */
    for (uint32_t i = 0; i < count; i++) {
        problem.y[i] = lesson->samples.items[i].is_error ? 1 : -1;
        problem.x[i] = nodes_of(lesson, &lesson->samples.items[i].terms);
    }
    svm_set_print_string_function(say_nothing);

    struct svm_model *trained = svm_train(&problem, &settings);

    notice(lesson->progress, "LibSVM found %d support vectors", trained->l);
    fold(lesson, trained, parameters);
    for (uint32_t i = 0; margins && i < count; i++)
        svm_predict_values(trained, problem.x[i], &margins[i]);
    svm_free_and_destroy_model(&trained);
    for (uint32_t i = 0; i < count; i++)
        free(problem.x[i]);
    free(problem.x);
    free(problem.y);
}
