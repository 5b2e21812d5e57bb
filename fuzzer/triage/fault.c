#include "fuzzer/triage/fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/environment.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/triage/identity.h"
#include "fuzzer/triage/sanitizer_text.h"

enum {
    OUTPUT_SHOWN = 1 << 16
};

struct examiner {
    struct symbolizer *symbolizer;
    struct identifier identifier;
    frame_array sample;
    struct evidence evidence;
};

struct examiner *examiner_create(const struct program *program)
{
    struct examiner *examiner = memory_zeroed(1, sizeof *examiner);

    examiner->symbolizer = symbolizer_create(program);
    examiner->identifier.program = program;
    return examiner;
}

void examiner_free(struct examiner *examiner)
{
    if (!examiner)
        return;
    symbolizer_free(examiner->symbolizer);
    identifier_free(&examiner->identifier);
    array_free(&examiner->sample);
    free(examiner);
}

struct symbolizer *examiner_symbolizer(const struct examiner *examiner)
{
    return examiner->symbolizer;
}

void examiner_identify(struct examiner *examiner, struct fault *fault)
{
    identify(&examiner->identifier, fault);
}

/* ASan grades signals by how scary their addresses are, which can vary for one bug. */
static const char *plain_kind(const char *stated)
{
    if (text_starts_with(stated, "null-deref") || text_starts_with(stated, "wild-"))
        return "SEGV";
    return strcmp(stated, "signal") == 0 ? "FPE" : stated;
}

static const char *signal_name(int status)
{
    const char *name = WIFSIGNALED(status) ? sigabbrev_np(WTERMSIG(status)) : NULL;

    return !name ? "crash" : WTERMSIG(status) == SIGABRT ? "abort" : name;
}

static void name_kind(struct fault *fault, const struct evidence *evidence, const struct run *run)
{
    static const char *const names[OUTCOME_KINDS] = {
        [OUTCOME_EXIT] = "exit",
        [OUTCOME_LEAK] = "memory-leak",
        [OUTCOME_TIMEOUT] = "timeout",
        [OUTCOME_MEMORY] = "out-of-memory",
    };
    char stated[sizeof fault->kind] = "";

    memcpy(stated, evidence->kind, sizeof stated - 1);
    /* A sanitizer that does not tell the runtime prints its report, and aborts. */
    if (!*stated || strcmp(stated, "abort") == 0)
        sanitizer_text_kind(run->output, evidence->report_count != 0, stated, sizeof stated);
    snprintf(fault->kind, sizeof fault->kind, "%s",
             names[run->outcome] ? names[run->outcome]
             : *stated           ? plain_kind(stated)
                                 : signal_name(run->wait_status));
}

static void resolve_stack(struct symbolizer *symbolizer, const struct evidence *evidence,
                          const struct raw_stack *stack, frame_array *frames)
{
    frames->count = 0;
    for (const struct raw_frame *frame = stack->frames; frame < stack->frames + stack->depth;
         frame++)
        symbolizer_resolve(symbolizer,
                           frame->object < evidence->object_count ? evidence->objects[frame->object]
                                                                  : "",
                           frame->address, frames);
}

static uint32_t first_own(const frame_array *stack)
{
    for (uint32_t i = 0; i < stack->count; i++)
        if (stack->items[i].own != NONE)
            return i;
    return NONE;
}

static void drop_top(frame_array *stack, uint32_t count)
{
    stack->count -= count;
    if (count)
        memmove(stack->items, stack->items + count, stack->count * sizeof *stack->items);
}

/* How many of the outermost frames are in the same functions. */
static uint32_t shared_depth(const frame_array *a, const frame_array *b)
{
    uint32_t depth = 0;

    while (depth < MIN(a->count, b->count) && strcmp(a->items[a->count - 1 - depth].function,
                                                     b->items[b->count - 1 - depth].function) == 0)
        depth++;
    return depth;
}

/* What every sample has in common is where the run was stuck. Samples taken inside a hook, or cut
   off by their depth, have nothing in common with the rest and are passed over. */
static void narrow_to_samples(struct fault *fault, struct examiner *examiner,
                              const struct evidence *evidence, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        bool usable = first_own(&fault->stack) != NONE;

        resolve_stack(examiner->symbolizer, evidence, &evidence->stacks[i],
                      usable ? &examiner->sample : &fault->stack);

        uint32_t shared = usable ? shared_depth(&fault->stack, &examiner->sample) : 0;
        frame_array rest = {fault->stack.items + fault->stack.count - shared, shared, 0};

        if (first_own(&rest) != NONE)
            drop_top(&fault->stack, fault->stack.count - shared);
    }
}

/* A loop may spend nearly all its time in one call. Frames further out than the loop run nothing.
 */
static void narrow_to_busy(struct fault *fault, const struct program *program,
                           const struct evidence *evidence)
{
    uint32_t outermost = 0;

    for (uint32_t i = 0; i < evidence->busy_count; i++) {
        uint32_t block = program_block_of(program, evidence->busy[i]);

        for (uint32_t at = outermost; block != NONE && at < fault->stack.count; at++)
            if (fault->stack.items[at].own == program->map.blocks.items[block].function)
                outermost = at;
    }
    drop_top(&fault->stack, outermost);
}

static bool is_machinery(const struct frame *frame)
{
    const char *object = path_base(frame->object);

    return text_starts_with(object, "libasan.") || text_starts_with(object, "libubsan.") ||
           strcmp(frame->function, "record_exit") == 0 ||
           strcmp(frame->function, "reports_add") == 0 ||
           text_starts_with(frame->function, "__asan_") ||
           text_starts_with(frame->function, "__ubsan_");
}

/* The frames that recorded the stack say nothing about the bug, nor do those that called the
 * harness. */
static void trim(frame_array *stack)
{
    uint32_t own = first_own(stack), top = 0;

    if (own == NONE)
        return;
    for (uint32_t i = 0; i < own; i++)
        if (is_machinery(&stack->items[i]))
            top = i + 1;
    while (stack->items[stack->count - 1].own == NONE)
        stack->count--;
    drop_top(stack, top);
}

static void finish(struct fault *fault, struct examiner *examiner, struct bytes output)
{
    size_t shown = MIN(output.size, (size_t)OUTPUT_SHOWN);

    trim(&fault->stack);
    identify(&examiner->identifier, fault);
    buffer_clear(&fault->output);
    if (shown)
        sanitizer_text_symbolize(examiner->symbolizer,
                                 (struct bytes){output.data + output.size - shown, shown},
                                 &fault->output);
}

/* A build with -fno-sanitize-recover aborts right after UBSan's report. */
static bool ends_in_ubsan(const frame_array *stack)
{
    for (uint32_t i = 0; i < MIN(stack->count, first_own(stack)); i++)
        if (text_starts_with(stack->items[i].function, "__ubsan_handle_"))
            return true;
    return false;
}

static void examine_end(struct fault *fault, struct examiner *examiner, const struct run *run)
{
    const struct evidence *evidence = &examiner->evidence;

    fault->outcome = run->outcome;
    fault->stack.count = 0;
    fault->category = FAULT_ORDINARY;
    buffer_clear(&fault->cause);
    name_kind(fault, evidence, run);
    if (evidence->stack_count && run->outcome != OUTCOME_LEAK)
        resolve_stack(examiner->symbolizer, evidence, evidence->stacks, &fault->stack);
    if (run->outcome == OUTCOME_CRASH && evidence->report_count && ends_in_ubsan(&fault->stack))
        memcpy(fault->kind, evidence->reports[evidence->report_count - 1].kind, sizeof fault->kind);
    if (run->outcome == OUTCOME_TIMEOUT || run->outcome == OUTCOME_MEMORY) {
        narrow_to_samples(fault, examiner, evidence, evidence->stack_count);
        narrow_to_busy(fault, examiner->identifier.program, evidence);
    }
    if (first_own(&fault->stack) == NONE && run->output.size) {
        frame_array unwound = fault->stack;

        examiner->sample.count = 0;
        sanitizer_text_stack(examiner->symbolizer, run->output, &examiner->sample);
        if (examiner->sample.count) {
            fault->stack = examiner->sample;
            examiner->sample = unwound;
        }
    }
    finish(fault, examiner, run->output);
}

void fault_examine(struct fault *fault, struct examiner *examiner, const struct executor *executor,
                   const struct run *run)
{
    executor_evidence(executor, &examiner->evidence);
    examine_end(fault, examiner, run);
}

uint64_t fault_line(const struct fault *fault)
{
    if (fault->site == NONE)
        return fault->bug;

    const struct frame *site = &fault->stack.items[fault->site];

    return hash_combine(hash_text(site->file), site->line ? site->line : site->address);
}

/* One faulty line is one fault, though UBSan may warn of a bad access just before it is made. */
static bool is_told(const fault_array *faults, const struct fault *fault)
{
    array_each(earlier, faults)
        if (fault_line(earlier) == fault_line(fault) &&
            (earlier->is_recovered ? earlier->bug == fault->bug
                                   : earlier->outcome == OUTCOME_CRASH))
            return true;
    return false;
}

static void add_report(fault_array *faults, struct examiner *examiner,
                       const struct raw_report *report, struct bytes output)
{
    struct fault fault = {OUTCOME_CRASH, .is_recovered = true};

    snprintf(fault.kind, sizeof fault.kind, "%s", plain_kind(report->kind));
    resolve_stack(examiner->symbolizer, &examiner->evidence, &report->stack, &fault.stack);

    uint32_t own = first_own(&fault.stack);
    bool is_ubsans = ends_in_ubsan(&fault.stack);

    if (own != NONE && is_ubsans)
        output = sanitizer_text_undefined(output, fault.stack.items[own].line);
    finish(&fault, examiner, output);
    if (!is_ubsans && strcmp(fault.kind, HUGE_ALLOCATION) != 0 && faults->count &&
        faults->items[0].outcome == OUTCOME_EXIT) {
        /* The harness exited from its handler for this crash. */
        fault.is_recovered = false;
        fault_free(faults->items);
        faults->items[0] = fault;
    } else if (is_told(faults, &fault)) {
        fault_free(&fault);
    } else {
        array_push(faults, fault);
    }
}

/* What only leaked memory points to is part of that leak. A cycle has nothing but such parts. */
static void add_leaks(fault_array *faults, struct examiner *examiner, struct bytes output)
{
    uint32_t before = faults->count;

    for (int is_direct = 1; is_direct >= 0 && faults->count == before; is_direct--) {
        for (struct bytes rest = output, leak; sanitizer_text_next_leak(&rest, is_direct, &leak);) {
            struct fault fault = {OUTCOME_LEAK, .kind = "memory-leak"};

            sanitizer_text_stack(examiner->symbolizer, leak, &fault.stack);
            finish(&fault, examiner, leak);
            array_push(faults, fault);
        }
    }
}

/* One that was withdrawn has no kind. */
static bool counts_as_fault(const struct raw_report *report)
{
    return *report->kind &&
           !(strcmp(report->kind, HUGE_ALLOCATION) == 0 && environment_allows_huge_allocations());
}

static void add_end(fault_array *faults, struct examiner *examiner, const struct run *run)
{
    struct fault fault = {0};

    examine_end(&fault, examiner, run);
    array_push(faults, fault);
}

void faults_examine(fault_array *faults, struct examiner *examiner, const struct executor *executor,
                    const struct run *run)
{
    const struct evidence *evidence = &examiner->evidence;

    faults_free(faults);
    if (run->is_void)
        return;
    executor_evidence(executor, &examiner->evidence);
    if (run_failed(run) && run->outcome != OUTCOME_LEAK)
        add_end(faults, examiner, run);
    for (uint32_t i = 0; i < evidence->report_count; i++)
        if (counts_as_fault(&evidence->reports[i]))
            add_report(faults, examiner, &evidence->reports[i], run->output);
    if (run->outcome != OUTCOME_LEAK)
        return;

    uint32_t before = faults->count;

    add_leaks(faults, examiner, run->output);
    /* The program may have closed standard error. */
    if (faults->count == before)
        add_end(faults, examiner, run);
}

void faults_read_report(fault_array *faults, struct examiner *examiner, struct bytes output)
{
    struct fault fault = {.outcome = OUTCOME_CRASH};

    faults_free(faults);
    output = sanitizer_text_error(output);
    add_leaks(faults, examiner, output);
    if (faults->count || !sanitizer_text_kind(output, true, fault.kind, sizeof fault.kind))
        return;
    if (strcmp(fault.kind, "ABRT") == 0)
        strcpy(fault.kind, "abort");
    sanitizer_text_stack(examiner->symbolizer, output, &fault.stack);
    finish(&fault, examiner, output);
    array_push(faults, fault);
}

void fault_free(struct fault *fault)
{
    array_free(&fault->stack);
    buffer_free(&fault->output);
    buffer_free(&fault->cause);
}

void faults_free(fault_array *faults)
{
    array_each(fault, faults)
        fault_free(fault);
    array_free(faults);
}
