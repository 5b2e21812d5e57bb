/* What a target leaves behind: a sanitizer's report, its own messages, and its log of values. */
#include "tests/fuzz/harness.h"

#include "fuzzer/compare/masks.h"
#include "fuzzer/compare/transcript.h"
#include "fuzzer/triage/sanitizer_text.h"
#include "graph/cxx_names.h"

static void read_report(struct bytes input)
{
    struct symbolizer *symbolizer = symbolizer_create(&(struct program){0});
    struct buffer text = {0};
    frame_array frames = {0};
    char name[24];

    sanitizer_text_kind(input, input.size % 2, name, sizeof name);
    sanitizer_text_exception(input, name, sizeof name);
    sanitizer_text_shape(sanitizer_text_error(input));
    sanitizer_text_stack(symbolizer, sanitizer_text_undefined(input, 7), &frames);
    for (struct bytes rest = input, leak; sanitizer_text_next_leak(&rest, true, &leak);)
        sanitizer_text_stack(symbolizer, leak, &frames);
    sanitizer_text_symbolize(symbolizer, input, &text);
    free(cxx_name_shorten(buffer_text(&text)));
    array_free(&frames);
    buffer_free(&text);
    symbolizer_free(symbolizer);
}

/* Each word stands for the head's, and the one before it for the base's. */
static void read_messages(struct bytes input)
{
    const struct masks masks = {0};
    struct buffer masked = {0};

    masks_apply(&masks, input, &masked);

    struct bytes rest = input, previous = next_word(&rest);

    for (struct bytes word; (word = next_word(&rest)).size; previous = word)
        masks_excuse(&masks, (struct bytes){input.data, (size_t)(word.data - input.data)}, previous,
                     word);
    buffer_free(&masked);
}

static void read_values(struct bytes input)
{
    struct transcript transcript = {0};

    transcript_add_log(&transcript, &(struct label_set){0}, input);
    for (uint32_t i = 0; i <= transcript.values.count; i++)
        transcript_class(&transcript, i);
    transcript_free(&transcript);
}

static void fuzz(struct bytes input, struct error *error)
{
    (void)error;
    read_report(input);
    read_messages(input);
    read_values(input);
}
