/* A correct reader of tagged records, for edits that break it and edits that do not. */
#include <stdlib.h>
#include <string.h>

#define NAME_SIZE 8
#define SLOTS 4

struct record {
    size_t length;
    char name[8];
    unsigned char *body;
};

static const unsigned char slot_of[4] = {0, 1, 2, 3};
volatile int total;

static void count_tag(unsigned char tag)
{
    int *counts = calloc(SLOTS, sizeof *counts);

    total += ++counts[slot_of[tag % 4]];
    free(counts);
}

static void copy_name(struct record *record, const unsigned char *data, size_t size)
{
    size_t length = size < NAME_SIZE ? size : NAME_SIZE;

    memcpy(record->name, data, length);
}

static void copy_body(struct record *record, const unsigned char *data, size_t size)
{
    record->length = size;
    record->body = malloc(record->length + 1);
    for (size_t i = 0; i < size; i++)
        record->body[i] = data[i];
    record->body[size] = 0;
}

static size_t read_record(const unsigned char *data, size_t size)
{
    struct record record = {0};
    size_t length = data[1];

    if (length > size - 2)
        return size;
    count_tag(data[0]);
    copy_name(&record, data + 2, length);
    copy_body(&record, data + 2, length);
    free(record.body);
    return length + 2;
}

int parse(const unsigned char *data, size_t size)
{
    for (size_t at = 0; at + 2 <= size;)
        at += read_record(data + at, size - at);
    return 0;
}
