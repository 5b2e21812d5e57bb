#include "harness/propose.h"

#include <stdlib.h>
#include <string.h>

#include "harness/lifetimes.h"
#include "harness/names.h"

enum {
    CONSTRUCTOR_DEPTH = 2,
    ATTEMPT_LIMIT = 64,
};

struct builder {
    const struct api *api;
    const struct proposal *proposal;
    struct scenario scenario;
    uint32_t position, step; /* of the next call */
    uint32_t depth;          /* of constructors */
    uint32_t decided;
    uint8_t alternatives[DECISION_LIMIT]; /* how many each decision had */
    bool has_failed;
};

static uint32_t decide(struct builder *builder, uint32_t alternatives)
{
    if (alternatives < 2 || builder->decided == DECISION_LIMIT)
        return 0;
    builder->alternatives[builder->decided] = (uint8_t)alternatives;
    return builder->proposal->decisions[builder->decided++] % alternatives;
}

static struct argument literal(const char *text)
{
    return (struct argument){FROM_LITERAL, .literal = text};
}

static struct argument from(enum origin origin)
{
    return (struct argument){.origin = origin};
}

static struct argument either(struct builder *builder, struct argument first,
                              struct argument second)
{
    return decide(builder, 2) ? second : first;
}

static struct argument refuse(struct builder *builder)
{
    builder->has_failed = true;
    return literal("0");
}

bool function_takes_input(const struct function *function)
{
    parameters_each(parameter, function)
        if (purpose_takes_input(parameter->purpose))
            return true;
    return false;
}

bool function_sets_option(const struct function *function)
{
    /* The first word may be the library's name, as in config_write(). */
    const char *rest = function->name + strcspn(function->name, "_");

    return name_has(function->name, "set enable use configure setopt allow support") ||
           name_has(*rest ? rest : function->name, "config option");
}

static uint32_t choose_input(struct builder *builder, const struct function *function)
{
    static const enum purpose by_preference[] = {
        FOR_BYTES, FOR_STREAM, FOR_DESCRIPTOR, FOR_READER, FOR_PATH, FOR_STRING, FOR_SPACE,
    };

    for (size_t rank = 0; rank < COUNT_OF(by_preference); rank++) {
        uint32_t positions[PARAMETER_LIMIT] = {0}, count = 0;

        for (uint32_t i = 0; i < function->parameter_count; i++)
            if (function->parameters[i].purpose == by_preference[rank])
                positions[count++] = i;
        /* Most buffers that can be written are for output. */
        if (count && (by_preference[rank] != FOR_SPACE ||
                      name_has(function->name, "parse decode load open scan process feed input")))
            return positions[decide(builder, count)];
    }
    return NONE;
}

static struct argument bind_input(const struct parameter *parameter)
{
    static const enum origin origins[] = {
        [FOR_BYTES] = FROM_DATA,    [FOR_SPACE] = FROM_COPY,    [FOR_STRING] = FROM_TEXT,
        [FOR_PATH] = FROM_PATH,     [FOR_STREAM] = FROM_STREAM, [FOR_DESCRIPTOR] = FROM_DESCRIPTOR,
        [FOR_READER] = FROM_READER,
    };

    return from(origins[parameter->purpose]);
}

static const struct call *add_call(struct builder *builder, const struct function *function,
                                   uint32_t input, uint32_t product);

/* One object is passed twice only if there is no other, and neither use changes it. */
static const struct call *find_maker(const struct builder *builder, const struct call *call,
                                     uint32_t index)
{
    const struct scenario *scenario = &builder->scenario;
    const struct type *type = call->function->parameters[index].type;
    const struct call *first = scenario_maker(scenario, builder->position, type_handle(type));

    for (uint32_t i = 0; first && i < index; i++) {
        if (call->arguments[i].origin != FROM_CALL || call->arguments[i].index != first->id)
            continue;
        for (const struct call *other = first + 1; other < scenario->calls + builder->position;
             other++)
            if (other->release && !other->repeats &&
                type_handle(call_product_type(other)) == type_handle(type))
                return other;
        return type->target->is_const && call->function->parameters[i].type->target->is_const
                   ? first
                   : NULL;
    }
    return first;
}

static struct argument bind_handle(struct builder *builder, const struct call *call, uint32_t index)
{
    const struct type *type = call->function->parameters[index].type;
    const char *handle = type_handle(type);
    const struct call *maker = find_maker(builder, call, index);

    if (maker)
        return (struct argument){FROM_CALL, maker->id, NULL};
    /* Joining objects raises the question of who owns them, so it takes a reason. */
    if (scenario_maker(&builder->scenario, builder->position, handle) &&
        !call->function->changes_directly)
        return refuse(builder);

    /* What it returns would be a part of that object, or the object itself. */
    if (builder->proposal->part == AS_ENTRY &&
        type_handle(call->function->type->target) == handle && !decide(builder, 2))
        return literal("NULL");

    bool can_declare =
        type->target->size && !type->target->is_const && !handle_is_allocated(builder->api, handle);
    struct shortlist constructors = {0};

    if (builder->depth < CONSTRUCTOR_DEPTH && (!can_declare || index == 0))
        constructors = find_constructors(builder->api, handle, call->function);
    if (!constructors.count && can_declare)
        return from(FROM_LOCAL);
    if (!constructors.count)
        return index || builder->depth ? literal("NULL") : refuse(builder);

    uint32_t rank = decide(builder, constructors.count + (index > 0));

    if (rank == constructors.count)
        return literal("NULL");
    builder->depth++;
    maker = add_call(builder, constructors.functions[rank], NONE,
                     function_makes(constructors.functions[rank], handle));
    builder->depth--;
    return maker ? (struct argument){FROM_CALL, maker->id, NULL} : refuse(builder);
}

static struct argument bind_number(struct builder *builder, const struct parameter *parameter)
{
    struct argument choice = {FROM_CHOICE, builder->scenario.next_choice++ % CHOICE_COUNT, NULL};

    if (parameter->type->kind == TYPE_FLOAT)
        return literal("1.0");
    if (parameter->type->is_plain_char)
        return literal("','");
    if (parameter->purpose == FOR_ENUM && parameter->type->kind == TYPE_INTEGER &&
        parameter->choices.count == 1)
        return either(builder, literal(parameter->choices.items[0].name), literal("0"));
    if (parameter->purpose == FOR_ENUM)
        return parameter->choices.count
                   ? either(builder, choice, literal(parameter->choices.items[0].name))
                   : literal("0");
    if (parameter->purpose == FOR_FLAGS)
        return either(builder, choice, literal("0"));

    uint32_t rank = decide(builder, 3);

    return rank ? literal(rank == 1 ? "0" : "1") : choice;
}

static bool can_write_stub(const struct api *api, const struct type *callback)
{
    range_each(i, callback->parts)
        if (!api->types.parameters.items[i]->spelling)
            return false;
    return callback->target->spelling && callback->target->kind != TYPE_POINTER &&
           callback->target->kind != TYPE_STRUCT;
}

/* It answers a question about plain values, so a stub's one answer would switch code off. */
static bool is_predicate(const struct api *api, const struct type *callback)
{
    range_each(i, callback->parts)
        if (api->types.parameters.items[i]->kind == TYPE_POINTER)
            return false;
    return callback->target->kind != TYPE_VOID;
}

static struct argument bind_string(struct builder *builder, const struct function *function)
{
    if (builder->depth || function->opens_files || builder->proposal->part == AS_ENTRY)
        return either(builder, literal("NULL"), literal("\"a\""));
    return either(builder, literal("\"a\""), from(FROM_TEXT));
}

static struct argument bind_other(struct builder *builder, const struct call *call, uint32_t index)
{
    const struct parameter *parameter = &call->function->parameters[index];

    switch (parameter->purpose) {
    case FOR_BYTES:
        return either(builder, from(FROM_DATA), literal("NULL"));
    case FOR_SPACE:
        return from(FROM_SPACE);
    case FOR_STRING:
        return bind_string(builder, call->function);
    case FOR_STREAM:
        return from(FROM_SINK);
    case FOR_DESCRIPTOR:
        return refuse(builder);
    case FOR_PATH:
        return call->function->opens_files ? literal("NULL") : literal("\"input\"");
    case FOR_MODE:
        return literal("\"r\"");
    case FOR_VERSION:
        return literal(builder->api->version_macro ?: "NULL");
    case FOR_HANDLER:
        if (function_sets_option(call->function) &&
            is_predicate(builder->api, parameter->type->target))
            return refuse(builder);
        if (!can_write_stub(builder->api, parameter->type->target) || builder->depth)
            return literal("NULL");
        /* Whatever a stub answers is a guess, and the library may have a default. */
        if (parameter->type->target->target->kind != TYPE_VOID)
            return either(builder, literal("NULL"), from(FROM_STUB));
        return either(builder, from(FROM_STUB), literal("NULL"));
    case FOR_HANDLE:
        return bind_handle(builder, call, index);
    case FOR_NEW_HANDLE:
    case FOR_RESULT:
        return either(builder, from(FROM_LOCAL), literal("NULL"));
    case FOR_ENUM:
    case FOR_FLAGS:
    case FOR_NUMBER:
        return bind_number(builder, parameter);
    default:
        return literal("NULL");
    }
}

static void bind_lengths(struct call *call)
{
    for (uint32_t i = 0; i < call->function->parameter_count; i++) {
        const struct parameter *parameter = &call->function->parameters[i];

        if (parameter->purpose != FOR_LENGTH)
            continue;

        enum origin buffer = call->arguments[parameter->partner].origin;

        call->arguments[i] = buffer == FROM_LITERAL ? literal("0")
                             : buffer == FROM_SPACE ? from(FROM_SPACE_SIZE)
                                                    : from(FROM_SIZE);
    }
}

static uint32_t find_product(const struct call *call)
{
    const struct type *returned = call->function->type->target;
    uint32_t product = NONE;

    if (returned->kind == TYPE_POINTER && returned->spelling &&
        !type_points_to(returned, TYPE_FUNCTION))
        return RETURNED;
    for (uint32_t i = call->function->parameter_count; i--;) {
        const struct parameter *parameter = &call->function->parameters[i];

        if (call->arguments[i].origin == FROM_LOCAL &&
            (parameter->purpose != FOR_RESULT ||
             (product == NONE && parameter->type->target->kind == TYPE_POINTER)))
            product = i;
    }
    return product;
}

static void choose_release(struct builder *builder, struct call *call)
{
    struct shortlist releases = find_releases(builder->api, call);
    bool is_owned =
        builder->depth || builder->proposal->part != AS_STEP || function_creates(call->function);
    /* Having no release is the first or the second alternative. */
    uint32_t none = is_owned && releases.count ? 1 : 0, rank = decide(builder, releases.count + 1);

    call->release = rank == none ? NULL : releases.functions[rank - (rank > none)];
}

static void choose_repetition(struct builder *builder, struct call *call)
{
    enum type_kind returned = call->function->type->target->kind;

    if (!name_has(call->function->name, "next read scan parse token step iterate") ||
        (returned != TYPE_INTEGER && returned != TYPE_ENUM && returned != TYPE_BOOLEAN))
        return;
    parameters_each(parameter, call->function)
        if (purpose_takes_input(parameter->purpose) && parameter->purpose != FOR_SPACE)
            return;

    uint32_t rank = decide(builder, 3);

    call->repeats = rank > 0;
    call->failure = rank == 1 ? FAILS_UNLESS_POSITIVE : rank ? FAILS_UNLESS_ZERO : FAILS_UNKNOWN;
}

/* The position after the calls that make its handles, or 0 if none does. */
static uint32_t earliest_position(const struct scenario *scenario, const struct function *function)
{
    uint32_t position = 0;

    parameters_each(parameter, function) {
        const struct call *maker =
            scenario_maker(scenario, scenario->count, type_handle(parameter->type));

        if (maker)
            position = MAX(position, (uint32_t)(maker - scenario->calls) + 1);
    }
    return position;
}

/* An object that is made after setjmp() would be lost by a jump, so its constructor goes first. */
static uint32_t place_constructor(const struct builder *builder, const struct function *function)
{
    const struct scenario *scenario = &builder->scenario;
    uint32_t leading = 0;

    while (leading < builder->position && scenario->calls[leading].is_constructor)
        leading++;
    return scenario->catches_jumps && earliest_position(scenario, function) <= leading
               ? leading
               : builder->position;
}

/* Adds the constructors that it needs, and then the call. */
static const struct call *add_call(struct builder *builder, const struct function *function,
                                   uint32_t input, uint32_t product)
{
    struct scenario *scenario = &builder->scenario;
    struct call call = {function, .step = builder->step, .is_constructor = builder->depth > 0};

    if (!builder->depth && input == NONE)
        choose_repetition(builder, &call);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        call.arguments[i] = i == product ? from(FROM_LOCAL)
                            : i == input ? bind_input(&function->parameters[i])
                                         : bind_other(builder, &call, i);
    bind_lengths(&call);
    call.product = product == NONE ? find_product(&call) : product;
    if (call.product != NONE)
        choose_release(builder, &call);
    if (builder->has_failed || scenario->count == CALL_LIMIT)
        return NULL;
    call.id = scenario->next_id++;

    uint32_t position = builder->depth ? place_constructor(builder, function) : builder->position;
    struct call *place = &scenario->calls[position];

    builder->position++;
    memmove(place + 1, place, (scenario->count++ - position) * sizeof call);
    *place = call;
    return place;
}

/*
 * An option is set before the library works on the input. Anything else goes last, but before a
 * step that may end the scenario, and before one that the project's own code calls later.
 */
static uint32_t place_step(const struct scenario *scenario, const struct function *function)
{
    uint32_t earliest = earliest_position(scenario, function);
    uint32_t work = (uint32_t)(scenario_step(scenario, 0) - scenario->calls);

    if (function_sets_option(function) && earliest <= work)
        return work;
    for (uint32_t i = MAX(earliest, work + 1); i < scenario->count; i++) {
        const struct call *call = &scenario->calls[i];

        if (scenario_uses(scenario, call) || examples_with_order(function, call->function) >
                                                 2 * examples_with_order(call->function, function))
            return i;
    }
    return scenario->count;
}

static bool build(struct builder *builder)
{
    const struct function *function = builder->proposal->function;
    struct scenario *scenario = &builder->scenario;
    enum part part = builder->proposal->part;
    uint32_t input = part == AS_ENTRY ? choose_input(builder, function) : NONE;

    if (part == AS_ENTRY ? input == NONE : !earliest_position(scenario, function))
        return false;
    const struct function *initializer = part == AS_ENTRY ? find_initializer(builder->api) : NULL;

    if (initializer && !decide(builder, 2))
        scenario->initializer = initializer;
    builder->position = part == AS_STEP ? place_step(scenario, function) : scenario->count;
    builder->step = part == AS_STEP ? ++scenario->last_step : 0;
    if (!add_call(builder, function, input, NONE))
        return false;
    if (part == AS_ENTRY && builder->api->jump_macro && scenario->calls[0].is_constructor)
        scenario->catches_jumps = !decide(builder, 2);
    return true;
}

bool proposal_apply(const struct api *api, const struct proposal *proposal,
                    struct scenario *scenario)
{
    struct builder builder = {.api = api, .proposal = proposal, .scenario = *scenario};

    if (!build(&builder))
        return false;
    *scenario = builder.scenario;
    return true;
}

/* Limited discrepancy search: first what differs from the likeliest in one decision, then in two.
 */
void propose(const struct api *api, const struct scenario *scenario,
             const struct function *function, enum part part, uint32_t limit,
             proposal_array *proposals)
{
    proposal_array queue = {0};

    array_push(&queue, {function, part, {0}});
    for (uint32_t next = 0; limit && next < MIN(queue.count, (uint32_t)ATTEMPT_LIMIT); next++) {
        struct proposal proposal = queue.items[next];
        struct builder builder = {.api = api, .proposal = &proposal, .scenario = *scenario};
        uint32_t first_free = DECISION_LIMIT;

        if (build(&builder)) {
            array_push(proposals, proposal);
            limit--;
        }
        while (first_free && !proposal.decisions[first_free - 1])
            first_free--;
        for (uint32_t rank = 1; rank <= SHORTLIST_SIZE; rank++) {
            for (uint32_t i = first_free; i < builder.decided; i++) {
                if (rank >= builder.alternatives[i])
                    continue;
                array_push(&queue, proposal);
                queue.items[queue.count - 1].decisions[i] = (uint8_t)rank;
            }
        }
    }
    array_free(&queue);
}
