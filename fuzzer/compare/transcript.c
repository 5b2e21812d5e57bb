#include "fuzzer/compare/transcript.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

enum {
    EXACT_CLASSES = 16,
};

static const struct label fixed_labels[FIXED_LABELS] = {
    [LABEL_STATUS] = {"the status is"},
    [LABEL_OUTPUT] = {"standard output has"},
    [LABEL_ERRORS] = {"standard error has"},
    [LABEL_FILE_NAME] = {"it writes the file"},
    [LABEL_FILE] = {"with"},
};

void label_set_add(struct label_set *labels, uint32_t number, struct label label)
{
    if (label_set_find(labels, number))
        return;

    uint32_t text = intern_text(&labels->texts, label.text);

    label.text = (const char *)labels->texts.strings.items[text].data;
    table_put(&labels->by_number, number, labels->list.count);
    array_push(&labels->list, label);
}

const struct label *label_set_find(const struct label_set *labels, uint32_t number)
{
    if (number < FIXED_LABELS)
        return &fixed_labels[number];

    uint32_t index = table_get(&labels->by_number, number);

    return index == NONE ? NULL : &labels->list.items[index];
}

void label_set_free(struct label_set *labels)
{
    array_free(&labels->list);
    table_free(&labels->by_number);
    intern_free(&labels->texts);
}

void transcript_clear(struct transcript *transcript)
{
    transcript->values.count = 0;
    buffer_clear(&transcript->data);
}

void transcript_add(struct transcript *transcript, uint32_t label, enum logged_type type,
                    struct bytes bytes)
{
    array_push(&transcript->values,
               {label, type, {(uint32_t)transcript->data.size, (uint32_t)bytes.size}});
    buffer_append(&transcript->data, bytes.data, bytes.size);
}

static bool is_sound(struct logged_value value, size_t room)
{
    if (value.type >= LOGGED_TYPES || value.size > room)
        return false;
    return value.type == LOGGED_BYTES ||
           value.size == (value.type < LOGGED_NULL ? sizeof(uint64_t) : 0);
}

void transcript_add_log(struct transcript *transcript, const struct label_set *labels,
                        struct bytes log)
{
    struct logged_value value;

    for (size_t at = 0; log.size - at >= sizeof value; at += value.size) {
        memcpy(&value, log.data + at, sizeof value);
        at += sizeof value;

        const struct label *label = label_set_find(labels, value.label);
        uint32_t count = transcript->values.count;
        struct value *last = count ? &transcript->values.items[count - 1] : NULL;

        if (!label || !is_sound(value, log.size - at))
            return;
        if (label->is_stream && value.type == LOGGED_BYTES && count && last->label == value.label &&
            last->type == LOGGED_BYTES) {
            buffer_append(&transcript->data, log.data + at, value.size);
            last->bytes.count += value.size;
        } else {
            transcript_add(transcript, value.label, value.type,
                           (struct bytes){log.data + at, value.size});
        }
    }
}

void transcript_add_file(struct transcript *transcript, const char *name, const char *path)
{
    struct buffer content = {0};
    struct error ignored;

    if (file_read_start(path, LOGGED_VALUE_LIMIT, &content, &ignored) == 0) {
        transcript_add(transcript, LABEL_FILE_NAME, LOGGED_BYTES, text_bytes(name));
        transcript_add(transcript, LABEL_FILE, LOGGED_BYTES, buffer_bytes(&content));
    }
    buffer_free(&content);
}

void transcript_free(struct transcript *transcript)
{
    array_free(&transcript->values);
    buffer_free(&transcript->data);
}

uint64_t value_word(const struct transcript *transcript, const struct value *value)
{
    uint64_t word = 0;

    if (value->type < LOGGED_NULL)
        memcpy(&word, value_bytes(transcript, value).data, sizeof word);
    return word;
}

static uint64_t magnitude(uint64_t number)
{
    return number < EXACT_CLASSES ? number : EXACT_CLASSES + (uint64_t)__builtin_clzll(number);
}

uint64_t transcript_class(const struct transcript *transcript, uint32_t index)
{
    if (index >= transcript->values.count)
        return 0;

    const struct value *value = &transcript->values.items[index];
    uint64_t word =
        value->type == LOGGED_BYTES ? value->bytes.count : value_word(transcript, value);
    uint64_t size = (int64_t)word < 0 ? ~magnitude(~word) : magnitude(word);

    return hash_combine(hash_combine(value->label, value->type), size);
}
