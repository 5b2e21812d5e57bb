/* A program to run, and what all its executors share. */
#ifndef GIMLET_FUZZER_EXEC_TARGET_H
#define GIMLET_FUZZER_EXEC_TARGET_H

#include "common/formats/protocol.h"

#include "graph/program.h"

#define DEFAULT_TIMEOUT_MS 1000
/* Room for a 2 GB allocation, which many formats can ask for, and for its shadow under ASan. */
#define DEFAULT_MEMORY_MB 2560

/* Where coverage comes from. A caller that can do without the plugin has to say so. */
enum trace_method {
    TRACE_PLUGIN,
    TRACE_PT,
    TRACE_TRAPS,
    TRACE_AUTO, /* the first of those that works */
};

struct target_options {
    char *const *argv;  /* ends in NULL; "@@" stands for the input's path */
    const char *suffix; /* the ending of the input file's name, or NULL */
    /* Where to run it, or NULL for here. With one, argv[0] must be absolute. */
    const char *directory;
    uint64_t timeout_ms;
    uint64_t memory_mb; /* 0 for no limit */
    bool ignore_leaks;
    bool fixes_addresses; /* switch address randomisation off, where the system allows that */
    bool never_reuses;    /* fork for each input, even where one process could run many */
    bool forks_early;     /* fork before main(), not at the first read of the input */
    bool only_reads;      /* no input will run, so a runtime of another version will do */
    enum trace_method trace;
    string_array
        modules; /* without the plugin: patterns for the files to cover, or none for most */
    struct notices notices;
    /* Optional. Called now and then during a wait; returning false abandons the run. */
    bool (*keep_waiting)(void *context);
    void *context;
};

struct target {
    struct target_options options;
    string_array argv; /* what options.argv points to: the suffix is written after each "@@" */
    char *path;
    bool input_in_file;
    bool has_other_runtime;        /* so it cannot be started */
    enum trace_method trace;       /* never TRACE_AUTO */
    struct table files_considered; /* as modules, without the plugin */
    /* It grows when a run loads a library, which may happen in any call to an executor. */
    struct program program;

    /* Learnt when it first starts. */
    bool has_started;
    bool start_early;
    bool has_refused_reuse;
    struct handshake handshake;
    uint64_t setup_time; /* room for a harness that sets itself up in its first call */
};

/* Checks the program without running it. The strings of `options` must outlive the target. */
struct target *target_open(const struct target_options *options, struct error *error);
void target_close(struct target *target);

/* Reads a file that a run has loaded, if it is to be covered. */
int target_add_module(struct target *target, const char *path, struct error *error);

static inline uint64_t target_time_limit(const struct target *target)
{
    return target->options.timeout_ms * MILLISECOND;
}

/* Valid once an executor has started. */
bool target_checks_leaks(const struct target *target);

#endif
