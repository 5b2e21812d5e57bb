/* Reading the program's memory from a hook, without faulting where the program would not. */
#ifndef GIMLET_RUNTIME_X86_PEEK_H
#define GIMLET_RUNTIME_X86_PEEK_H

#include <sys/uio.h>

#include "runtime/hooks.h"

/* Not syscall(), which sets errno. */
HOOK_CODE static inline long x86_system_call(long number, long a, long b, long c, long d, long e)
{
    register long fourth __asm__("r10") = d;
    register long fifth __asm__("r8") = e;
    register long sixth __asm__("r9") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* Has the kernel copy bytes that lie on one page, so that a bad address is only an error. */
HOOK_CODE static inline bool x86_copy_carefully(uint8_t *to, uint64_t address, size_t size)
{
    struct iovec local = {to, size}, remote = {(void *)address, size};
    long self = x86_system_call(SYS_getpid, 0, 0, 0, 0, 0);

    return x86_system_call(SYS_process_vm_readv, self, (long)&local, 1, (long)&remote, 1) ==
           (long)size;
}

/*
 * Copies up to `limit` bytes, and returns how many. Stops before a zero byte if `terminated`, and
 * at memory that cannot be read. If `certain`, the first byte is known to be readable.
 */
HOOK_CODE static inline size_t x86_peek(uint8_t *to, uint64_t address, size_t limit,
                                        bool terminated, bool certain)
{
    size_t size = 0;

    for (bool direct = certain && address >= PAGE; size < limit; direct = false) {
        size_t end = MIN(limit, size + PAGE - (address + size) % PAGE);

        if (!direct && !x86_copy_carefully(to + size, address + size, end - size))
            break;
        for (; size < end; size++) {
            if (direct)
                to[size] = ((const volatile uint8_t *)address)[size];
            if (terminated && !to[size])
                return size;
        }
    }
    return size;
}

#endif
