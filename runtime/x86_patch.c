#include "runtime/x86_patch.h"

#include <string.h>
#include <sys/mman.h>

#include "common/x86/x86_site.h"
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

static void write_stub(uint8_t *at, const uint8_t *entry_pointer, const uint8_t *code,
                       const struct x86_site *site, const struct arm *arm)
{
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

static bool patch_segment(const struct object *segment, const struct arm *arms, uint32_t count)
{
    const size_t size = STUB_SIZE * (count + (size_t)1);
    uint8_t *stubs = map_near(segment->start, size);
    void (*const entry)(void) = gimlet_x86_enter;

    if (!stubs || mprotect(stubs, size, PROT_READ | PROT_WRITE | PROT_EXEC) < 0 ||
        !protect(segment, PROT_WRITE))
        return false;
    put(stubs, &entry, sizeof entry);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *code = (uint8_t *)(segment->base + arms[i].address);
        uint8_t *stub = stubs + STUB_SIZE * (i + (size_t)1);
        struct x86_site site;

        if (!x86_site_decode(code, segment->end - (uintptr_t)code, &site))
            continue;
        write_stub(stub, stubs, code, &site, &arms[i]);
        put_jump(code, stub);
    }
    return mprotect(stubs, size, PROT_READ | PROT_EXEC) == 0 && protect(segment, 0);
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
