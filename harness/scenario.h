/* One way of giving an input to the library, as a list of calls. It is one function of a draft. */
#ifndef GIMLET_HARNESS_SCENARIO_H
#define GIMLET_HARNESS_SCENARIO_H

#include "harness/api.h"

enum {
    CALL_LIMIT = 32,
    CHOICE_COUNT = 32,
    RETURNED = PARAMETER_LIMIT, /* as a call's product */
};

enum origin {
    FROM_LITERAL,
    /* The input, in its several forms. */
    FROM_DATA,
    FROM_SIZE,
    FROM_TEXT,
    FROM_COPY,
    FROM_PATH,
    FROM_DESCRIPTOR,
    FROM_STREAM,
    FROM_READER,
    /* The rest. */
    FROM_CHOICE,
    FROM_STUB,
    FROM_SINK,
    FROM_SPACE,
    FROM_SPACE_SIZE,
    FROM_LOCAL, /* the address of a new, zeroed variable */
    FROM_CALL,  /* an earlier call's product */
};

struct argument {
    enum origin origin;
    uint32_t index; /* of the choice, or the earlier call's id */
    const char *literal;
};

/* When a returned status means failure. */
enum failure {
    FAILS_UNKNOWN,
    FAILS_IF_ZERO,
    FAILS_UNLESS_ZERO,
    FAILS_IF_NEGATIVE,
    FAILS_UNLESS_POSITIVE,
    FAILS_UNLESS_NAMED,
};

struct call {
    const struct function *function;
    struct argument arguments[PARAMETER_LIMIT];
    uint32_t id;
    uint32_t step; /* 0 for the calls that a scenario cannot do without; then in order of adding */
    uint32_t product;               /* the parameter that receives an object, RETURNED or NONE */
    const struct function *release; /* of the product, or NULL */
    enum failure failure;
    const char *success; /* for FAILS_UNLESS_NAMED */
    bool repeats;        /* until it fails */
    bool is_constructor; /* it is there for another call's sake */
};

/* A plain value, which can be copied. */
struct scenario {
    struct call calls[CALL_LIMIT];
    uint32_t count;
    uint32_t next_id, next_choice, last_step;
    const struct function *initializer; /* of the whole library, called once; or NULL */
    bool catches_jumps;
};

typedef ARRAY(struct scenario) scenario_array;

/* libc's free(), as a release. */
extern const struct function plain_free;

/* The pointer by which its product is passed on, or NULL if it has none. */
const struct type *call_product_type(const struct call *call);
bool call_passes_null(const struct call *call);

/* The first call, of the first `count`, that makes such a handle, or NULL. */
const struct call *scenario_maker(const struct scenario *scenario, uint32_t count,
                                  const char *handle);
bool scenario_uses(const struct scenario *scenario, const struct call *call);
/* The call that a step was added for. Step 0 gives the last of the essential calls. */
const struct call *scenario_step(const struct scenario *scenario, uint32_t step);
/* Also removes the steps that use what it makes. */
void scenario_remove_step(struct scenario *scenario, uint32_t step);
/* A bit for each changed function that it may lead to. */
uint64_t scenario_changes(const struct scenario *scenario);

/* `call` is a pointer to each in turn. */
#define calls_each(call, scenario)                                                                 \
    for (__typeof__(*(scenario)->calls) *call = (scenario)->calls;                                 \
         call < (scenario)->calls + (scenario)->count; call++)

#endif
