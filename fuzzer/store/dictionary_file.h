/* Dictionaries in the syntax of libFuzzer and AFL: "value", name="value" or name@level="value". */
#ifndef GIMLET_FUZZER_STORE_DICTIONARY_FILE_H
#define GIMLET_FUZZER_STORE_DICTIONARY_FILE_H

#include "common/base/intern.h"

enum {
    DICTIONARY_FILE_LIMIT = 1 << 24,
    DICTIONARY_TOKEN_LIMIT = 1 << 16,
};

/*
 * A bad line is skipped with a notice, as AFL++ does and its own dictionaries need. A file that has
 * only bad lines is an error. `name` is for messages, which give the line.
 */
int dictionary_parse(struct bytes text, const char *name, struct interned *tokens,
                     const struct notices *notices, struct error *error);
int dictionary_read(const char *path, struct interned *tokens, const struct notices *notices,
                    struct error *error);

#endif
