/*
 * The numbers that set the policy of the search. The odds of the single mutations stand beside
 * them in runtime/mutate/, which is linked into the target and cannot include this.
 */
#ifndef GIMLET_FUZZER_TUNING_H
#define GIMLET_FUZZER_TUNING_H

#include "common/base/clock.h"

/* A turn must outweigh the hand-off to the target, which takes some microseconds. */
#define SHORTEST_TURN (2 * MILLISECOND)
/* The adaptive timeout is never below this, so that a busy machine does not stop ordinary runs. */
#define LEAST_TIMEOUT (20 * MILLISECOND)
#define OPENING_TIME (300 * MILLISECOND)
#define MINIMIZE_TIME (2 * SECOND)
/* Samplers take a weight's root, and effort grows as the root of that, so this leaves an eighth. */
#define MINOR_FAVOUR (1.0F / 4096)
/* Most turns let an input grow by little, so that runs stay short and bytes stay meaningful. */
#define GROWTHS 16, 32, 64, 64, 128, 256, 1024, INPUT_LIMIT
/* A feature's weight by its enum nearness to the change. Far ones have a sampler of their own. */
#define NEARNESS_WEIGHTS 1, 1, 8, 16, 32, 128
/* The turns that go to the search at large, which bound how much a wrong aim can cost. */
#define LEAST_UNAIMED 0.2
#define MOST_UNAIMED 0.5

/* The least shares of the costly stages. Most programs have no use for some of them. */
#define LENGTHS_SHARE 0.04
#define CHECKSUMS_SHARE 0.04
#define INFLUENCE_SHARE 0.03
#define REMOVED_TESTS_SHARE 0.03
#define GROWTH_SHARE 0.02
#define AIMED_GROWTH_SHARE 0.08 /* it seldom finds edges, but a change is fuzzed for its faults */
#define LARGEST_SHARE 0.5       /* havoc feeds them all */

/* The costly checks of gimlet ci. Before an input runs the change they can show only old bugs. */
#define COSTLY_CHECKS_SHARE 0.13
#define COSTLY_CHECKS_EARLY_SHARE 0.02
/* In the order of enum costly_check. Wrong results are the commonest of these bugs. */
#define COSTLY_CHECK_WEIGHTS 2, 3, 4, 3
/* They start with this much, so that they see the seeds at once. */
#define FIRST_CHECKS_TIME (400 * MILLISECOND)
/* Work that still waits may go on past the end. A short campaign has had little to share, so its
   checks get all of this, which fades to the least as the campaign gets longer. */
#define LONGEST_OVERTIME (2 * SECOND)
#define LEAST_OVERTIME (50 * MILLISECOND)
#define SHORT_CAMPAIGN (10 * SECOND)

/* Options can make an input very slow, and the first turns are short, since no run is timed yet. */
#define SHORTEST_OPTIONS_TURN (200 * MILLISECOND)

/* Each is just past a common limit, and the steps let a slow piece stop early. */
#define GROWTH_COPIES 70, 270, 1100, 4200, 66000, LARGEST_GROWTH
#define GROWTH_TIMEOUT (250 * MILLISECOND)
/* Decoding is tried at every place of an input, so only this far into it. */
#define LONGEST_DECODED 1024U

enum {
    /* Without --max-len: at least this, and room for the largest seed up to the second. */
    USUAL_MAX_SIZE = 1 << 14,
    LARGEST_USUAL_SEED = 1 << 20,

    /* Turns. They are of about equal time, so a slow input gets fewer runs. */
    RUNS_PER_TURN = 128,    /* of typical length: few enough that new entries soon get theirs */
    COUNTED_RUNS = 256,     /* in a turn that is measured in runs */
    RUN_TIME_MEMORY = 16,   /* batches in the running mean of a run's time */
    RUN_TIME_RISE = 3,      /* no batch counts as more than this many times that mean */
    TIMEOUT_IN_RUNS = 20,   /* a run that is this much slower than most is stopped, */
    TIMEOUT_IN_PARENTS = 4, /* unless its parent is slow too */
    LOGGING_SLOWDOWN = 16,  /* of a run with every hook armed, at worst */
    PARTIAL_LOGGING_SLOWDOWN = 2, /* and with a few */
    SLOW_MILLISECONDS = 10, /* a slower entry, if it is also atypical, waits for its first turn */
    YIELD_MEMORY = 1 << 16, /* runs after which a stage's finds count half */
    SHARE_MEMORY = 64,      /* finds in the running mean of a costly stage's part of them */
    CHEAP_RUNS = 2048,      /* before any costly stage: many bugs are one edit from a seed */
    SPARE_SHARE = 4, /* past their own time, spare seeds leave the search three parts in four */

    /* The opening, of havoc alone, ends after OPENING_TIME, these runs, or this part of --runs. */
    OPENING_RUNS = 8192,
    OPENING_PART = 32,

    /* The scheduler. Weighing takes time in proportion to the corpus. */
    ITEMS_PER_REDRAW = 2048, /* one more turn between weighings for this many features */
    FRESH_ODDS = 2,          /* one turn in this many goes to an entry that has had none */

    /* Focus. Binary inputs share a layout, so a field that mattered in one is tried in all. */
    FOCUS_MARGIN = 8, /* the rest of a field whose one byte changed */
    WIDEST_FIELD = 16,
    FOCUS_RANGES = 8,
    FOCUS_DRAWS = 64,

    /* Input-to-state. Its share of a turn follows its yield, between these. */
    LEAST_EDITS = 32,
    USUAL_EDITS = 64,
    MOST_EDITS = 1024,
    TURNS_PER_CMPLOG = 4,  /* the log of an entry changes only if the entry does */
    OPEN_ALLOWANCE = 2048, /* fruitless edits before a hook with an untaken way is passed over */
    CLOSED_ALLOWANCE = 64, /* and before one whose ways have all been taken is */
    AIMED_FACTOR = 16,     /* of both, near the change */
    URGENT_TRIES = 64,     /* a hook with fewer goes first */
    CASES_TRIED = 8,       /* of a switch's cases that have been taken */
    LEARNT_TOKENS = 4096,  /* operands may be made from the input, and so be endless */

    DECODING_TRIES = 16, /* a hook with fewer also has its operands looked for in encoded text */

    /* Influence. Each byte takes a run with every comparison logged. */
    INFLUENCE_WINDOW = 256,
    INFLUENCE_VISITS = 4, /* entries in which one comparison is looked at */
    EDITS_PER_BYTE = 16,  /* a byte that changes the path changes every later operand */

    /* Length fields. An entry takes a run for each candidate, and several for each suspect. */
    LENGTH_CANDIDATES = 128,
    LENGTH_STEP = 8,   /* keeps fields aligned, and seldom carries out of a byte */
    LEAST_LOSS = 2,    /* edges; a single one mostly comes from a value that is only data */
    LENGTH_PASSES = 3, /* each uncovers at least one more level of nesting */

    /* Checksums. A mutant takes a run for each round, and one more to be judged. */
    CHECKSUM_MUTANTS = 128,
    CHECKSUM_GROWTH = 128, /* bytes, about as in most turns of havoc */
    CHECKSUM_ROUNDS = 6,
    CHECKSUM_VALUES = 16,  /* more than one comparison has magic numbers */
    CHECKSUM_TRIALS = 512, /* mutants, so that a sum over a small part of the input shows too */

    /* Options. A turn ends once its mutants find no edge: so many in a row, and one an option. */
    OPTIONS_PATIENCE = 6,
    OPTIONS_TURN_LENGTHS = 2,       /* runs with options are slower than the turn allowed for */
    OPTION_SOLUTIONS_PER_TURN = 48, /* three for each comparison: the number and its neighbours */
    MOST_OPTIONS_CHOSEN = 8,        /* a longer line mostly holds two that exclude each other */
    OPTION_REPEAT_ODDS = 16,        /* a repeat seldom does more than count in the loop over argv */
    OPTIONS_PER_NEW_INPUT = 6,      /* in rotation, so that each is soon tried on some new input */

    /* Growth. A megabyte passes 16-bit counters, and overflows the stack by recursion. */
    LARGEST_GROWTH = 1 << 20,
    LARGEST_GROWING_ENTRY = 4096,
    GROWTH_PIECES = 8,
    DEEP_GROWTH_PIECES = 32,
    PERSISTENCE_ODDS = 4,
    LIMIT_EFFORT = 8, /* bisections for one edge, with inputs of usual size */

    /* Lightening. Under ASan a block of this size takes some milliseconds, as long as a turn. */
    HEAVY_BLOCK = 8 << 20,
    BLOCK_SLACK = 64,         /* a header or a terminator may come on top of the field's multiple */
    LEAST_HEAVY_FIELD = 4096, /* a smaller number divides any size, within that slack, too often */
    LIGHTENING_TRIES = 24,    /* a wrong guess is as slow as the entry */

    /* Removed tests. The base gets about half as many runs in a turn as the head. */
    BASE_ENTRIES_PER_TURN = 2,
    BASE_EDITS_PER_ENTRY = 32,
    BASE_PLACES = 4,            /* of one operand, so that a common value leaves edits for others */
    BASE_EDITS_PER_HOOK = 1024, /* one that these have not moved may not depend on the input */
    FREE_BASE_EDITS = 2048,     /* leads are worth most early; later the stage keeps to its share */
    MOST_KEPT_FOR_BASE = 128,   /* entries that show nothing new on the head dilute the corpus */
    LEADS_PER_WAY = 8,          /* the first may lack something else that a fault needs */

    /* Transplanting: enough seeds to meet each kind of file, and about a field's bytes. */
    TRANSPLANT_HOSTS = 48,
    TRANSPLANT_WINDOW = 16,

    /* Aiming. Every armed hook and every counter of the filter costs time in each run. */
    GUARDS_KEPT = 64,
    GUARDS_ARMED = 8,
    FILTER_LIMIT = 256,
    NEARBY_HOOKS = 96,
    GUARD_TURNS = 8, /* one input may be all that stands at a guard; after these it yields */
    LARGEST_AIMED_CHARGE = 8, /* in turns: a slow input may be the only one that runs the change */
    AIM_PREFERENCE = 2,       /* a find of an aimed turn is worth this many of the others' */
    AIM_MEMORY = 128,         /* turns in the running mean of those finds */
    FAR_ODDS = 5,             /* for runs of the change that differ only far from it */
    APPROACH_ODDS = 3,        /* for further targets, once one is reached */
    LONGEST_AIM_PERIOD = 1 << 17, /* in runs; arming more hooks takes a restart */
    ADJACENT_STEPS = 4,           /* branches around a changed block that count as next to it */
    UTILITY_CALLERS = 40,         /* a function with more does not do the change's work */
    /* A hook that shows more distances than this in a typical run only counts a loop. */
    DISTANCES_PER_RUN = 5,
    LEAST_FREQUENCY = 8, /* of samples, before that is judged */
    FEW_DISTANCES = 8,   /* an operand with no more is a kind or a state, and each value counts */

    /* Risk. Memory errors come from indexes, bounds and lifetimes more than from other tests. */
    RISKIEST_TARGETS = 32,
    RISK_OF_TEST = 1,
    RISK_OF_BOUND = 3,
    RISK_OF_ACCESS = 2,
    RISK_OF_MEMORY_CALL = 3,

    /* Room. An armed access costs as much as some tens of plain ones. */
    ACCESSES_PER_LEVEL = 8,      /* of nearness */
    WATCHED_ACCESSES = 64,       /* with those that have been retired */
    SHORTEST_ROOM_PERIOD = 2048, /* in runs; arming more of them takes a restart */
    NUDGE_WINDOW = 512,          /* bytes; each takes three runs */
    ROOM_ODDS = 5,
    RECORD_TURNS = 16, /* after these, the holder of a record yields more and more */

    /* Invariants. They may keep as many inputs as all else does, and at least this many. */
    LEAST_STATE_BUDGET = 512,
    STATE_ODDS = 4,
    /* A block loses an invariant after this many inputs over the cube of those in play. So five can
       go through all their sets, while forty are thinned out at once. */
    STATE_QUOTA = 8192,
    RUNS_PER_RARE_FLIP = 32, /* an invariant that breaks more often is noise, */
    MUCH_RARER = 4,          /* as is one that breaks this much more often than its fellows */
    COST_OF_UNSTABLE = 8,    /* a state that does not repeat costs no input, but a whole slot */
    TELLING_DEPTH = 6,       /* larger sets are mostly one oddity that several invariants see */
    MOST_FIRINGS = 4,        /* of a block's hook in the mean run, before it slows the search */
    FIRST_REVIEW = 1 << 12,  /* in runs */
    LONGEST_REVIEW = 1 << 20,

    /* Error paths. */
    ERROR_RUNS_PER_TURN = 32, /* so that a large corpus does not hold the fuzzing up */
    SEEDS_PER_VOTE = 8,   /* seeds may be a fuzzer's corpus, in which each error occurs rarely */
    LEAST_CARRIED_ON = 2, /* runs that go on after a site, before it is distrusted */

    /* Oracles. Runs that prove harmless or known get this part of the campaign, and a start. */
    CHECK_SHARE = 20,
    CHECK_ALLOWANCE_MS = 100,
    /* With --runs the clock decides nothing. A fresh process then counts as this many runs, */
    RUNS_PER_CHECK = 100,
    FREE_CHECKS = 32,      /* this many of them are free, */
    MINIMIZE_TESTS = 1000, /* and minimising ends after this many. */
    /* The campaign is this many times as long as its checks for hangs: in new places, and others.
     */
    FIRST_HANG_SHARE = 5,
    LATER_HANG_SHARE = 40,
    TIMEOUTS_OF_OVERTIME = 2,
    /* The same for leaks: of any input, and of one that misses the change, which are mostly old. */
    LEAK_SHARE = 5,
    UNAIMED_LEAK_SHARE = 30,
    /* And for replaying the inputs of a known fault on the base, after some that are free. */
    BASE_TRIES_SHARE = 20,
    FREE_BASE_TRIES = 64,
    /* FIRST_CHECKS_TIME and the overtime, where runs are counted. */
    FIRST_CHECKS_RUNS = 160 * RUNS_PER_CHECK,
    OVERTIME_RUNS = 400 * RUNS_PER_CHECK,
};

#endif
