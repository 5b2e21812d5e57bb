/* C or C++ source, as the classifier and the patch map each read it. */
#include "tests/fuzz/harness.h"

#include "classifier/classification.h"
#include "classifier/survey.h"
#include "patchmap/diff/hunks.h"
#include "patchmap/marks/outline.h"

static void classify(struct bytes input, struct error *error)
{
    static struct classifier classifier;
    struct survey survey;

    if (!classifier.model.parameters)
        require(model_load(&classifier.model, "svm.model", error) == 0, "svm.model is here");
    if (survey_read(&survey, input, error) == 0)
        free(classifications_reach(&classifier, &survey, "input.c"));
    survey_free(&survey);
}

static void fuzz(struct bytes input, struct error *error)
{
    struct outline outline = {0};
    struct buffer text = {0};

    classify(input, error);
    buffer_assign(&text, input);
    lines_normalise(&text);
    outline_read(&outline, buffer_bytes(&text));
    outline_free(&outline);
    buffer_free(&text);
}
