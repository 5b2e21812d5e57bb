/* Copying memory from inside a hook. */
#ifndef GIMLET_RUNTIME_X86_COPY_H
#define GIMLET_RUNTIME_X86_COPY_H

#include "runtime/hooks.h"

/* As fast as memcpy() on large blocks, and it touches no vector register. */
HOOK_CODE static inline void x86_copy(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

#endif
