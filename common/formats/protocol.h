/*
 * How the fuzzer and the runtime in a target work together.
 *
 * They share three pieces of memory, whose descriptors the fuzzer names in CHANNEL_VARIABLE:
 *
 *     struct pool      the corpus, the dictionary and the features seen    read-only to the target
 *     struct requests    what one target process is to do                    read-only to the
 * target struct results   the current input, its counters, how a request ended
 *
 * The target starts, becomes a forkserver and sets `ready`. The fuzzer fills in a request and
 * raises `sequence`. A runner forked from the server carries it out: it mutates, runs and checks
 * coverage until the batch ends or a run shows something new. Then it sets `outcome`, and `done` to
 * the request's sequence. If it dies, hangs or grows too large, the server answers in its place.
 * For a program with a main() of its own, the server does the batch itself. It gives each input to
 * a process that is put back as it was after each run, or else to a new fork.
 *
 * Both sides sleep on those words with futexes, so a target may close every descriptor. A target
 * may also overwrite any part of the results, so the fuzzer checks all that it reads there, and
 * takes no process id, pointer or length on trust.
 */
#ifndef GIMLET_COMMON_FORMATS_PROTOCOL_H
#define GIMLET_COMMON_FORMATS_PROTOCOL_H

#include <linux/futex.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/formats/check_protocol.h"
#include "common/formats/probe_protocol.h"
#include "common/formats/recording_protocol.h"

#define CHANNEL_VARIABLE "GIMLET_CHANNEL"
/* Asks a server to exit, so that the program can tidy up after its start-up. */
#define QUIT_SIGNAL SIGPWR
#define POOL_BYTES (UINT32_C(1) << 31)
#define CANARY UINT64_C(0x74656c6d69672121)
/* The kind of a report. */
#define HUGE_ALLOCATION "allocation-size-too-big"

enum {
    /* Raise it with any change to this file. The runtime's section of a program holds it. */
    PROTOCOL_VERSION = 2,

    PAGE = 4096,
    PATH_LIMIT = 4096,
    INPUT_LIMIT = 1 << 24,
    CORPUS_LIMIT = 1 << 20,
    TOKEN_SIZE = 128,
    TOKEN_LIMIT = 1 << 17,
    MODULE_LIMIT = 256,
    ARM_LIMIT = 1 << 22,
    EDIT_SIZE = 64,
    EDIT_LIMIT = 1 << 14,
    LIST_LIMIT = 1 << 14,
    FOCUS_LIMIT = 64,
    LENGTH_FIELD_LIMIT = 32,
    ARGUMENTS_LIMIT = 1024,
    /* Not all of a run's time counts toward its limit, but none lasts longer than this many limits.
     */
    LONGEST_STRETCH = 10,

    /* A slot is a byte of feedback. Each channel has a range of slots to itself. */
    COUNTER_LIMIT = 1 << 22,
    STATE_SLOT_FIRST = COUNTER_LIMIT,
    VALUE_SLOT_FIRST = STATE_SLOT_FIRST + STATE_SLOT_LIMIT,
    VALUE_SLOT_LIMIT = 1 << 17,
    SLOT_LIMIT = VALUE_SLOT_FIRST + VALUE_SLOT_LIMIT,
    /* How many value slots a hook armed with ARM_DISTANCE writes to. */
    DISTANCE_SLOTS = 128,
    /* Half are for each side. Distances below this have one each, and each power of two has two. */
    EXACT_DISTANCES = 16,
    SPAN_LIMIT = MODULE_LIMIT + 8,
    /* Spans of slots start and end on multiples of this. */
    SPAN_ALIGNMENT = 128,

    NUMBER_LOG_LIMIT = 1 << 15,
    BYTES_LOG_LIMIT = 1 << 12,
    FRAME_LIMIT = 128,
    STACK_SAMPLES = 8,
    STACK_OBJECT_LIMIT = 32,
    BUSY_LIMIT = 4096,
    REPORT_LIMIT = 256,
};

/* A feature is a slot with one of its eight hit-count buckets. */
#define FEATURE(slot, bucket) ((uint32_t)(slot) << 3 | (uint32_t)(bucket))
#define FEATURE_SLOT(feature) ((feature) >> 3)
#define FEATURE_BIT(feature) ((uint8_t)(1U << ((feature)&7)))

struct token {
    uint8_t size;
    uint8_t bytes[TOKEN_SIZE];
};

/* Runs that pass the target filter are judged in a seen-map of their own, so that what they do is
   new even if other runs have done it. */
enum seen_map {
    SEEN_ALL,
    SEEN_TARGETED,
    SEEN_MAPS,
};

struct pool {
    uint8_t seen[SEEN_MAPS][SLOT_LIMIT]; /* a bit for each bucket */
    uint32_t input_count;
    uint32_t token_count;
    uint32_t user_token_count; /* the first tokens are the user's */
    struct range inputs[CORPUS_LIMIT];
    struct token tokens[TOKEN_LIMIT];
    uint8_t bytes[]; /* POOL_BYTES of address space */
};

/* An instrumented executable or shared library, and the slots that its counters are mapped to. */
struct module_slots {
    char path[PATH_LIMIT];
    struct range slots;
    struct range arms;
};

enum arm_action {
    ARM_LOG,      /* a hook: write its operands to the log */
    ARM_DISTANCE, /* a hook: set value slots for its operands' distance, or its room and extent */
    ARM_SATURATE, /* a counter: stop at 255, so that it cannot wrap to zero */
    ARM_TALLY,    /* a counter: also count in `tallies`, which does not wrap */
    ARM_CROSSING, /* a hook in the harness: see common/formats/crossing.h */
    ARM_ERROR,    /* a counter on an edge into an error branch: see runtime/truncation.h */
    ARM_PROBE,    /* a hook of a learning or checking build: see enum probe_action */
    ARM_FILL,     /* a hook on a local variable: give it the byte of a struct fill */
    ARM_TRACE,    /* a counter: under a fill, make it an event */
};

/* A site to switch on when its module is loaded. */
struct arm {
    uint64_t address; /* in the module */
    uint64_t constant;
    uint32_t id; /* ARM_LOG: the hook. ARM_DISTANCE: its first slot. ARM_ERROR: its slot */
    uint8_t action;
    uint8_t kind, flags, width; /* as in struct map_hook */
};

/* Replaces `removed` bytes at `offset` with `bytes`, followed by `padding` arbitrary ones. */
struct edit {
    uint32_t offset, removed, padding;
    uint8_t size;
    uint8_t bytes[EDIT_SIZE];
};

struct list {
    uint32_t count;
    uint32_t items[LIST_LIMIT];
};

/* Kinds of mutation that can be switched off. */
enum mutation_family {
    MUTATE_SPLICING = 1 << 0,
    MUTATE_ANCHORED = 1 << 1,
    MUTATE_WORDS = 1 << 2,
    MUTATE_TOKENS = 1 << 3,
    MUTATE_ENDS = 1 << 4, /* the leaning toward an input's first and last bytes */
    MUTATE_GROUPS = 1 << 5,
};

/* A number in the input that gives the size of a span of it. An offset's span starts at 0. */
struct length_field {
    uint32_t offset;
    struct range span;
    uint8_t width;
    bool big_endian;
};

struct length_fields {
    uint32_t count;
    struct length_field fields[LENGTH_FIELD_LIMIT];
};

/* What the mutators know about the input that they start from. */
struct hints {
    uint32_t edit_count;
    uint32_t focus_count;
    uint32_t families_off;
    bool is_binary;                  /* so it probably has lengths and offsets */
    struct list tokens;              /* those that the input came close to needing */
    struct range focus[FOCUS_LIMIT]; /* bytes worth changing more often */
    struct length_fields layout;
    struct edit edits[EDIT_LIMIT];
};

/* What a test case carries besides its input. A zeroed one is nothing. */
struct extras {
    struct injection injection;
    bool compares_fills; /* its replay looks for a use of uninitialised memory */
    uint32_t arguments_size;
    char arguments[ARGUMENTS_LIMIT]; /* to go before the program's own; each ends in a zero */
};

enum command {
    COMMAND_RUN,    /* the input as it is; its slots stay for the fuzzer to read */
    COMMAND_MUTATE, /* random mutants of the input */
    COMMAND_EDIT,   /* the input with each edit in turn, from `first_edit` */
};

/* Fixed for as long as a server lives. */
struct setup {
    uint32_t version;
    bool quiet;            /* send output nowhere, and skip sanitizers' reports */
    bool traces_leaks;     /* take the whole stack of each allocation, which is slow */
    bool start_early;      /* fork before constructors, since the program starts threads */
    bool input_in_file;    /* an argument names `input_path` */
    bool reuses;           /* STYLE_FORK: one process may run many inputs; see runtime/reuse.h */
    bool forks_late;       /* where it does not, fork at the first read of the input */
    bool fills_locals;     /* the hooks on local variables are among the arms */
    uint64_t memory_limit; /* resident bytes, or 0 */
    char input_path[PATH_LIMIT];
    uint32_t module_count;
    uint32_t span_count;
    struct range spans[SPAN_LIMIT]; /* the slots in use */
    struct module_slots modules[MODULE_LIMIT];
    struct probe_setup probes;
    struct arm arms[ARM_LIMIT];
};

struct requests {
    uint32_t sequence;
    uint32_t command;
    uint32_t runs;
    uint32_t first_edit;
    uint32_t size, max_size;
    uint64_t seed;
    uint64_t deadline;   /* on the monotonic clock: start no run after it. 0 for none */
    uint64_t time_limit; /* for one run */
    uint64_t setup_time; /* added to it for a runner's first run */
    bool fresh;          /* use a runner that has run nothing */
    bool check_leaks;    /* after the run, ask LeakSanitizer */
    bool watch_leaks;    /* end the batch at a run that allocates more than it frees */
    bool truncates;      /* drop what a run counts from its first ARM_ERROR site on */
    /* What a hit adds to a watched counter, and to any other; both 0 to leave them alone. */
    uint8_t watched_weight, other_weight;
    struct list watched;       /* counters whose hits are added up */
    struct list target_filter; /* counters that put a run in SEEN_TARGETED */
    struct list keeps;         /* features: a shorter mutant that has them all is worth reporting */
    struct extras extras;      /* of every run of the request */
    struct hints hints;
    struct probe_requests probes;
    struct check_requests checks;
    struct setup setup;
    struct recording_requests recording;
    bool spared[COUNTER_LIMIT]; /* ARM_ERROR sites that are to do nothing */
    uint8_t input[INPUT_LIMIT];
};

enum outcome {
    OUTCOME_DONE,
    OUTCOME_NEW,        /* the last run had unseen features; their slots are still set */
    OUTCOME_UNBALANCED, /* the last run allocated more than it freed */
    OUTCOME_REPORTED,   /* the last run went on past a fault of a new stack; its slots are set */
    OUTCOME_REJECTED,   /* COMMAND_RUN: the harness returned -1 */
    /* From here on, the last run failed. */
    OUTCOME_CRASH,
    OUTCOME_EXIT,
    OUTCOME_LEAK,
    OUTCOME_TIMEOUT,
    OUTCOME_MEMORY,
    OUTCOME_KINDS,
};

enum run_style {
    STYLE_HARNESS, /* LLVMFuzzerTestOneInput() */
    STYLE_LOOP,    /* __AFL_LOOP() */
    STYLE_FORK,    /* one process per input */
};

struct raw_frame {
    uint32_t object;  /* among the evidence's objects, or NONE */
    uint64_t address; /* in that object, inside the instruction that faulted or called */
};

/* What a failing run leaves behind. A hang leaves several stacks, anything else one. */
struct evidence {
    uint32_t stack_count;
    uint32_t object_count;
    char kind[64]; /* the name of the fault, if it is more than a signal */
    struct raw_stack {
        uint32_t depth;
        struct raw_frame frames[FRAME_LIMIT];
    } stacks[STACK_SAMPLES];
    uint32_t busy_count;
    uint32_t busy[BUSY_LIMIT]; /* counters that changed while a hang's stacks were taken */
    char objects[STACK_OBJECT_LIMIT][PATH_LIMIT];
    /* The faults that did not end the run, failing or not: see runtime/reports.h. */
    uint32_t report_count;
    bool has_new_report;
    struct raw_report {
        char kind[64];
        struct raw_stack stack;
    } reports[REPORT_LIMIT];
};

struct logged_numbers {
    uint32_t hook;
    uint64_t values[2];
};

struct logged_bytes {
    uint32_t hook;
    uint8_t sizes[2];
    uint8_t bytes[2][EDIT_SIZE];
};

struct hook_log {
    uint32_t number_count, bytes_count;
    struct logged_numbers numbers[NUMBER_LOG_LIMIT];
    struct logged_bytes bytes[BYTES_LOG_LIMIT];
};

enum linked_part {
    LINKED_RUNTIME = 1 << 0,
    LINKED_ASAN = 1 << 1,
    LINKED_UBSAN = 1 << 2,
    LINKED_OTHER_SANITIZER = 1 << 3,
    LINKED_LEAK_SUPPRESSIONS = 1 << 4,
    LINKED_HIDDEN_RUNTIME = 1 << 5, /* shared libraries cannot call it */
    LINKED_OWN_UBSAN_HOOK = 1 << 6,
    LINKED_UNHEARD_UBSAN = LINKED_HIDDEN_RUNTIME | LINKED_OWN_UBSAN_HOOK,
};

/* What the server says about the program when it is ready. */
struct handshake {
    uint32_t style;
    uint32_t linked; /* the fuzzer copies it here from the results */
    bool has_threads;
    bool has_leak_checker;
    bool has_custom_mutator;
    bool takes_arguments; /* main() gets those of the extras */
    char problem[256];    /* why it cannot serve, if it cannot */
};

struct results {
    uint64_t first_canary;
    uint32_t linked; /* enum linked_part, from the moment that the runtime starts */
    uint32_t ready, started, done;
    uint32_t outcome;
    uint32_t runs; /* begun for this request */
    uint32_t size, smaller_size;
    int32_t wait_status;
    uint64_t watched_hits;
    uint64_t largest_block;   /* that ASan has allocated for this request */
    uint64_t plain_time;      /* COMMAND_RUN: how long the run takes without its tracer, or 0 */
    uint32_t incomplete_runs; /* of this request: those whose coverage is known only in part */
    bool checking_leaks, leaked;
    bool swelled; /* the run that timed out was filling memory */
    bool unbalanced;
    bool targeted;                /* the last run passed the target filter */
    bool holds_all_blocks;        /* see runtime/held_blocks.h */
    uint32_t error_slot;          /* of the last run's first ARM_ERROR site, or NONE */
    uint32_t unknown_count;       /* modules that are not in the setup */
    char why_not_reused[128];     /* empty unless the server has gone back to forking */
    char work_folder[PATH_LIMIT]; /* STYLE_FORK: where the last run was; emptied before the next */
    struct handshake handshake;
    struct evidence evidence;
    char unknown[MODULE_LIMIT][PATH_LIMIT];
    uint64_t bases[MODULE_LIMIT]; /* what the loader added to each module's addresses */
    struct recording_results recording;
    uint32_t tallies[COUNTER_LIMIT]; /* of the last run, by the id of each ARM_TALLY site */
    struct hook_log log;
    struct probe_results probes;
    struct check_results checks;
    uint8_t slots[SLOT_LIMIT] __attribute__((aligned(PAGE)));
    uint64_t last_canary;
    uint32_t frequencies[SLOT_LIMIT]; /* in how many of a sample of runs each slot was set */
    uint8_t before_error[COUNTER_LIMIT] __attribute__((aligned(PAGE))); /* counters at that site */
    uint32_t flips[PROBE_FORMULA_LIMIT]; /* runs that broke what their parent kept */
    uint8_t input[INPUT_LIMIT];
    uint8_t smaller[INPUT_LIMIT];
};

static inline uint32_t word_load(const uint32_t *word)
{
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

/* The target may have left any byte there, which a plain read of a bool must not meet. */
static inline bool flag_load(const bool *flag)
{
    return *(const volatile uint8_t *)flag != 0;
}

static inline void word_publish(uint32_t *word, uint32_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

/* Sleeps while the word holds `value`. May return early. */
static inline void word_wait(const uint32_t *word, uint32_t value, const struct timespec *limit)
{
    syscall(SYS_futex, word, FUTEX_WAIT, value, limit, NULL, 0);
}

#endif
