/* What gimlet ci found out about a change, apart from any program, for the writers to show. */
#ifndef GIMLET_CI_VERDICT_H
#define GIMLET_CI_VERDICT_H

#include "ci/symptom.h"
#include "fuzzer/store/differences.h"

#include "report/line_status.h"

/* In the folder of the results. */
#define DRAFT_SOURCE "drafts/draft.c"

enum standing {
    STANDING_NEW,
    STANDING_NEWLY_REACHABLE,
    STANDING_EXISTING,
    STANDINGS,
};

/* The bits of --fail-on: one for each standing, and then these. */
enum fail_on {
    FAIL_ON_NONE = 1 << STANDINGS,
    FAIL_ON_CRASH = FAIL_ON_NONE << 1,
    FAIL_ON_LEAK = FAIL_ON_NONE << 2,
    FAIL_ON_HANG = FAIL_ON_NONE << 3,
    FAIL_ON_MEMORY = FAIL_ON_NONE << 4,
    FAIL_ON_UNINITIALIZED = FAIL_ON_NONE << 5,
    FAIL_ON_INJECTED = FAIL_ON_NONE << 6,
    /* These only inform unless they are named, and naming them takes nothing else away. */
    FAIL_ON_BEHAVIOR = FAIL_ON_NONE << 7,
    FAIL_ON_SLOWDOWN = FAIL_ON_NONE << 8,
    FAIL_ON_DRAFT = FAIL_ON_NONE << 9,
    FAIL_ON_HIDDEN = FAIL_ON_NONE << 10,
};

#define FAIL_ON_WORDS                                                                              \
    "new|newly-reachable|existing|none|crash|leak|hang|memory|uninitialized|injected|behavior|"    \
    "slowdown|draft|hidden"

struct judged {
    char *id;
    char *program;
    bool is_reproduced, is_from_draft, is_accepted;
    bool was_hidden;        /* by a crash that the change mends, so it only informs */
    symptom_array symptoms; /* one for each test case that shows it; never empty */
    uint32_t chief;         /* the one that decides its standing */
    enum standing standing;
    bool fails; /* the run */
};

/* A branch in the way of changed lines. */
struct obstacle {
    char *file;
    uint32_t line;
    char *code, *description;
    char *nearest_input; /* or NULL */
    uint64_t remoteness; /* of its program from the change, to choose among several */
};

struct verdict_line {
    char *file, *code;
    uint32_t line;
    bool is_deletion;
    enum line_state state;
    char *function;           /* or NULL */
    char *witness;            /* NULL unless an input reached it */
    uint32_t obstacle;        /* or NONE */
    bool is_test;             /* it is in a test or an example */
    bool is_reached_by_draft; /* which does not alter the state that other programs gave it */
};

enum result {
    RESULT_PASS,
    RESULT_UNTOUCHED, /* the change is prose, or leaves the programs as they were: a pass */
    RESULT_FAIL,
    RESULT_NOT_REACHED,
};

struct tried_program {
    char *name, *folder;
    uint64_t runs;
    bool is_same, is_draft;
    bool has_asan;
};

/* A zeroed one is empty. It owns all of its strings, and paths are as the user would type them. */
struct verdict {
    enum result result;
    char *folder, *base;
    ARRAY(struct tried_program) programs;
    bool has_base_build;
    ARRAY(struct judged) findings; /* by standing */
    struct differences differences[DIFFERENCE_KINDS];
    unsigned fail_on;
    const string_array *accepted;
    ARRAY(struct verdict_line) lines;
    ARRAY(struct obstacle) obstacles;
    uint32_t blocks, blocks_reached; /* of the marks */
    uint64_t runs;
    double seconds;
};

void verdict_free(struct verdict *verdict);
void verdict_clear_lines(struct verdict *verdict);

bool fail_on_counts(unsigned fail_on, enum standing standing, const struct symptom *symptom);
bool difference_is_from_draft(const struct verdict *verdict, const struct difference *difference);
bool difference_fails(const struct verdict *verdict, enum difference_kind kind,
                      const struct difference *difference);

#define differences_each(difference, kind, verdict)                                                \
    for (enum difference_kind kind = 0; kind < DIFFERENCE_KINDS; kind++)                           \
        array_each(difference, &(verdict)->differences[kind].list)

/* Whether any of the change ran. */
bool verdict_is_reached(const struct verdict *verdict);

/* "new", "newly reachable" or "existing". */
const char *standing_name(enum standing standing);

static inline const struct symptom *judged_chief(const struct judged *finding)
{
    return &finding->symptoms.items[finding->chief];
}

#endif
