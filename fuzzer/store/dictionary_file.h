/* Dictionaries in the syntax of libFuzzer and AFL: "value", name="value" or name@level="value". */
#ifndef GIMLET_FUZZER_STORE_DICTIONARY_FILE_H
#define GIMLET_FUZZER_STORE_DICTIONARY_FILE_H

#include "common/base/intern.h"

enum {
    DICTIONARY_FILE_LIMIT = 1 << 24,
    DICTIONARY_TOKEN_LIMIT = 1 << 16,
};

/* `name` is for errors, which give the line. */
int dictionary_parse(struct bytes text, const char *name, struct interned *tokens,
                     struct error *error);
int dictionary_read(const char *path, struct interned *tokens, struct error *error);

#endif
