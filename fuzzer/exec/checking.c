#include "fuzzer/exec/checking.h"

#include <stdlib.h>
#include <string.h>

#include "common/x86/x86_site.h"
#include "fuzzer/exec/private.h"
#include "graph/elf_file.h"

static bool choose_all(const void *context, const struct site *site, struct arm *arm)
{
    (void)context;
    arm->action = site->is_hook ? ARM_LOG : ARM_TRACE;
    arm->id = site->index;
    return true;
}

struct executor *executor_create_for_fills(struct target *target, bool traces, struct error *error)
{
    struct executor_plan plan = {ROLE_SEARCH, .arming.choose = traces ? choose_all : NULL};
    struct executor *executor = executor_create(target, plan, error);

    if (executor)
        executor->requests->setup.fills_locals = true;
    return executor;
}

static int arm_locals_in(struct setup *setup, struct range *arms, const struct elf_section *code,
                         const struct elf_section *locals, struct error *error)
{
    for (size_t at = 0; at < code->bytes.size; at++) {
        struct x86_site site;

        if (!x86_site_decode(code->bytes.data + at, code->bytes.size - at, &site) || !site.is_hook)
            continue;

        uint64_t record = code->address + at + (uint64_t)site.target;

        if (record - locals->address >= locals->bytes.size)
            continue;
        if (arms->first + arms->count == ARM_LIMIT)
            return error_set(error, "local variables take the program past the limit of %d hooks",
                             ARM_LIMIT);
        setup->arms[arms->first + arms->count++] = (struct arm){
            .address = code->address + at,
            .constant = record + 1,
            .action = ARM_FILL,
            .kind = locals->bytes.data[record - locals->address],
        };
    }
    return 0;
}

int checking_arm_locals(struct setup *setup, struct range *arms, const struct module *module,
                        struct error *error)
{
    struct elf_section locals, code;
    struct elf_file file;
    int status = 0;

    if (elf_file_open(&file, module->path, error) < 0)
        return -1;
    if (elf_file_find_section(&file, LOCAL_SECTION, &locals))
        for (Elf_Scn *cursor = NULL; status == 0 && elf_file_next_section(&file, &cursor, &code);)
            status = code.is_code ? arm_locals_in(setup, arms, &code, &locals, error) : 0;
    elf_file_close(&file);
    return status;
}

uint64_t own_symbol_name(const char *symbol)
{
    return hash_bytes(symbol, strcspn(symbol, "."));
}

static void add_symbol_table(struct check_requests *checks, const struct elf_file *file,
                             Elf_Scn *section, const struct table *own_names)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;
    GElf_Sym symbol;

    if (!gelf_getshdr(section, &header) ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        return;
    for (int i = 0; checks->symbol_count < SYMBOL_LIMIT && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

        if (name && symbol.st_size && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
            table_get(own_names, own_symbol_name(name)) != NONE)
            checks->symbols[checks->symbol_count++] =
                (struct own_symbol){symbol.st_value, own_symbol_name(name),
                                    (uint32_t)symbol.st_size, checks->module_count};
    }
}

static int by_address(const void *left, const void *right)
{
    const struct own_symbol *a = left, *b = right;

    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->name, b->name);
}

/* A file that has gone since the start leaves its functions unnamed, as if it were stripped. */
static void add_next_module(struct check_requests *checks, const struct program *program)
{
    const struct module *module = &program->modules.items[checks->module_count];
    uint32_t first = checks->symbol_count;
    struct table own_names = {0};
    struct elf_file file;

    range_each(function, module->functions)
        table_add(&own_names, own_symbol_name(map_text(
                                  &program->map, program->map.functions.items[function].symbol)));
    if (elf_file_open(&file, module->path, &(struct error){0}) == 0) {
        for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));)
            add_symbol_table(checks, &file, section, &own_names);
        elf_file_close(&file);
    }
    qsort(checks->symbols + first, checks->symbol_count - first, sizeof *checks->symbols,
          by_address);
    checks->module_count++;
    table_free(&own_names);
}

void checking_post(struct executor *executor, const struct request *request)
{
    const struct program *program = &executor->target->program;
    struct check_requests *checks = &executor->requests->checks;
    struct check_results *results = &executor->results->checks;
    bool injects = request->command == COMMAND_RUN && case_is_injected(request->test);

    /* A failure may leave anything behind, so it has a runner to itself. */
    executor->requests->fresh |= injects || checks->injection.call;
    /* Only a process that is forked for the request gets the stand-ins from its server. */
    executor->requests->fresh |=
        request->fill.is_on && executor->target->handshake.style == STYLE_FORK;
    checks->injection = injects ? request->test.extras->injection : (struct injection){0};
    checks->lists_calls = request->lists_calls;
    checks->fill = request->fill;
    results->failed_function[0] = '\0';
    if (!injects && !checks->lists_calls && !checks->fill.is_on)
        return;
    while (checks->module_count < program->modules.count)
        add_next_module(checks, program);
    results->origin_local[0] = '\0';
    results->origin.depth = results->last_event.depth = 0;
    results->call_count = results->block_count = results->event_count = 0;
    results->event_digest = 0;
}

const struct check_results *executor_check_results(const struct executor *executor)
{
    return &executor->results->checks;
}

static struct fallible_call read_call(const struct check_requests *checks, struct listed_call raw)
{
    struct fallible_call call = {.injection.site = raw.site};

    for (uint32_t i = 0; i < MIN(raw.depth, CALLERS_LISTED); i++) {
        struct own_frame frame = raw.frames[i];

        if (frame.symbol >= checks->symbol_count)
            break;
        call.frames[call.depth] = frame;
        call.callers[call.depth++] = checks->symbols[frame.symbol].name;
        call.context = hash_combine(call.context, (uint64_t)frame.symbol << 32 | frame.offset);
    }
    return call;
}

void executor_calls(const struct executor *executor, fallible_call_array *calls)
{
    const struct check_results *results = &executor->results->checks;
    struct table by_site = {0}, by_context = {0}; /* the latest call of each */

    calls->count = 0;
    for (uint32_t i = 0, end = MIN(word_load(&results->call_count), LISTED_CALL_LIMIT); i < end;
         i++) {
        struct fallible_call call = read_call(&executor->requests->checks, results->calls[i]);
        uint32_t same_site = table_get(&by_site, call.injection.site);
        uint32_t same_context = table_get(&by_context, call.context);

        call.injection.call = same_site == NONE ? 1 : calls->items[same_site].injection.call + 1;
        call.is_last = true;
        if (same_context != NONE) {
            call.ordinal = calls->items[same_context].ordinal + 1;
            calls->items[same_context].is_last = false;
        }
        table_put(&by_site, call.injection.site, i);
        table_put(&by_context, call.context, i);
        array_push(calls, call);
    }
    table_free(&by_site);
    table_free(&by_context);
}

void executor_own_stack(const struct executor *executor, const struct own_stack *stack,
                        own_address_array *frames)
{
    const struct check_requests *checks = &executor->requests->checks;

    for (uint32_t i = 0, end = MIN(word_load(&stack->depth), OWN_FRAME_LIMIT); i < end; i++) {
        uint32_t index = word_load(&stack->frames[i].symbol);

        if (index >= checks->symbol_count)
            continue;

        const struct own_symbol *symbol = &checks->symbols[index];

        array_push(frames, {executor->target->program.modules.items[symbol->module].path,
                            symbol->address + stack->frames[i].offset});
    }
}

struct indexes executor_events(const struct executor *executor)
{
    const struct check_results *results = &executor->results->checks;

    return (struct indexes){results->events, MIN(word_load(&results->event_count), EVENT_LIMIT)};
}
