/*
 * How the workers of a team hear of each other: each has a journal in the team's folder.
 *
 * A journal has one writer. It starts with the worker's figures, which are overwritten in place and
 * carry a checksum, and goes on with records, which are only appended. Every write and read opens
 * and closes the file, so close-to-open consistency is all that is asked of NFS. A reader keeps its
 * place in each journal, so a sync costs an open per worker and a read of what is new.
 */
#ifndef GIMLET_FUZZER_STORE_JOURNAL_H
#define GIMLET_FUZZER_STORE_JOURNAL_H

#include "common/base/table.h"
#include "fuzzer/store/stats.h"

enum record_kind {
    RECORD_INPUT = 'i',   /* its name in the corpus folder */
    RECORD_FINDING = 'f', /* see workers_describe_finding() */
    RECORD_NOTICE = 'n',
    RECORD_ERROR = 'e', /* what ended the worker */
};

struct journal {
    char *path;
    uint64_t size;
    struct buffer unwritten;
};

/* Gives it a name that no other worker on any host has. The file appears at the first flush. */
void journal_init(struct journal *journal, const char *team);
void journal_add(struct journal *journal, enum record_kind kind, const char *text);
int journal_flush(struct journal *journal, const struct stats *figures, struct error *error);
void journal_free(struct journal *journal);

struct journal_place {
    uint64_t offset;
    uint64_t checksum;
    struct stats figures;
};

/* A zeroed one has read nothing. */
struct journal_reader {
    struct table by_name;
    ARRAY(struct journal_place) workers;
};

struct record_listener {
    int (*take)(void *context, enum record_kind kind, const char *text, struct error *error);
    void *context;
};

/* Brings every worker's figures up to date, and passes on the records that are new. */
int journals_read(struct journal_reader *reader, const char *team, struct record_listener listener,
                  struct error *error);
void journal_reader_free(struct journal_reader *reader);

#endif
