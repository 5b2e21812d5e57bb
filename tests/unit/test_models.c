/* The learning algorithms, and the file that carries what they learn to the compiler. */
#include "tests/unit/unit.h"

#include <math.h>

#include "classifier/model.h"
#include "classifier/train/backprop.h"
#include "classifier/train/lstm_fit.h"
#include "classifier/train/svm_fit.h"
#include "classifier/train/word2vec.h"
#include "common/base/hash.h"

enum {
    TERMS = 12,
    SAMPLES = 400,
};

static struct model model_with_terms(enum model_kind kind)
{
    struct model model = {.kind = kind};

    for (int i = 0; i < TERMS; i++) {
        char term[16] = {i % 2 ? 'I' : 'f', (char)('a' + i)}; /* both scales occur */

        intern_text(&model.terms, term);
    }
    lexicon_add(&model.lexicon, "error", CLASS(ERROR));
    model.parameters = memory_zeroed(model_parameter_count(&model), sizeof(float));
    return model;
}

static struct model through_file(const struct model *model)
{
    struct buffer file = {0};
    struct model read;
    struct error error;

    model_write(model, &file);
    assert_int_equal(model_parse(&read, buffer_bytes(&file), "m", &error), 0);
    buffer_free(&file);
    return read;
}

static struct lesson lesson_of(const struct model *model, struct sample (*make)(struct rng *))
{
    struct lesson lesson = {.vocabulary = &model->terms, .seed = 1, .threads = 2, .epochs = 20};
    struct rng rng = {7};

    for (int i = 0; i < SAMPLES; i++)
        array_push(&lesson.samples, make(&rng));
    return lesson;
}

static void lesson_free(struct lesson *lesson)
{
    array_each(sample, &lesson->samples)
        array_free(&sample->terms);
    array_free(&lesson->samples);
}

/* An error if it has term 2, but for some noise. */
static struct sample make_set(struct rng *rng)
{
    struct sample sample = {.is_error = rng_one_in(rng, 20)};

    for (uint32_t term = 0; term < TERMS; term++)
        if (rng_one_in(rng, 2)) {
            array_push(&sample.terms, term);
            sample.is_error ^= term == 2;
        }
    return sample;
}

/* An error if term 0 comes before term 1, which no bag of terms can tell. */
static struct sample make_sequence(struct rng *rng)
{
    struct sample sample = {.is_error = rng_one_in(rng, 2)};

    for (uint32_t half = 0; half < 2; half++) {
        array_push(&sample.terms, sample.is_error ? half : 1 - half);
        for (uint32_t left = rng_below(rng, 4); left; left--)
            array_push(&sample.terms, 2 + rng_below(rng, TERMS - 2));
    }
    return sample;
}

TEST(inference_from_a_file_equals_libsvm)
{
    struct model model = model_with_terms(MODEL_SVM);
    struct lesson lesson = lesson_of(&model, make_set);
    double margins[SAMPLES];
    int right = 0;

    svm_fit(&lesson, model.parameters, margins);

    struct model read = through_file(&model);

    for (int i = 0; i < SAMPLES; i++) {
        assert_float_equal(model_margin(&read, &lesson.samples.items[i].terms), margins[i], 1e-5);
        right += (margins[i] > 0) == lesson.samples.items[i].is_error;
    }
    assert_true(right > 0.9 * SAMPLES);
    lesson_free(&lesson);
    model_free(&read);
    model_free(&model);
}

TEST(the_lstm_learns_order_and_inference_equals_the_trainer)
{
    struct model model = model_with_terms(MODEL_LSTM);
    struct lesson lesson = lesson_of(&model, make_sequence);
    struct tape *tape = memory_zeroed(1, sizeof *tape);

    lstm_fit(&lesson, (struct lstm *)model.parameters);

    struct model read = through_file(&model);

    array_each(sample, &lesson.samples) {
        float margin = model_margin(&read, &sample->terms);

        assert_true(margin == backprop_forward((struct lstm *)model.parameters, sample, tape));
        assert_int_equal(margin > 0, sample->is_error);
    }
    free(tape);
    lesson_free(&lesson);
    model_free(&read);
    model_free(&model);
}

/* The same seed drops the same units each time. */
static float margin_with_dropout(const struct model *model, const struct sample *sample,
                                 struct tape *tape)
{
    tape->rng.state = 3;
    tape->dropout = 0.25F;
    return backprop_forward((const struct lstm *)model->parameters, sample, tape);
}

TEST(the_gradient_matches_finite_differences)
{
    const float step = 2e-3F;
    struct model model = model_with_terms(MODEL_LSTM), slopes = model_with_terms(MODEL_LSTM);
    struct tape *tape = memory_zeroed(1, sizeof *tape), *base = memory_zeroed(1, sizeof *base);
    struct sample sample = {.terms = {(uint32_t[]){3, 1, 4, 1, 5, 9, 2}, 7, 0}};
    size_t count = model_parameter_count(&model), telling = 0;
    struct rng rng = {2};

    for (size_t i = 0; i < count; i++)
        model.parameters[i] = rng_around_zero(&rng, 0.4F);
    margin_with_dropout(&model, &sample, base);
    backprop_backward((struct lstm *)model.parameters, &sample, base, 1,
                      (struct lstm *)slopes.parameters);
    for (size_t i = 0; i < count; i++) {
        float kept = model.parameters[i], margins[2];
        bool is_smooth = true;

        for (int side = 0; side < 2; side++) {
            model.parameters[i] = side ? kept + step : kept - step;
            margins[side] = margin_with_dropout(&model, &sample, tape);
            is_smooth &= memcmp(tape->peaks, base->peaks, sizeof tape->peaks) == 0;
        }
        model.parameters[i] = kept;
        /* Where another step's output becomes the greatest, there is no one slope. */
        if (is_smooth)
            assert_float_equal((margins[1] - margins[0]) / (2 * step), slopes.parameters[i], 5e-4);
        telling += is_smooth && fabsf(slopes.parameters[i]) > 5e-3;
    }
    assert_true(telling > count / 10);
    free(tape);
    free(base);
    model_free(&slopes);
    model_free(&model);
}

/* Odd terms keep company only with odd ones, and even with even. */
static struct sample make_company(struct rng *rng)
{
    struct sample sample = {0};

    for (uint32_t parity = rng_below(rng, 2); sample.terms.count < SEQUENCE_LIMIT;)
        array_push(&sample.terms, 2 * rng_below(rng, TERMS / 2) + parity);
    return sample;
}

TEST(word2vec_puts_terms_near_those_that_keep_the_same_company)
{
    struct model model = model_with_terms(MODEL_LSTM);
    struct lesson lesson = lesson_of(&model, make_company);
    float embeddings[TERMS][LSTM_EMBEDDING];

    word2vec_fit(&lesson, embeddings);
    for (int term = 1; term < TERMS; term++) {
        float cosine = 0;

        for (int i = 0; i < LSTM_EMBEDDING; i++)
            cosine += embeddings[0][i] * embeddings[term][i];
        assert_true(term % 2 ? cosine < 0.5 : cosine > 0.8);
    }
    lesson_free(&lesson);
    model_free(&model);
}

static bool parses(struct bytes file)
{
    struct model model;
    struct error error;
    bool is_good = model_parse(&model, file, "m", &error) == 0;

    if (is_good)
        assert_true(isfinite(model_margin(&model, &(index_array){(uint32_t[]){0}, 1, 0})));
    model_free(&model);
    return is_good;
}

TEST(damage_is_refused_and_is_harmless_even_with_the_right_checksum)
{
    struct model model = model_with_terms(MODEL_SVM);
    struct buffer file = {0};
    struct rng rng = {9};
    int refused = 0;

    model_write(&model, &file);
    for (size_t size = 0; size < file.size; size++)
        assert_false(parses((struct bytes){file.data, size}));
    for (int round = 0; round < 5000; round++) {
        model_write(&model, &file);
        file.data[rng_below(&rng, (uint32_t)file.size)] ^= (uint8_t)(1 + rng_below(&rng, 255));
        assert_false(parses(buffer_bytes(&file)));

        uint32_t sum = (uint32_t)hash_bytes(file.data, file.size - sizeof sum);

        memcpy(file.data + file.size - sizeof sum, &sum, sizeof sum);
        refused += !parses(buffer_bytes(&file));
    }
    assert_true(refused > 1000);
    buffer_free(&file);
    model_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inference_from_a_file_equals_libsvm),
        cmocka_unit_test(the_lstm_learns_order_and_inference_equals_the_trainer),
        cmocka_unit_test(the_gradient_matches_finite_differences),
        cmocka_unit_test(word2vec_puts_terms_near_those_that_keep_the_same_company),
        cmocka_unit_test(damage_is_refused_and_is_harmless_even_with_the_right_checksum),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
