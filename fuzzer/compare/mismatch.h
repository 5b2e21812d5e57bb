/* Where two transcripts first disagree, leaving aside what is masked or varies by itself. */
#ifndef GIMLET_FUZZER_COMPARE_MISMATCH_H
#define GIMLET_FUZZER_COMPARE_MISMATCH_H

#include "fuzzer/compare/masks.h"
#include "fuzzer/compare/transcript.h"

/* A zeroed one masks little, and knows of no noise. */
struct matcher {
    struct label_set labels;
    struct masks masks;
    struct table noise; /* the places where two runs of one program have disagreed */
    struct buffer texts[2];
};

struct mismatch {
    uint32_t index;    /* of the two values; one transcript may end there */
    size_t offsets[2]; /* in their masked bytes */
    uint64_t place;    /* a hash of the label and of the words before */
};

/* Returns whether there is one. */
bool mismatch_find(struct matcher *matcher, const struct transcript *base,
                   const struct transcript *head, struct mismatch *mismatch);
/* Takes two runs of one program on one input, and ignores from now on where they disagree. */
void matcher_learn_noise(struct matcher *matcher, const struct transcript *first,
                         const struct transcript *second);
/* One side of a mismatch, as "parse() returns 3". The caller frees it. */
char *mismatch_describe(struct matcher *matcher, const struct transcript *transcript,
                        uint32_t index, size_t offset);
void matcher_free(struct matcher *matcher);

#endif
