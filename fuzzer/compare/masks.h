/*
 * What differs between two builds though their behaviour does not: folders, versions, build times,
 * and the files, lines and functions that messages name. Each mask goes by what the two programs
 * really hold, so that a date or a path that comes from the input is still compared.
 */
#ifndef GIMLET_FUZZER_COMPARE_MASKS_H
#define GIMLET_FUZZER_COMPARE_MASKS_H

#include "fuzzer/exec/target.h"
#include "patchmap/diff/change.h"

/* A zeroed one masks only addresses and scratch folders. */
struct masks {
    string_array folders;   /* and the programs' own paths; longest first */
    string_array stamps;    /* versions, dates and times that only one of the programs holds */
    struct table files;     /* by the hash of a source file's last name */
    struct table functions; /* by the hash of a name: which of the two has it */
    const struct change *change;
};

/* `change` may be NULL, and must otherwise outlive the masks. */
void masks_open(struct masks *masks, const struct target *base, const struct target *head,
                const struct change *change);
void masks_close(struct masks *masks);

/* Replaces `out` with the text, in which each folder and stamp has a placeholder. */
void masks_apply(const struct masks *masks, struct bytes text, struct buffer *out);

/* Takes the next word, or else the next byte, off `rest`. It is empty at the end. */
struct bytes next_word(struct bytes *rest);
/* Whether two words that differ stand for the same. `before` is the text up to the head's. */
bool masks_excuse(const struct masks *masks, struct bytes before, struct bytes base,
                  struct bytes head);
bool masks_name_source(const struct masks *masks, struct bytes word);

#endif
