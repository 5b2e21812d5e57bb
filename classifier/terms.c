#include "classifier/terms.h"

#include <stdlib.h>
#include <string.h>

#include "classifier/describe.h"

enum {
    TERM_SIZE = 64
};

struct encoder {
    enum model_kind kind;
    const struct interned *vocabulary;
    index_array *indexes;
};

static char *put(char *at, struct bytes term)
{
    at = mempcpy(at, term.data, MIN(term.size, TERM_SIZE - 1));
    *at = '\0';
    return at;
}

void terms_each(enum model_kind kind, struct bytes description,
                void (*take)(void *context, const char *term), void *context)
{
    char joined[2 * TERM_SIZE], *own = joined;
    bool in_facts = true;

    for (struct bytes term; description_next(&description, &term);) {
        bool is_heading = term.data[0] >= 'A' && term.data[0] <= 'Z';

        if (kind == MODEL_SVM && (is_heading || own == joined)) {
            own = put(joined, term);
            if (!is_heading)
                take(context, joined);
            *own++ = is_heading ? ':' : '&';
            in_facts = !is_heading;
            continue;
        }
        put(own, term);
        take(context, joined);
        if (kind == MODEL_SVM && in_facts)
            take(context, own);
    }
}

static void encode_term(void *context, const char *term)
{
    const struct encoder *encoder = context;
    uint32_t index = intern_find(encoder->vocabulary, term);

    if (encoder->kind == MODEL_SVM ? index != NONE : encoder->indexes->count < SEQUENCE_LIMIT)
        array_push(encoder->indexes, index == NONE ? 0 : index);
}

static int by_index(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

void terms_encode(enum model_kind kind, const struct interned *vocabulary, struct bytes description,
                  index_array *indexes)
{
    uint32_t kept = 0;

    indexes->count = 0;
    terms_each(kind, description, encode_term, &(struct encoder){kind, vocabulary, indexes});
    if (kind != MODEL_SVM)
        return;
    array_sort(indexes, by_index);
    array_each(index, indexes)
        if (!kept || indexes->items[kept - 1] != *index)
            indexes->items[kept++] = *index;
    indexes->count = kept;
}

/* Names differ from project to project, so they count for less than facts do. */
float term_scale(const char *term)
{
    return *term >= 'A' && *term <= 'Z' ? 0.5F : 1;
}
