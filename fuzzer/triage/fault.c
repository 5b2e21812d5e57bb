#include "fuzzer/triage/fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/triage/identity.h"
#include "fuzzer/triage/sanitizer_text.h"

enum {
    FRAMES_SHOWN = 40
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
    if (!*stated)
        sanitizer_text_kind(run->output, stated, sizeof stated);
    snprintf(fault->kind, sizeof fault->kind, "%s",
             names[run->outcome] ? names[run->outcome]
             : *stated           ? plain_kind(stated)
                                 : signal_name(run->wait_status));
}

static void resolve_stack(struct symbolizer *symbolizer, const struct evidence *evidence,
                          uint32_t which, frame_array *frames)
{
    const struct raw_stack *stack = &evidence->stacks[which];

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

        resolve_stack(examiner->symbolizer, evidence, i,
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

void fault_examine(struct fault *fault, struct examiner *examiner, const struct executor *executor,
                   const struct run *run)
{
    const struct evidence *evidence = &examiner->evidence;

    executor_evidence(executor, &examiner->evidence);

    fault->outcome = run->outcome;
    fault->stack.count = 0;
    name_kind(fault, evidence, run);
    if (evidence->stack_count && run->outcome != OUTCOME_LEAK)
        resolve_stack(examiner->symbolizer, evidence, 0, &fault->stack);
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
    trim(&fault->stack);
    identify(&examiner->identifier, fault);
    buffer_clear(&fault->output);
    sanitizer_text_symbolize(examiner->symbolizer, run->output, &fault->output);
}

void fault_free(struct fault *fault)
{
    array_free(&fault->stack);
    buffer_free(&fault->output);
}

void fault_headline(const struct fault *fault, struct buffer *out)
{
    buffer_append_text(out, fault->kind);
    if (fault->site == NONE)
        return;
    buffer_append_text(out, " in ");
    frame_describe(&fault->stack.items[fault->site], out);
}

void fault_report(const struct fault *fault, struct buffer *out)
{
    struct buffer text = {0};

    fault_headline(fault, &text);
    buffer_append_text(&text, fault->stack.count ? "\n\nStack:\n" : "\n\nThe run left no stack.\n");
    for (uint32_t i = 0; i < MIN(fault->stack.count, FRAMES_SHOWN); i++) {
        buffer_printf(&text, "    #%u ", i);
        frame_describe(&fault->stack.items[i], &text);
        buffer_append_byte(&text, '\n');
    }
    if (fault->stack.count > FRAMES_SHOWN)
        buffer_append_text(&text, "    ...\n");
    if (fault->output.size) {
        buffer_append_text(&text, "\nThe program said:\n");
        buffer_append(&text, fault->output.data, fault->output.size);
    }
    text_append_printable(out, buffer_bytes(&text));
    buffer_free(&text);
}
