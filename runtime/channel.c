#include "runtime/channel.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "common/formats/map.h"
#include "runtime/undefined.h"

/* Before glibc 2.34 it is in a library that the program may not link. */
#pragma weak dlsym

struct channel channel;

/* Lets the fuzzer see, without running a program, that it has a runtime and which. */
__attribute__((section(RUNTIME_SECTION), used)) static const uint32_t version = PROTOCOL_VERSION;

void __asan_init(void) __attribute__((weak));
void __tsan_init(void) __attribute__((weak));
void __lsan_init(void) __attribute__((weak));
void __ubsan_handle_builtin_unreachable(void *data) __attribute__((weak));
const char *__lsan_default_suppressions(void) __attribute__((weak));

static bool is_hidden(void)
{
    bool is_dynamic = getauxval(AT_BASE) != 0;

    return is_dynamic && dlsym && !dlsym(RTLD_DEFAULT, "__gimlet_register");
}

static uint32_t linked_parts(void)
{
    const char *suppressions = __lsan_default_suppressions ? __lsan_default_suppressions() : NULL;

    return LINKED_RUNTIME | (__asan_init ? LINKED_ASAN : 0) |
           (__ubsan_handle_builtin_unreachable ? LINKED_UBSAN : 0) |
           (__tsan_init || __lsan_init ? LINKED_OTHER_SANITIZER : 0) |
           (suppressions && *suppressions ? LINKED_LEAK_SUPPRESSIONS : 0) |
           (is_hidden() ? LINKED_HIDDEN_RUNTIME : 0) |
           (undefined_has_other_hook() ? LINKED_OWN_UBSAN_HOOK : 0);
}

/* Takes the next descriptor off a list such as "3,4,5". */
static void *map_next(char **list, size_t size, int protection)
{
    int fd = (int)strtol(*list, list, 10);
    void *memory = mmap(NULL, size, protection, MAP_SHARED | MAP_NORESERVE, fd, 0);

    *list += **list == ',';
    if (memory == MAP_FAILED) {
        perror("gimlet: cannot map the fuzzer's memory");
        _exit(2);
    }
    close(fd);
    return memory;
}

bool channel_open(void)
{
    static bool tried;

    if (tried)
        return channel.results != NULL;
    tried = true;

    char *list = getenv(CHANNEL_VARIABLE);
    int saved_errno = errno;

    if (!list)
        return false;
    channel.pool = map_next(&list, sizeof(struct pool) + POOL_BYTES, PROT_READ);
    channel.requests = map_next(&list, sizeof(struct requests), PROT_READ);
    channel.results = map_next(&list, sizeof(struct results), PROT_READ | PROT_WRITE);
    channel.results->linked = linked_parts();
    /* Programs that this one starts run as plain ones. */
    unsetenv(CHANNEL_VARIABLE);
    /* The volatile read keeps the section through --gc-sections. */
    if (channel.requests->setup.version != *(const volatile uint32_t *)&version)
        channel_give_up("it was linked with another version of Gimlet");
    errno = saved_errno;
    return true;
}

void channel_give_up(const char *problem)
{
    struct handshake *handshake = &channel.results->handshake;

    snprintf(handshake->problem, sizeof handshake->problem, "%s", problem);
    _exit(2);
}
