/*
 * The runtime's entry points. The core is linked into one object whose other symbols are local, so
 * that none can clash with the program's. The rest are separate members of the archive: a program
 * links only those that it uses, and the core learns from that where the forkserver should start.
 */
#ifndef GIMLET_RUNTIME_ENTRY_H
#define GIMLET_RUNTIME_ENTRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* Called by the constructor that the plugin gives each module. */
EXPORTED void __gimlet_register(uint8_t *start, const uint8_t *stop, const uint8_t *guard);

/* Whether a fuzzer started the program. */
EXPORTED bool __gimlet_attached(void);

/*
 * Starts the forkserver if a fuzzer started the program and it has not started yet. Returns true in
 * a runner that is to take its inputs from __gimlet_next(), false where the program should run
 * once.
 */
EXPORTED bool __gimlet_start(void);

/* Ends the current run, if any, and waits for the next input. It stays valid until the next call.
 */
EXPORTED const uint8_t *__gimlet_next(size_t *size, bool reject_last);
/* Ends the current run and lets the runner go, for a new one to take over. */
EXPORTED _Noreturn void __gimlet_retire(void);
/* Puts the current input in the input file, and rewinds standard input. */
EXPORTED void __gimlet_write_input(void);

struct main_arguments {
    int count;
    char **words;
};

/* The program's arguments, with the test case's put first. */
EXPORTED struct main_arguments __gimlet_arguments(int argc, char **argv);

/* Each is defined by the member for that way of running. */
EXPORTED extern const bool __gimlet_has_harness __attribute__((weak));
EXPORTED extern const bool __gimlet_has_loop __attribute__((weak));
EXPORTED extern const bool __gimlet_has_init __attribute__((weak));
EXPORTED extern const bool __gimlet_wraps_main __attribute__((weak));

/* What AFL's macros expand to. */
EXPORTED void __gimlet_afl_init(void);
EXPORTED int __gimlet_afl_loop(unsigned limit);
EXPORTED unsigned char *__gimlet_afl_buffer(void);
EXPORTED size_t __gimlet_afl_length(void);
/* Hands the loop's input to the two above. */
EXPORTED void __gimlet_afl_fill(const uint8_t *data, size_t size);

EXPORTED size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#endif
