/* All that one run gave back, as a list of labelled values. */
#ifndef GIMLET_FUZZER_COMPARE_TRANSCRIPT_H
#define GIMLET_FUZZER_COMPARE_TRANSCRIPT_H

#include "common/base/intern.h"
#include "fuzzer/exec/recording.h"

struct label {
    const char *text; /* what goes before a value, as "parse() returns" */
    bool is_field;    /* it is part of the last value that is not a field */
    bool is_stream;   /* how its bytes are divided among calls does not matter */
};

/* Those that both programs have. A zeroed one has the fixed ones alone. */
struct label_set {
    ARRAY(struct label) list;
    struct table by_number;
    struct interned texts;
};

void label_set_add(struct label_set *labels, uint32_t number, struct label label);
/* NULL for a number that is no label's. */
const struct label *label_set_find(const struct label_set *labels, uint32_t number);
void label_set_free(struct label_set *labels);

struct value {
    uint32_t label;
    enum logged_type type;
    struct range bytes; /* in the transcript's data */
};

/* A zeroed one is empty, and one can be filled again and again. */
struct transcript {
    ARRAY(struct value) values;
    struct buffer data;
};

void transcript_clear(struct transcript *transcript);
void transcript_add(struct transcript *transcript, uint32_t label, enum logged_type type,
                    struct bytes bytes);
/* Adds the values of a log, up to the first that is not sound. */
void transcript_add_log(struct transcript *transcript, const struct label_set *labels,
                        struct bytes log);
/* Adds a file's name and content, if it can be read. */
void transcript_add_file(struct transcript *transcript, const char *name, const char *path);
void transcript_free(struct transcript *transcript);

static inline struct bytes value_bytes(const struct transcript *transcript,
                                       const struct value *value)
{
    return (struct bytes){buffer_bytes(&transcript->data).data + value->bytes.first,
                          value->bytes.count};
}

/* 0 for a value that is not a number. */
uint64_t value_word(const struct transcript *transcript, const struct value *value);
/* Equal for values of one label, type and rough size. `index` may be past the end. */
uint64_t transcript_class(const struct transcript *transcript, uint32_t index);

#endif
