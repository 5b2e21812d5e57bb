/*
 * Stands between the C library and main(), to add a test case's arguments. The link line has
 * --wrap=__libc_start_main. Wrapping main() itself would clash with link-time optimisation, and
 * with programs that already do so.
 */
#include "runtime/entry.h"

typedef int main_function(int argc, char **argv, char **environment);

int __real___libc_start_main(main_function *main, int argc, char **argv, void (*init)(void),
                             void (*finish)(void), void (*loader_finish)(void), void *stack_end);

const bool __gimlet_wraps_main = true;

static main_function *program_main;

static int call_main(int argc, char **argv, char **environment)
{
    struct main_arguments arguments = __gimlet_arguments(argc, argv);

    return program_main(arguments.count, arguments.words, environment);
}

/* A static program has no thread-local storage yet, and so no canary. */
__attribute__((no_stack_protector)) int
__wrap___libc_start_main(main_function *main, int argc, char **argv, void (*init)(void),
                         void (*finish)(void), void (*loader_finish)(void), void *stack_end)
{
    program_main = main;
    return __real___libc_start_main(call_main, argc, argv, init, finish, loader_finish, stack_end);
}
