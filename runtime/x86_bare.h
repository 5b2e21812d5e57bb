/*
 * What code needs that runs while the C library and the sanitizers are being put back as they were.
 * It can call neither, and a sanitizer's memcpy() would refuse to touch its own shadow memory.
 */
#ifndef GIMLET_RUNTIME_X86_BARE_H
#define GIMLET_RUNTIME_X86_BARE_H

#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "runtime/x86_copy.h"

/* As syscall(), but returns an error as its negated number. Unnamed arguments are 0. */
#define bare_syscall(...) BARE_SYSCALL(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define BARE_SYSCALL(number, a, b, c, d, e, f, ...)                                                \
    x86_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline long x86_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline void x86_zero(void *to, size_t size)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
}

/* `top` must be a multiple of 16, and `function` must not return. */
static inline _Noreturn void x86_call_on_stack(void (*function)(void), void *top)
{
    __asm__ volatile("movq %1, %%rsp; call *%0" : : "r"(function), "r"(top) : "memory");
    __builtin_unreachable();
}

/* Rounding modes, and which floating-point exceptions are raised and masked. */
struct float_modes {
    uint32_t sse;
    uint16_t x87;
};

static inline void x86_save_float_modes(struct float_modes *modes)
{
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(modes->sse), "=m"(modes->x87));
}

static inline void x86_load_float_modes(const struct float_modes *modes)
{
    __asm__ volatile("ldmxcsr %0; fldcw %1" : : "m"(modes->sse), "m"(modes->x87));
}

#endif
