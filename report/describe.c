/* Puts blockers into words. */
#include "report/frontier.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "graph/cxx_names.h"

enum {
    CASES_SHOWN = 4,
    OPTIONS_SHOWN = 3,
};

static bool is_character(uint64_t value)
{
    return value >= ' ' && value <= '~';
}

/* A magic number is easier to know by its letters, most significant first. */
static void append_letters(struct buffer *out, uint64_t value)
{
    char letters[sizeof value + 1] = {0}, *start = letters + sizeof value;

    for (; value; value >>= 8) {
        if (!is_character(value & 0xff))
            return;
        *--start = (char)value;
    }
    if (strlen(start) == 1 || strlen(start) >= 4)
        buffer_printf(out, " ('%s')", start);
}

static void append_number(struct buffer *out, const struct map_hook *hook, uint64_t value)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * hook->width);

    value &= mask;
    if (hook->flags & HOOK_SIGNED && value > mask / 2 && (-value & mask) <= UINT16_MAX)
        buffer_printf(out, "-%" PRIu64, -value & mask);
    else
        buffer_printf(out, value > UINT16_MAX ? "%#" PRIx64 : "%" PRIu64, value);
    if (hook->width == 1 || value > UINT16_MAX)
        append_letters(out, value);
}

/* As append_number(), but by the name of its enumerator if it has one. */
static void append_constant(struct buffer *out, const struct map *map, const struct map_hook *hook,
                            uint64_t value)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * hook->width);

    range_each(i, map->blocks.items[hook->block].refs) {
        const struct map_ref *ref = &map->refs.items[i];

        if (ref->kind == REF_ENUMERATOR && hook->flags & HOOK_DECIDES &&
            !((ref->key ^ value) & mask)) {
            text_append_printable(out, text_bytes(map_text(map, ref->name)));
            return;
        }
    }
    append_number(out, hook, value);
}

static void append_function(struct buffer *out, const struct map *map, uint32_t block)
{
    char *name = cxx_name_of_symbol(map_text(map, map_function_of(map, block)->name));

    text_append_printable(out, text_bytes(name));
    free(name);
}

static void append_quoted(struct buffer *out, const uint8_t *bytes, size_t size)
{
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < size; i++)
        buffer_printf(out,
                      !is_character(bytes[i])               ? "\\x%02x"
                      : bytes[i] == '"' || bytes[i] == '\\' ? "\\%c"
                                                            : "%c",
                      bytes[i]);
    buffer_append_byte(out, '"');
}

static void append_cases(struct buffer *out, const struct map *map, const struct map_hook *hook,
                         uint32_t way)
{
    uint32_t count = 0;

    range_each(i, hook->cases) {
        const struct map_case *label = &map->cases.items[i];

        if (label->successor != way || count++ >= CASES_SHOWN)
            continue;
        buffer_append_text(out, count > 1 ? ", " : "");
        append_constant(out, map, hook, label->low);
        if (label->high != label->low) {
            buffer_append_text(out, " to ");
            append_constant(out, map, hook, label->high);
        }
    }
    if (count > CASES_SHOWN)
        buffer_printf(out, " and %u more", count - CASES_SHOWN);
}

static void describe_branch(const struct map *map, const struct blocker *blocker, uint32_t hook,
                            struct buffer *out)
{
    uint8_t exit = map->blocks.items[blocker->block].exit;

    if (exit == EXIT_SWITCH && blocker->way == 0) {
        buffer_append_text(out, "never took the default");
    } else if (exit == EXIT_SWITCH && hook != NONE) {
        buffer_append_text(out, "never took case ");
        append_cases(out, map, &map->hooks.items[hook], blocker->way);
    } else {
        buffer_append_text(out, "never took one of its ways");
    }
}

void frontier_describe_way(const struct frontier *frontier, uint32_t index, struct buffer *out)
{
    const struct map *map = &frontier->coverage->program->map;
    const struct blocker *blocker = &frontier->blockers.items[index];
    uint32_t hook = frontier->comparisons.items[index].hook;
    struct place next = blocker_next_place(map, blocker);

    switch (blocker->kind) {
    case BLOCKER_BRANCH:
        /* GCC inverts conditions freely, so "true" and "false" need not be the source's. */
        if (map->blocks.items[blocker->block].exit == EXIT_CONDITION && next.line &&
            next.line != blocker_place(map, blocker).line)
            buffer_printf(out, "never went to line %u", next.line);
        else
            describe_branch(map, blocker, hook, out);
        break;
    case BLOCKER_POINTER:
    case BLOCKER_CALLBACK:
        buffer_append_text(out, blocker->kind == BLOCKER_POINTER ? "never called "
                                                                 : "nothing called back ");
        append_function(out, map, blocker->next);
        break;
    case BLOCKER_EXCEPTION:
        buffer_append_text(out, "never threw");
        break;
    default:
        buffer_append_text(out, frontier_crash(frontier, index) == NONE ? "never got past this line"
                                                                        : "failed on this line");
    }
    if (blocker->others && blocker->kind == BLOCKER_BRANCH)
        buffer_printf(out, " or %u other way%s", blocker->others, blocker->others == 1 ? "" : "s");
}

static void describe_comparison(const struct map *map, const struct map_hook *hook,
                                const struct observed_comparison *observed, struct buffer *wanted,
                                struct buffer *closest)
{
    /* What is wanted if the comparison was always false, and if it was always true. */
    static const char *const signs[RELATION_KINDS][2] = {
        [RELATION_EQ] = {"== ", "!= "}, [RELATION_NE] = {"!= ", "== "},
        [RELATION_LT] = {"< ", ">= "},  [RELATION_LE] = {"<= ", "> "},
        [RELATION_GT] = {"> ", "<= "},  [RELATION_GE] = {">= ", "< "},
    };
    bool was_true = observed->outcomes[1];
    uint64_t bias = hook_tests_range(hook) ? hook->bias : 0;

    if (bias) {
        buffer_append_text(wanted, was_true == (hook->relation == RELATION_LE) ? "outside " : "");
        append_number(wanted, hook, -bias);
        buffer_append_text(wanted, " to ");
    } else {
        buffer_append_text(wanted, signs[hook->relation][was_true]);
    }
    append_constant(wanted, map, hook, observed->numbers[1] - bias);
    append_number(closest, hook, observed->numbers[0] - bias);
}

static bool is_literal(const struct map *map, const struct map_hook *hook, const uint8_t *bytes,
                       size_t size)
{
    range_each(i, map->blocks.items[hook->block].refs) {
        struct bytes literal = map->strings.strings.items[map->refs.items[i].name];

        if (map->refs.items[i].kind == REF_STRING && size && size <= literal.size + 1 &&
            memcmp(literal.data, bytes, size) == 0)
            return true;
    }
    return false;
}

static void describe_bytes(const struct map *map, const struct map_hook *hook,
                           const struct observed_comparison *observed, struct buffer *wanted,
                           struct buffer *closest)
{
    const struct logged_bytes *seen = &observed->bytes;
    size_t goal = is_literal(map, hook, seen->bytes[1], seen->sizes[1]) ||
                  !is_literal(map, hook, seen->bytes[0], seen->sizes[0]);

    buffer_append_text(wanted, observed->outcomes[1] ? "not " : "");
    append_quoted(wanted, seen->bytes[goal], seen->sizes[goal]);
    append_quoted(closest, seen->bytes[!goal], seen->sizes[!goal]);
}

bool frontier_describe_values(const struct frontier *frontier, uint32_t index,
                              struct buffer *wanted, struct buffer *closest)
{
    const struct map *map = &frontier->coverage->program->map;
    const struct observed_comparison *observed = &frontier->comparisons.items[index];
    uint32_t way = frontier->blockers.items[index].way;

    /* A comparison that has gone both ways is not what blocks. */
    if (observed->input == NONE || (observed->outcomes[0] && observed->outcomes[1]))
        return false;

    const struct map_hook *hook = &map->hooks.items[observed->hook];

    if (hook->kind == HOOK_COMPARE) {
        describe_comparison(map, hook, observed, wanted, closest);
    } else if (hook->kind != HOOK_SWITCH) {
        describe_bytes(map, hook, observed, wanted, closest);
    } else if (way) {
        append_cases(wanted, map, hook, way);
        append_number(closest, hook, observed->numbers[0]);
    }
    return hook->kind != HOOK_SWITCH || way;
}

bool frontier_describe_options(const struct frontier *frontier, uint32_t index, struct buffer *out)
{
    uint32_t count = 0;

    array_each(option, &frontier->options) {
        if (count == OPTIONS_SHOWN ||
            !command_option_may_open(option, &frontier->terrain, &frontier->blockers.items[index]))
            continue;
        buffer_append_text(out, count++ ? " or " : "");
        text_append_printable(out, text_bytes(option->text));
    }
    return count != 0;
}

void frontier_describe(const struct frontier *frontier, uint32_t index, struct buffer *out)
{
    static const char *const remarks[] = {
        [DEPENDS_UNKNOWN] = "",
        [DEPENDS_ON_INPUT] = "; depends on the input",
        [DEPENDS_ON_SETTING] = "; seems not to depend on the input",
        [DEPENDS_ON_ALLOCATION] = "; seems to need a failed allocation",
    };
    const struct covered_block *block =
        &frontier->coverage->blocks.items[frontier->blockers.items[index].block];
    struct buffer wanted = {0}, closest = {0}, options = {0};

    frontier_describe_way(frontier, index, out);
    if (block->inputs)
        buffer_printf(out, " in %" PRIu64 " %s by %u input%s", block->hits,
                      block->hits == 1 ? "try" : "tries", block->inputs,
                      block->inputs == 1 ? "" : "s");
    else
        buffer_append_text(out, " at start-up");
    if (frontier_describe_values(frontier, index, &wanted, &closest))
        buffer_printf(out, "; wants %s, closest %s", buffer_text(&wanted), buffer_text(&closest));
    if (frontier_describe_options(frontier, index, &options))
        buffer_printf(out, "; may need the option %s", buffer_text(&options));
    else
        buffer_append_text(out, remarks[frontier_dependence(frontier, index)]);
    buffer_free(&options);
    buffer_free(&wanted);
    buffer_free(&closest);
}
