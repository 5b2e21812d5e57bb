#include "tracer/process/unwinder.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/x86_fault.h"

/* libdw attaches once, so it is shown one thread that stands for whichever is being unwound. */
enum {
    STAND_IN = 1
};

struct unwinder {
    Dwfl *session;
    bool is_attached;
    struct tracee *tracee;
    register_set values;
    struct evidence *evidence;
    struct raw_stack *stack;
};

struct unwinder *unwinder_create(void)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = dwfl_build_id_find_debuginfo};
    struct unwinder *unwinder = memory_zeroed(1, sizeof *unwinder);

    unwinder->session = dwfl_begin(&callbacks);
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    if (unwinder)
        dwfl_end(unwinder->session);
    free(unwinder);
}

static pid_t next_thread(Dwfl *session, void *unwinder, void **thread_context)
{
    pid_t next = *thread_context ? 0 : STAND_IN;

    (void)session;
    *thread_context = unwinder;
    return next;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    const struct unwinder *unwinder = context;

    (void)session;
    return tracee_read(unwinder->tracee, address, word, sizeof *word);
}

static bool give_registers(Dwfl_Thread *thread, void *context)
{
    const register_set *r = &((const struct unwinder *)context)->values;
    const Dwarf_Word in_dwarf_order[] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
                                         r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
                                         r->r12, r->r13, r->r14, r->r15, r->rip};

    return dwfl_thread_state_registers(thread, 0, COUNT_OF(in_dwarf_order), in_dwarf_order);
}

static uint32_t object_index(struct evidence *evidence, const char *name)
{
    for (uint32_t i = 0; i < evidence->object_count; i++)
        if (strcmp(evidence->objects[i], name) == 0)
            return i;
    if (evidence->object_count == STACK_OBJECT_LIMIT)
        return NONE;
    snprintf(evidence->objects[evidence->object_count], PATH_LIMIT, "%s", name);
    return evidence->object_count++;
}

static struct raw_frame frame_at(struct unwinder *unwinder, uint64_t address)
{
    Dwfl_Module *module = dwfl_addrmodule(unwinder->session, address);
    Dwarf_Addr base = 0, start = 0, end = 0;
    const char *name =
        module ? dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL) : NULL;

    if (!name || *name != '/' || address >= end || !dwfl_module_getelf(module, &base))
        return (struct raw_frame){NONE, address};
    return (struct raw_frame){object_index(unwinder->evidence, name), address - base};
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
    struct unwinder *unwinder = context;
    struct raw_stack *stack = unwinder->stack;
    Dwarf_Addr address;
    bool is_interrupted;

    if (!dwfl_frame_pc(frame, &address, &is_interrupted))
        return DWARF_CB_ABORT;
    stack->frames[stack->depth++] = frame_at(unwinder, address - !is_interrupted);
    return stack->depth < FRAME_LIMIT ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void unwind(struct unwinder *unwinder, struct tracee *tracee, struct evidence *evidence)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = give_registers};

    if (!unwinder->session || evidence->stack_count >= STACK_SAMPLES)
        return;
    unwinder->tracee = tracee;
    unwinder->evidence = evidence;
    unwinder->stack = &evidence->stacks[evidence->stack_count++];
    unwinder->stack->depth = 0;
    dwfl_report_begin(unwinder->session);
    dwfl_linux_proc_report(unwinder->session, tracee->pid);
    dwfl_report_end(unwinder->session, NULL, NULL);
    if (!unwinder->is_attached)
        unwinder->is_attached =
            dwfl_attach_state(unwinder->session, NULL, STAND_IN, &callbacks, unwinder);
    dwfl_getthread_frames(unwinder->session, STAND_IN, add_frame, unwinder);
}

void unwinder_sample(struct unwinder *unwinder, struct tracee *tracee, struct evidence *evidence)
{
    if (tracee_get(tracee, &unwinder->values))
        unwind(unwinder, tracee, evidence);
}

void unwinder_record_fault(struct unwinder *unwinder, struct tracee *tracee,
                           struct evidence *evidence)
{
    register_set *values = &unwinder->values;
    ucontext_t context = {0};
    siginfo_t info;

    evidence->stack_count = evidence->object_count = 0;
    evidence->kind[0] = '\0';
    if (!tracee_get(tracee, values) || ptrace(PTRACE_GETSIGINFO, tracee->pid, NULL, &info) < 0)
        return;
    if (info.si_signo == SIGSEGV && info.si_code > 0) {
        /* After a call through a bad pointer there is no code to unwind, so start in the caller. */
        if ((uintptr_t)info.si_addr == values->rip &&
            tracee_read(tracee, values->rsp, &values->rip, sizeof values->rip)) {
            values->rip--;
            values->rsp += sizeof values->rip;
        }
        context.uc_mcontext.gregs[REG_RSP] = (greg_t)values->rsp;
        if (x86_overflowed_stack(&info, &context))
            snprintf(evidence->kind, sizeof evidence->kind, "stack-overflow");
    }
    unwind(unwinder, tracee, evidence);
}
