#include "tracer/pt/code_reader.h"

#include <fcntl.h>
#include <stdlib.h>

static void load(const struct code_reader *reader, const struct mapping *mapping,
                 struct buffer *content)
{
    size_t size = MIN(mapping->extent.size, (uint64_t)CODE_SPAN_LIMIT);
    int fd = mapping->path[0] == '/' ? open(mapping->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    uint8_t *data = memory_zeroed(size + 1, 1);
    ssize_t got = fd < 0 ? 0 : pread(fd, data, size, (off_t)mapping->offset);

    if (fd >= 0)
        close(fd);
    else if (reader->template && tracee_read(reader->template, mapping->extent.address, data, size))
        got = (ssize_t)size;
    *content = (struct buffer){data, (size_t)MAX(got, 0), size + 1};
}

struct bytes code_reader_at(struct code_reader *reader, uint64_t address)
{
    const mapping_array *mappings = &reader->image->code;
    const struct mapping *mapping = mappings_find(mappings, address);

    if (!mapping)
        return (struct bytes){0};
    while (reader->contents.count < mappings->count)
        array_push(&reader->contents, {0});

    struct buffer *content = &reader->contents.items[mapping - mappings->items];
    uint64_t offset = address - mapping->extent.address;

    if (!content->data)
        load(reader, mapping, content);
    return offset < content->size ? (struct bytes){content->data + offset, content->size - offset}
                                  : (struct bytes){0};
}

void code_reader_clear(struct code_reader *reader)
{
    array_each(content, &reader->contents)
        buffer_free(content);
    array_free(&reader->contents);
}
