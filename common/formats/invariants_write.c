/* The writer of invariant files. invariants_read.c reads the same lines. */
#include "common/formats/invariants.h"

#include <inttypes.h>

#include "common/formats/formula_text.h"

/* As one word: spaces, control characters and backslashes become \xNN, and nothing becomes \x00. */
static void write_word(const char *text, struct buffer *out)
{
    do {
        uint8_t byte = (uint8_t)*text;

        if (byte <= ' ' || byte == '\\' || byte == 0x7f)
            buffer_printf(out, "\\x%02x", byte);
        else
            buffer_append_byte(out, byte);
    } while (*text && *++text);
}

void invariant_describe(const struct invariants *set, const struct invariant *invariant,
                        struct buffer *out)
{
    struct scope scope = {0};

    range_each(i, set->blocks.items[invariant->block].values)
        scope.names[scope.count++] = invariants_text(set, set->values.items[i].name);
    formula_write(&invariant->formula, &scope, out);
}

static void write_block(const struct invariants *set, const struct mined_block *block,
                        struct buffer *out)
{
    buffer_printf(out, "  block %" PRIu32 " inputs %" PRIu32 "\n", block->ordinal, block->inputs);
    range_each(i, block->values) {
        const struct mined_value *value = &set->values.items[i];

        buffer_printf(out, "    %s %s\n", value_type_names[value->type],
                      invariants_text(set, value->name));
    }
    range_each(i, block->invariants) {
        const struct invariant *invariant = &set->all.items[i];

        buffer_printf(out, "    %s %" PRIu32 ": ", invariant->reused ? "reuse" : "check",
                      invariant->line);
        invariant_describe(set, invariant, out);
        buffer_append_byte(out, '\n');
    }
}

void invariants_write(const struct invariants *set, struct buffer *text)
{
    buffer_printf(text, "gimlet-invariants %d\n", INVARIANTS_FORMAT);
    array_each(function, &set->functions) {
        buffer_append_text(text, "function ");
        write_word(invariants_text(set, function->symbol), text);
        buffer_append_byte(text, ' ');
        write_word(invariants_text(set, function->file), text);
        buffer_printf(text, " %016" PRIx64 "\n", function->shape);
        range_each(i, function->blocks)
            write_block(set, &set->blocks.items[i], text);
    }
    buffer_append_text(text, "end\n");
}
