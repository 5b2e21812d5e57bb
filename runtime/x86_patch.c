#include "runtime/x86_patch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "common/x86/x86_site.h"
#include "runtime/channel.h"
#include "runtime/hooks.h"
#include "runtime/objects.h"
#include "runtime/x86_fill.h"

enum {
    STUB_SIZE = 64,
    RED_ZONE = 128,
};

/* Follows the call in a hook's stub, so that the return address leads to it. */
struct stub_data {
    uint8_t way_back[13];
    uint8_t registers[3];
    const struct arm *arm;
} __attribute__((packed));

void gimlet_x86_enter(void);

/* Saves the general registers in the order of their numbers. The flags are dead at every site,
   and the code that this calls uses no other registers. */
__asm__(".pushsection .text\n"
        "gimlet_x86_enter:\n"
        "endbr64\n"
        ".irp r,r15,r14,r13,r12,r11,r10,r9,r8,rdi,rsi,rbp,rsp,rbx,rdx,rcx,rax\n"
        "push %\\r\n"
        ".endr\n"
        "mov %rsp,%rbx\n"
        "mov %rsp,%rdi\n"
        "mov 128(%rsp),%rsi\n"
        "and $-16,%rsp\n"
        "call gimlet_x86_fire\n"
        "mov %rbx,%rsp\n"
        ".irp r,rax,rcx,rdx,rbx,rbp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
        "pop %\\r\n"
        ".endr\n"
        "ret\n"
        ".popsection\n");

HOOK_CODE __attribute__((used)) static void gimlet_x86_fire(uint64_t registers[16],
                                                            const struct stub_data *stub)
{
    /* Above the registers lie the return address into the stub, and the red zone. */
    if (stub->arm->action == ARM_FILL || stub->arm->action == ARM_TRACE)
        x86_fill_fire(stub->arm, registers, stub->registers, (char *)&registers[17] + RED_ZONE);
    else
        hook_fire(stub->arm, registers[stub->registers[0]], registers[stub->registers[1]],
                  registers[stub->registers[2]]);
}

/* Never through memcpy(), which may be the program's own and the very code that is half written. */
static uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)at)[i] = ((const uint8_t *)bytes)[i];
    return at + size;
}

/* Writes an instruction that ends in a 32-bit distance to `target`. */
static uint8_t *put_relative(uint8_t *at, const char *opcode, size_t size, const uint8_t *target)
{
    int32_t distance = (int32_t)(target - (at + size + sizeof distance));

    return put(put(at, opcode, size), &distance, sizeof distance);
}

static uint8_t *put_jump(uint8_t *at, const uint8_t *target)
{
    return put_relative(at, "\xe9", 1, target);
}

static uint8_t *put_stack_move(uint8_t *at, int32_t distance)
{
    return put(put(at, "\x48\x8d\xa4\x24", 4), &distance, sizeof distance); /* lea d(%rsp),%rsp */
}

static uint8_t *put_saturating_count(uint8_t *at, const uint8_t *counter)
{
    at = put_relative(at, "\xfe\x05", 2, counter);   /* incb */
    at = put(at, "\x75\x06", 2);                     /* jnz past the next */
    return put_relative(at, "\xfe\x0d", 2, counter); /* decb */
}

static uint8_t *put_address_in_rax(uint8_t *at, const void *address)
{
    return put(put(at, "\x48\xb8", 2), &address, sizeof address); /* movabs */
}

/* With no call, since it runs at every branch. */
static uint8_t *put_tally(uint8_t *at, const uint8_t *counter, uint32_t slot)
{
    at = put_relative(at, "\xfe\x05", 2, counter);      /* incb */
    at = put(put_stack_move(at, -RED_ZONE), "\x50", 1); /* push %rax */
    at = put_address_in_rax(at, &channel.results->tallies[slot]);
    at = put(at, "\xff\x00", 2); /* incl (%rax) */
    at = put_address_in_rax(at, &channel.results->recording.stack_floor);
    at = put(at, "\x48\x39\x20\x76\x03", 5); /* cmp %rsp,(%rax); jbe past the next */
    at = put(at, "\x48\x89\x20\x58", 4);     /* mov %rsp,(%rax); pop %rax */
    return put_stack_move(at, RED_ZONE);
}

static void write_stub(uint8_t *at, const uint8_t *entry_pointer, const uint8_t *code,
                       const struct x86_site *site, const struct arm *arm)
{
    if (arm->action == ARM_TALLY) {
        put_jump(put_tally(at, code + site->target, arm->id), code + site->size);
        return;
    }
    if (!site->is_hook)
        at = put_saturating_count(at, code + site->target);
    if (arm->action == ARM_SATURATE) {
        put_jump(at, code + site->size);
        return;
    }
    at = put_stack_move(at, -RED_ZONE);
    at = put_relative(at, "\xff\x15", 2, entry_pointer); /* call * */

    struct stub_data *data = (struct stub_data *)at;

    put_jump(put_stack_move(at, RED_ZONE), code + site->size);
    put(data->registers, site->registers, sizeof site->registers);
    data->arm = arm;
}

/* A jump reaches 2 GB either way. */
static uint8_t *map_near(uintptr_t address, size_t size)
{
    const uintptr_t step = 1 << 24;

    for (uintptr_t distance = step; distance < 1 << 30; distance += step) {
        /* The last is for a library just below the stack, where nothing is randomised. */
        const uintptr_t places[] = {address - distance - size, address + distance + (1 << 29),
                                    address + distance};

        for (size_t i = 0; i < COUNT_OF(places); i++) {
            void *wanted = (void *)(places[i] & ~(uintptr_t)(PAGE - 1));
            /* Not mmap(): a sanitizer's wrapper may object to the place. */
            void *got = (void *)syscall(SYS_mmap, wanted, size, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

            if (got == wanted)
                return got;
            if (got != MAP_FAILED)
                munmap(got, size);
        }
    }
    return NULL;
}

/* The segment stays executable, since it may hold this very code. */
static bool protect(const struct object *segment, int extra)
{
    uintptr_t start = segment->start & ~(uintptr_t)(PAGE - 1);

    return mprotect((void *)start, segment->end - start, segment->protection | extra) == 0;
}

/* A system may forbid making memory executable once it has been writable, as SELinux and systemd's
   MemoryDenyWriteExecute do. A debugger's way of writing to code, through `memory`, stays open. */
static bool write_through(int memory, uint8_t *to, const uint8_t *bytes, size_t size)
{
    return syscall(SYS_pwrite64, memory, bytes, size, to) == (long)size;
}

/* Puts executable pages in the place of the stubs' writable ones. */
static bool replace_stubs(int memory, uint8_t *stubs, size_t size)
{
    uint8_t *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (copy == MAP_FAILED)
        return false;
    put(copy, stubs, size);

    bool is_done = syscall(SYS_mmap, stubs, size, PROT_READ | PROT_EXEC,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == (long)stubs &&
                   write_through(memory, stubs, copy, size);

    munmap(copy, size);
    return is_done;
}

struct patch {
    const struct object *segment;
    const struct arm *arms;
    uint32_t count;
    uint8_t *stubs; /* the first holds the address that they all call */
};

/* Returns the code of an arm's site, or NULL if that is no site. */
static uint8_t *find_site(const struct patch *patch, uint32_t index, struct x86_site *site)
{
    uint8_t *code = (uint8_t *)(patch->segment->base + patch->arms[index].address);

    return x86_site_decode(code, patch->segment->end - (uintptr_t)code, site) ? code : NULL;
}

static uint8_t *stub_of(const struct patch *patch, uint32_t index)
{
    return patch->stubs + STUB_SIZE * (index + (size_t)1);
}

static void write_stubs(const struct patch *patch)
{
    void (*const entry)(void) = gimlet_x86_enter;
    struct x86_site site;

    put(patch->stubs, &entry, sizeof entry);
    for (uint32_t i = 0; i < patch->count; i++) {
        const uint8_t *code = find_site(patch, i, &site);

        if (code)
            write_stub(stub_of(patch, i), patch->stubs, code, &site, &patch->arms[i]);
    }
}

/* `memory` is -1 if the code is writable. */
static bool write_jumps(const struct patch *patch, int memory)
{
    struct x86_site site;
    uint8_t jump[5];

    for (uint32_t i = 0; i < patch->count; i++) {
        uint8_t *code = find_site(patch, i, &site);

        if (!code)
            continue;
        put_jump(jump, jump + (stub_of(patch, i) - code));
        if (memory < 0)
            put(code, jump, sizeof jump);
        else if (!write_through(memory, code, jump, sizeof jump))
            return false;
    }
    return true;
}

static bool patch_segment(const struct object *segment, const struct arm *arms, uint32_t count)
{
    const size_t size = STUB_SIZE * (count + (size_t)1);
    const struct patch patch = {segment, arms, count, map_near(segment->start, size)};

    if (!patch.stubs)
        return false;
    write_stubs(&patch);
    if (mprotect(patch.stubs, size, PROT_READ | PROT_EXEC) == 0 && protect(segment, PROT_WRITE))
        return write_jumps(&patch, -1) && protect(segment, 0);

    int memory = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
    bool is_done =
        memory >= 0 && replace_stubs(memory, patch.stubs, size) && write_jumps(&patch, memory);

    close(memory);
    return is_done;
}

bool x86_patch(uintptr_t base, const struct arm *arms, uint32_t count)
{
    for (uint32_t first = 0, end; first < count; first = end) {
        struct object segment;

        if (!object_find(base + arms[first].address, &segment))
            return false;
        for (end = first; end < count && base + arms[end].address < segment.end;)
            end++;
        if (!patch_segment(&segment, arms + first, end - first))
            return false;
    }
    return true;
}
