#include "runtime/leaks.h"

#include <stddef.h>
#include <stdlib.h>

#include "runtime/channel.h"
#include "runtime/dead_stack.h"
#include "runtime/evidence.h"

int __lsan_do_recoverable_leak_check(void) __attribute__((weak));
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *))
    __attribute__((weak));

/* Not atomic: a miscount between threads costs one needless or one postponed check. */
long leaks_balance;

static void on_malloc(const volatile void *memory, size_t size)
{
    (void)memory, (void)size;
    leaks_balance++;
}

static void on_free(const volatile void *memory)
{
    (void)memory;
    leaks_balance--;
}

bool leaks_can_check(void)
{
    return __lsan_do_recoverable_leak_check && __sanitizer_install_malloc_and_free_hooks;
}

void leaks_start_counting(void)
{
    if (leaks_can_check())
        __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

bool leaks_check(void)
{
    struct results *results = channel.results;

    if (!channel.requests->check_leaks || !leaks_can_check())
        return false;
    wipe_dead_stack();
    /* The check takes time, which must not count against the run. */
    results->checking_leaks = true;
    results->leaked = __lsan_do_recoverable_leak_check();
    results->checking_leaks = false;
    return results->leaked;
}

/* A handler that exits has a fault to answer for, and too little stack for the check. */
static bool is_in_handler(void)
{
    stack_t stack;

    return sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK;
}

static void check_if_run(void)
{
    if (channel.requests->check_leaks && !is_in_handler() &&
        channel.results->handshake.style == STYLE_FORK && evidence_is_of_run())
        leaks_check();
}

void leaks_check_at_exit(void)
{
    if (leaks_can_check())
        atexit(check_if_run);
}

bool leaks_were_found(void)
{
    return flag_load(&channel.results->leaked);
}
