#include "fuzzer/exec/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int shared_memory_create(struct shared_memory *memory, size_t size, bool target_writes,
                         struct error *error)
{
    int fd = memfd_create("gimlet", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *data = MAP_FAILED;

    if (fd >= 0 && ftruncate(fd, (off_t)size) == 0)
        data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, 0);
    if (data == MAP_FAILED) {
        error_format_errno(error, "cannot set aside %zu MB of address space", size >> 20);
        if (fd >= 0)
            close(fd);
        return error_set(error,
                         "%s\nLift any limit set by ulimit -f or -v; --memory limits the program.",
                         error->message);
    }
    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
    /* Before Linux 5.1 this fails, and only the runtime's read-only mapping protects the memory. */
    if (!target_writes)
        fcntl(fd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE);
    *memory = (struct shared_memory){data, size, fd};
    return 0;
}

void shared_memory_free(struct shared_memory *memory)
{
    if (memory->data) {
        munmap(memory->data, memory->size);
        close(memory->fd);
    }
    *memory = (struct shared_memory){0};
}
