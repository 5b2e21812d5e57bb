#include "classifier/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "classifier/describe.h"
#include "classifier/lstm.h"
#include "common/base/file.h"
#include "common/base/hash.h"

#define MAGIC "GIMLETEM"
#define REMEDY "Train it again with gimlet errors train, or use a model that came with this Gimlet."
/* No sum of parameters this small can overflow. */
#define PARAMETER_LIMIT 1e6F

const char *const model_kind_names[MODEL_KINDS] = {"svm", "lstm"};

struct cursor {
    struct bytes rest;
    bool failed;
};

size_t model_parameter_count(const struct model *model)
{
    uint32_t terms = model->terms.strings.count;

    return model->kind == MODEL_SVM ? terms + (size_t)1 : lstm_size(terms);
}

static void put_number(struct buffer *file, uint32_t number)
{
    for (int shift = 0; shift < 32; shift += 8)
        buffer_append_byte(file, (uint8_t)(number >> shift));
}

static void put_text(struct buffer *file, const void *text)
{
    buffer_append(file, text, strlen(text) + 1);
}

void model_write(const struct model *model, struct buffer *file)
{
    buffer_clear(file);
    buffer_append_text(file, MAGIC);
    put_number(file, MODEL_VERSION);
    put_text(file, DESCRIPTION_SCHEMA);
    put_number(file, model->kind);
    put_number(file, model->lexicon.classes.count);
    for (uint32_t i = 0; i < model->lexicon.classes.count; i++) {
        put_text(file, model->lexicon.words.strings.items[i].data);
        put_number(file, model->lexicon.classes.items[i]);
    }
    put_number(file, model->terms.strings.count);
    array_each(term, &model->terms.strings)
        put_text(file, term->data);
    for (size_t i = 0; i < model_parameter_count(model); i++) {
        uint32_t bits;

        memcpy(&bits, &model->parameters[i], sizeof bits);
        put_number(file, bits);
    }
    put_number(file, (uint32_t)hash_bytes(file->data, file->size));
}

/* NULL if there are not that many bytes. */
static const uint8_t *take(struct cursor *cursor, size_t size)
{
    const uint8_t *start = cursor->rest.data;

    cursor->failed |= size > cursor->rest.size;
    if (cursor->failed)
        return NULL;
    cursor->rest = (struct bytes){start + size, cursor->rest.size - size};
    return start;
}

static uint32_t take_number(struct cursor *cursor)
{
    const uint8_t *at = take(cursor, sizeof(uint32_t));

    return at ? at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24 : 0;
}

static const char *take_text(struct cursor *cursor)
{
    const uint8_t *text =
        take(cursor, strnlen((const char *)cursor->rest.data, cursor->rest.size) + 1);

    return text ? (const char *)text : "";
}

static void take_vocabularies(struct cursor *cursor, struct model *model)
{
    for (uint32_t left = take_number(cursor); left && !cursor->failed; left--) {
        const char *word = take_text(cursor);
        uint32_t classes = take_number(cursor);

        cursor->failed |= classes >> WORD_CLASSES != 0;
        lexicon_add(&model->lexicon, word, classes);
    }
    for (uint32_t left = take_number(cursor); left && !cursor->failed; left--)
        intern_text(&model->terms, take_text(cursor));
}

static bool take_body(struct cursor *cursor, struct model *model)
{
    uint32_t kind = take_number(cursor);

    model->kind = kind == MODEL_SVM ? MODEL_SVM : MODEL_LSTM;
    take_vocabularies(cursor, model);

    size_t count = model_parameter_count(model);

    if (cursor->failed || kind >= MODEL_KINDS || !model->terms.strings.count ||
        cursor->rest.size != (count + 1) * sizeof(uint32_t))
        return false;
    model->parameters = memory_zeroed(count, sizeof(float));
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = take_number(cursor);

        memcpy(&model->parameters[i], &bits, sizeof bits);
        if (!(fabsf(model->parameters[i]) <= PARAMETER_LIMIT))
            return false;
    }
    return true;
}

static bool is_whole(struct bytes file)
{
    size_t size = file.size - sizeof(uint32_t);
    struct cursor end = {.rest = {file.data + size, sizeof(uint32_t)}};

    return take_number(&end) == (uint32_t)hash_bytes(file.data, size);
}

int model_parse(struct model *model, struct bytes file, const char *name, struct error *error)
{
    struct cursor cursor = {.rest = file};
    const uint8_t *magic = take(&cursor, strlen(MAGIC));

    *model = (struct model){0};
    if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0)
        return error_set(error, "%s is not a Gimlet model\n" REMEDY, name);

    uint32_t version = take_number(&cursor);

    if (version > MODEL_VERSION)
        return error_set(
            error, "the model %s has format %u, which is newer than this Gimlet's %d\n" REMEDY,
            name, version, MODEL_VERSION);
    if (!is_whole(file))
        return error_set(error, "the model %s is truncated or corrupt\n" REMEDY, name);
    if (strcmp(take_text(&cursor), DESCRIPTION_SCHEMA) != 0)
        return error_set(
            error, "the model %s has another feature schema than this Gimlet's\n" REMEDY, name);
    return take_body(&cursor, model) ? 0
                                     : error_set(error, "the model %s is corrupt\n" REMEDY, name);
}

char *model_path(const char *name, const char *home)
{
    struct stat status;

    if (name && stat(name, &status) == 0 && S_ISREG(status.st_mode))
        return string_copy(name);
    if (!name)
        name = model_kind_names[DEFAULT_MODEL_KIND];
    for (size_t kind = 0; kind < MODEL_KINDS; kind++)
        if (strcmp(name, model_kind_names[kind]) == 0) {
            char *file = string_format(MODEL_FOLDER "%s.model", name),
                 *path = path_join(home, file);

            free(file);
            return path;
        }
    return string_copy(name);
}

int model_load(struct model *model, const char *path, struct error *error)
{
    struct buffer file = {0};
    struct error cause;
    int status;

    *model = (struct model){0};
    if (file_read(path, MODEL_SIZE_LIMIT, &file, &cause) < 0)
        status = error_set(error, "no model: %s\n" REMEDY, cause.message);
    else
        status = model_parse(model, buffer_bytes(&file), path, error);
    buffer_free(&file);
    return status;
}

void model_free(struct model *model)
{
    lexicon_free(&model->lexicon);
    intern_free(&model->terms);
    free(model->parameters);
    model->parameters = NULL;
}

float model_margin(const struct model *model, const index_array *terms)
{
    if (model->kind == MODEL_LSTM)
        return lstm_margin((const struct lstm *)model->parameters, terms->items, terms->count);

    float margin = model->parameters[model->terms.strings.count];

    array_each(term, terms)
        margin += model->parameters[*term];
    return margin;
}
