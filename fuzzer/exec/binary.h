/*
 * Programs that were built without the plugin. Their maps come from disassembly, and a tracer
 * speaks the protocol for them, so the rest of the fuzzer treats them as any other.
 */
#ifndef GIMLET_FUZZER_EXEC_BINARY_H
#define GIMLET_FUZZER_EXEC_BINARY_H

#include "fuzzer/exec/target.h"

/* Chooses between PT and traps, says which and why, and reads the executable. */
int binary_prepare(struct target *target, struct error *error);
/* Reads a file that the program has loaded, unless it is one to leave out. */
int binary_add_module(struct target *target, const char *path, struct error *error);
/* Once the program has started: says what is covered, and fails if that is nothing. */
int binary_explain_modules(const struct target *target, struct error *error);
/* Appends the words that go before the program's own. The first is the path to execute. */
void binary_tracer_command(const struct target *target, string_array *words);

/*
 * Gives a block's address in its module, and returns false for a block of the plugin's. Unless
 * `text` is NULL, appends the block's last few instructions to it, one to a line.
 */
bool binary_block_code(const struct program *program, uint32_t block, uint64_t *address,
                       struct buffer *text);

#endif
