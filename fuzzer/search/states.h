/*
 * The invariant channel. Its features are *states*: a set of invariants that fail together in a
 * block, with the way out of the block.
 *
 * There is no end of such sets, so two things limit the inputs that are kept for them. A block that
 * goes on yielding inputs has its noisiest invariant retired: the one that mutations break most
 * often. And the channel has a budget, the later parts of which go only to ever larger sets.
 */
#ifndef GIMLET_FUZZER_SEARCH_STATES_H
#define GIMLET_FUZZER_SEARCH_STATES_H

#include "fuzzer/exec/executor.h"
#include "fuzzer/search/lottery.h"

struct states;

struct state_figures {
    uint32_t invariants, violated, retired;
    uint32_t states;
    uint32_t inputs; /* kept for a state alone */
};

/* Call before the executor starts. With an ordinary build, the channel has nothing to do. */
struct states *states_create(const struct program *program, struct executor *executor, bool is_on);
/* Call once the executor has started. */
void states_warn_if_idle(const struct states *states, const struct target_options *options);
void states_free(struct states *states);

/* After each order, with the number of its runs. May stop the executor, to switch hooks off. */
void states_note_order(struct states *states, uint32_t runs);
/* For the input of the executor's last order, before it is mutated or joins the corpus. */
void states_note_parent(struct states *states);
void states_note_kept(struct states *states, const struct corpus *corpus,
                      const struct trace *trace);
/* For a feature of any channel that a second run of its input did not repeat. */
void states_note_unstable(struct states *states, uint32_t feature);

/* Leaves the lottery empty while there is no state. */
void states_weigh(const struct states *states, const struct corpus *corpus,
                  struct lottery *lottery);

/* How many kept inputs violate one of the program's checks. NONE if too many to go on counting. */
uint32_t states_violators(const struct states *states, uint32_t invariant);
struct state_figures states_figures(const struct states *states);

#endif
