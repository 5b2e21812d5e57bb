/* What went wrong in a run, where, and which bug that makes it. */
#ifndef GIMLET_FUZZER_TRIAGE_FAULT_H
#define GIMLET_FUZZER_TRIAGE_FAULT_H

#include "fuzzer/exec/executor.h"
#include "fuzzer/triage/symbolizer.h"

/* What it takes to see a fault. */
enum fault_category {
    FAULT_ORDINARY,
    FAULT_UNINITIALIZED,
    FAULT_INJECTED,
};

/* A zeroed one is empty, and one can be filled again and again. */
struct fault {
    enum outcome outcome;
    char kind[64];
    frame_array stack;   /* innermost first */
    uint32_t site;       /* the frame of the program's own that is to blame, or NONE */
    const char *culprit; /* the function that the bug is named after, or NULL */
    uint64_t bug;        /* equal for all faults of one bug, in any process */
    uint64_t former_bug; /* what `bug` was while it held line numbers, as older folders do */
    uint64_t variant;    /* also tells lines apart */
    bool is_recovered;   /* the run went on after it */
    struct buffer output;
    enum fault_category category;
    struct buffer cause; /* unless ordinary: a line that names the call or memory, then its stack */
};

/* The faults of one run: the one that ended it, those that it went on from, and then its leaks. */
typedef ARRAY(struct fault) fault_array;

struct examiner *examiner_create(const struct program *program);
void examiner_free(struct examiner *examiner);
struct symbolizer *examiner_symbolizer(const struct examiner *examiner);
/* Names the bug anew, after a change to the fault's kind or stack. */
void examiner_identify(struct examiner *examiner, struct fault *fault);

/* Describes the failed run that an executor has just returned. */
void fault_examine(struct fault *fault, struct examiner *examiner, const struct executor *executor,
                   const struct run *run);
/* As fault_examine(), but replaces `faults` with all those of any run. */
void faults_examine(fault_array *faults, struct examiner *examiner, const struct executor *executor,
                    const struct run *run);
/* Replaces `faults` with those that ASan printed for a run that had no executor. */
void faults_read_report(fault_array *faults, struct examiner *examiner, struct bytes output);
void fault_free(struct fault *fault);
void faults_free(fault_array *faults);

/* Equal for faults on one line, whatever their kinds. */
uint64_t fault_line(const struct fault *fault);

/* As "heap-buffer-overflow in parse_string cJSON.c:88". */
void fault_headline(const struct fault *fault, struct buffer *out);
/* The headline, the stack and the program's own words. Sources are named from `root`, unless it is
 * NULL. */
void fault_report(const struct fault *fault, const char *root, struct buffer *out);

#endif
