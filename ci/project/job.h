/* Running a shell command of a project's: a build, or its tests. Nothing of it outlives Gimlet. */
#ifndef GIMLET_CI_PROJECT_JOB_H
#define GIMLET_CI_PROJECT_JOB_H

#include <signal.h>
#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

/* What all the jobs of one command share. */
struct workshop {
    const char *tools;                        /* the folder of gimlet-cc and gimlet-c++ */
    const volatile sig_atomic_t *interrupted; /* or NULL */
    struct notices notices;
};

struct job {
    const struct workshop *workshop;
    const char *command, *directory;
    const string_array *variables; /* NAME=VALUE to set, or NAME to unset; the last one counts */
    const char *log;               /* the output is appended to this file */
    const char *activity;          /* for a line of progress now and then, or NULL */
    uint64_t time_limit;           /* 0 for none */
};

/*
 * Returns 0 if the command succeeded, 1 if it failed or ran out of time, and -1 if it could not be
 * run or Gimlet was interrupted. For 1 as well, `error` says what happened: "failed with status 2".
 */
int job_run(const struct job *job, struct error *error);

/* Reads the last megabyte of a log. */
void log_read(const char *log, struct buffer *text);
/* Appends the lines that say most about a failure, each after a line break and a bar. */
void log_quote(const char *log, struct buffer *out);

/* Appends a space and a word for the shell. */
void command_add(struct buffer *command, const char *word);
void command_add_all(struct buffer *command, const string_array *words);

#endif
