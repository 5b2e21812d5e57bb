/*
 * A forkserver for a program that knows nothing of it.
 *
 * The program is run up to its entry point, after the loader and the libraries' constructors, and
 * is then sent to a few instructions that do nothing but fork. That process is a *template*. Each
 * copy of it is a child of the tracer, and starts with the registers of the entry point. Nothing
 * is loaded into the program, so a static one is served as well as any.
 */
#ifndef GIMLET_TRACER_PROCESS_FORKSERVER_H
#define GIMLET_TRACER_PROCESS_FORKSERVER_H

#include "common/base/error.h"
#include "tracer/process/tracee.h"

struct forkserver {
    struct tracee original; /* a template */
    register_set at_entry, at_loop;
    uint64_t gate;        /* a system call instruction that every copy has */
    uint64_t loader_base; /* 0 if the program is static */
    bool has_threads;     /* which copies lack */
};

struct forkserver_options {
    const char *path;
    char *const *argv;
    bool is_quiet;    /* standard error goes where standard output does, once it has started */
    bool start_early; /* stop before the loader, and so let each copy run that */
};

/* Returns 1, with a wait status, if the program ended before it got there. */
int forkserver_start(struct forkserver *server, const struct forkserver_options *options,
                     int *status, struct error *error);
/* The copy is stopped at the entry point. */
int forkserver_copy(const struct forkserver *server, const struct tracee *template,
                    struct tracee *copy, struct error *error);
/* Makes another template, whose code can be changed without affecting the original. */
int forkserver_add_template(const struct forkserver *server, struct tracee *template,
                            struct error *error);

#endif
