/*
 * A test case: an input, with the arguments and the injected failure that it needs, if any.
 *
 * On disk the input is a plain file. Its extras lie beside it, in EXTRAS_FOLDER/NAME.json.
 */
#ifndef GIMLET_FUZZER_EXEC_TEST_CASE_H
#define GIMLET_FUZZER_EXEC_TEST_CASE_H

#include "common/base/buffer.h"
#include "common/base/hash.h"
#include "common/formats/protocol.h"

#define EXTRAS_FOLDER ".extras"

/* Someone else owns what it points to. */
struct test_case {
    struct bytes input;
    const struct extras *extras; /* or NULL */
};

/* A zeroed one is empty. */
struct owned_case {
    struct buffer input;
    struct extras extras;
};

static inline bool extras_are_empty(const struct extras *extras)
{
    return !extras ||
           (!extras->arguments_size && !extras->injection.call && !extras->compares_fills);
}

static inline bool case_is_injected(struct test_case test)
{
    return test.extras && test.extras->injection.call;
}

/* `word` is each argument in turn. */
#define arguments_each(word, extras)                                                               \
    for (const char *word = (extras)->arguments;                                                   \
         word < (extras)->arguments + (extras)->arguments_size;                                    \
         word += __builtin_strlen(word) + 1)

/* Returns false if there is no room. */
bool extras_add_argument(struct extras *extras, const char *word);

/* `test` may be the view of `owned` itself. */
void case_assign(struct owned_case *owned, struct test_case test);
struct test_case case_view(const struct owned_case *owned);
void case_free(struct owned_case *owned);

/* The name of its file in a corpus: a hash of its input, and of its extras if it has any. */
void case_name(struct test_case test, char name[HASH_NAME_SIZE]);
/* Takes the first `cut` bytes of a longer input. If that is 0, one past INPUT_LIMIT is an error. */
int case_read(const char *path, size_t cut, struct owned_case *owned, struct error *error);
/* As file_replace(). The extras come first, so that no reader sees the input without them. */
int case_write(const char *path, const char *staging, struct test_case test, struct error *error);

#endif
