/* A model file. The harness mends its checksum, which would hide the rest of the parser. */
#include "tests/fuzz/harness.h"

#include "classifier/classification.h"
#include "classifier/survey.h"
#include "common/base/hash.h"
#include "common/base/text.h"

static void use(const struct classifier *classifier, struct error *error)
{
    struct survey survey;

    if (survey_read(&survey, text_bytes("int f(int *p) { if (!p) return -1; }"), error) == 0)
        free(classifications_reach(classifier, &survey, "f.c"));
    survey_free(&survey);
}

static void fuzz(struct bytes input, struct error *error)
{
    struct classifier classifier = {0};
    uint8_t *file = memory_copy(input.data, input.size);
    uint32_t checksum;

    if (input.size >= sizeof checksum) {
        checksum = (uint32_t)hash_bytes(file, input.size - sizeof checksum);
        memcpy(file + input.size - sizeof checksum, &checksum, sizeof checksum);
    }
    if (model_parse(&classifier.model, (struct bytes){file, input.size}, "input", error) == 0)
        use(&classifier, error);
    model_free(&classifier.model);
    free(file);
}
