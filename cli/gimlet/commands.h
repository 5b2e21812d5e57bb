/* The commands of the gimlet program. Each takes what follows its name, and returns the exit
 * status. */
#ifndef GIMLET_CLI_GIMLET_COMMANDS_H
#define GIMLET_CLI_GIMLET_COMMANDS_H

int command_ci(char **argv);
int command_init(char **argv);
int command_seeds(char **argv);
int command_doctor(char **argv);
int command_fuzz(char **argv);
int command_harness(char **argv);
int command_cluster(char **argv);
int command_patch(char **argv);
int command_report(char **argv);
int command_replay(char **argv);
int command_minimize(char **argv);
int command_merge(char **argv);
int command_invariants(char **argv);
int command_libfuzzer(char **argv);
int command_errors(char **argv);

#endif
