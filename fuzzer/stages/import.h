/* Test cases that come from files: earlier findings, seeds, the corpus folder and other workers. */
#ifndef GIMLET_FUZZER_STAGES_IMPORT_H
#define GIMLET_FUZZER_STAGES_IMPORT_H

#include "fuzzer/evaluator.h"
#include "fuzzer/exec/input_files.h"

/* Set the first three fields, and zero the rest. */
struct importer {
    struct evaluator *evaluator;
    int (*progress)(void *context, struct error *error); /* called after each file */
    void *context;
    struct input_files first;
    struct table read; /* by path and size */
    bool has_dropped_arguments;
    struct input_files spare; /* the spare seeds that have had to wait */
    uint32_t next_spare;
    uint64_t spare_time; /* that all spare seeds have taken */
    uint64_t due;        /* the next look at the folders */
};

/* Lists what is there at the start, and from that sets the search's limit on size. */
int import_list(struct importer *importer, struct error *error);
/* Runs what was listed. The corpus then has an entry, unless the search is over. */
int import_first(struct importer *importer, struct error *error);
/* Runs the files that others have put in the corpus folder or among the seeds since, and some of
   the spare seeds. */
int import_new(struct importer *importer, struct error *error);
/* Says how many spare seeds have not run, if any. */
void import_tell_left_out(const struct importer *importer);
void importer_free(struct importer *importer);

#endif
