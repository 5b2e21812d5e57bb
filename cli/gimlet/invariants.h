/* The parts of gimlet invariants that its subcommands, and other commands, share. */
#ifndef GIMLET_CLI_GIMLET_INVARIANTS_H
#define GIMLET_CLI_GIMLET_INVARIANTS_H

#include "cli/gimlet/flags.h"
#include "miner/mine.h"

/* The table points into the structure, which therefore must not move. */
struct policy_flags {
    struct mine_policy policy;
    struct flag table[4];
};

void policy_flags_init(struct policy_flags *flags);

/* A bar on a terminal, otherwise a line now and then. */
mine_progress show_mining;

int command_invariants_fuzz(char **argv);
int command_invariants_mine(char **argv);
int command_invariants_show(char **argv);
int command_invariants_check(char **argv);

#endif
