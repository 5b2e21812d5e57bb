/*
 * The frontier: what stands between a set of inputs and the code that they have not run.
 *
 *     frontier_init(&frontier, &coverage);
 *     frontier_rank(&frontier);                      every blocker, best first; or
 *     frontier_add_before(&frontier, block);         just those in the way of some blocks
 *     frontier_examine(&frontier, target, ...);      optional: what their comparisons saw
 *     frontier_describe(&frontier, index, &text);
 */
#ifndef GIMLET_REPORT_FRONTIER_H
#define GIMLET_REPORT_FRONTIER_H

#include "graph/command_options.h"
#include "report/observed_comparison.h"

/* What a blocker's condition seems to hang on, which decides the remedy. */
enum dependence {
    DEPENDS_UNKNOWN,
    DEPENDS_ON_INPUT,      /* a seed or a dictionary can open it */
    DEPENDS_ON_SETTING,    /* no input moves it: an argument, the environment or the harness does */
    DEPENDS_ON_ALLOCATION, /* it waits for an allocation to fail */
};

struct frontier {
    const struct coverage *coverage;
    struct terrain terrain;
    blocker_array blockers;
    ARRAY(struct observed_comparison) comparisons; /* one for each blocker */
    command_option_array options;
    uint32_t *writers;        /* by string: what writes a variable or field of that name */
    struct table added, ways; /* for frontier_add_before(): its blockers by line, and their ways */
};

/* It starts with no blockers. The coverage must outlive it. */
void frontier_init(struct frontier *frontier, const struct coverage *coverage);
void frontier_free(struct frontier *frontier);

/* Lists every blocker, best first. The frontier must have none yet. */
void frontier_rank(struct frontier *frontier);

/* The index of the first blocker of the same line, or NONE. */
uint32_t frontier_find(const struct frontier *frontier, const struct blocker *blocker);

/*
 * Returns the index of the nearest blocker on a way to a block, which is added unless an earlier
 * call gave one of the same line. NONE means that nothing which has run leads there. A block that
 * was reached is its own dead end: that is the answer for its lines after a crash.
 */
uint32_t frontier_add_before(struct frontier *frontier, uint32_t block);

/* The part of a coverage that one target contributed. */
struct contribution {
    struct target *target;
    struct range inputs;
    const uint32_t *blocks; /* the coverage's for each of the target's; NULL if they are the same */
};

/* Replays the inputs with the blockers' comparisons logged, and fills in the observed comparisons.
 */
int frontier_examine(struct frontier *frontier, const struct contribution *contribution,
                     struct error *error);

/* The input that came closest or else the smallest that got there, or NULL if start-up did. */
const char *frontier_nearest_input(const struct frontier *frontier, uint32_t index);
/* The input that fails there, if no run gets past the blocker for that reason. Otherwise NONE. */
uint32_t frontier_crash(const struct frontier *frontier, uint32_t index);
enum dependence frontier_dependence(const struct frontier *frontier, uint32_t index);
/* "unknown", "input", "setting" or "allocation". */
const char *dependence_name(enum dependence dependence);

/* For frontier_init(). The caller frees the result. */
uint32_t *writers_find(const struct coverage *coverage);

/* These append printable text. As "never went to line 88", or "never took case 7". */
void frontier_describe_way(const struct frontier *frontier, uint32_t index, struct buffer *out);
/* As "== 0x47414d41" and "0x47414d00". Returns false, and appends nothing, if they are unknown. */
bool frontier_describe_values(const struct frontier *frontier, uint32_t index,
                              struct buffer *wanted, struct buffer *closest);
/* As "--dither or -d". Returns false, and appends nothing, if no option seems to open it. */
bool frontier_describe_options(const struct frontier *frontier, uint32_t index, struct buffer *out);
/* All of it, as "never went to line 88 in 12 tries by 3 inputs; wants == 7, closest 5; ...". */
void frontier_describe(const struct frontier *frontier, uint32_t index, struct buffer *out);

#endif
