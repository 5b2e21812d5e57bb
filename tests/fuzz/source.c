/* C or C++ source, as the classifier, the patch map and the drafter of harnesses each read it. */
#include "tests/fuzz/harness.h"

#include "classifier/classification.h"
#include "classifier/survey.h"
#include "harness/api.h"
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

static void read_as_example(struct bytes input, struct error *error)
{
    const struct harness_options options = {.example_folders = {(char *[]){"examples"}, 1, 1}};
    struct function function = {.name = "if", .parameter_count = 2};
    struct api api = {.functions = {&function, 1, 1}};

    require(folder_create("examples", error) == 0, "the harness can make a folder");
    put_file("examples/input.c", input);
    api_read_examples(&api, &(struct workshop){.options = &options});
    array_free(&function.mentions);
}

static void fuzz(struct bytes input, struct error *error)
{
    struct outline outline = {0};
    struct buffer text = {0};

    classify(input, error);
    read_as_example(input, error);
    buffer_assign(&text, input);
    lines_normalise(&text);
    outline_read(&outline, buffer_bytes(&text));
    outline_free(&outline);
    buffer_free(&text);
}
