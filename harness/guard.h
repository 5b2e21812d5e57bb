/*
 * The guard around every draft that is run. The program map decides which functions may be called
 * at all, but it cannot see into a library that was built without the plugin. So the kernel also
 * ends, with SIGSYS, a run that tries to open a connection, run a command or change a file.
 */
#ifndef GIMLET_HARNESS_GUARD_H
#define GIMLET_HARNESS_GUARD_H

#define GUARD_LINK_FLAG "-Wl,--wrap=LLVMFuzzerTestOneInput"

extern const char guard_source[];

#endif
