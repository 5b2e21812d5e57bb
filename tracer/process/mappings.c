#include "tracer/process/mappings.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/protocol.h"

static char *skip_field(char *at)
{
    at += strcspn(at, " ");
    return at + strspn(at, " ");
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void parse_line(char *line, mapping_array *mappings)
{
    char *at, *permissions = skip_field(line), *offset = skip_field(permissions);
    uint64_t start = strtoull(line, &at, 16), end = *at ? strtoull(at + 1, NULL, 16) : 0;

    if (end > start && offset - permissions > 4 && permissions[2] == 'x')
        array_push(mappings, {{start, end - start},
                              strtoull(offset, NULL, 16),
                              string_copy(skip_field(skip_field(skip_field(offset))))});
}

void mappings_parse(struct bytes text, mapping_array *mappings)
{
    for (struct bytes line; text_next_line(&text, &line);) {
        char *copy = memory_copy(line.data, line.size);

        parse_line(copy, mappings);
        free(copy);
    }
}

void mappings_read(pid_t pid, mapping_array *mappings)
{
    char *path = string_format("/proc/%d/maps", (int)pid);
    struct buffer text = {0};
    struct error ignored;

    if (file_read_start(path, 1 << 26, &text, &ignored) == 0)
        mappings_parse(buffer_bytes(&text), mappings);
    buffer_free(&text);
    free(path);
}

void mappings_free(mapping_array *mappings)
{
    array_each(mapping, mappings)
        free(mapping->path);
    array_free(mappings);
}

const struct mapping *mappings_find(const mapping_array *mappings, uint64_t address)
{
    for (uint32_t i = mappings->count; i--;)
        if (extent_holds(mappings->items[i].extent, address))
            return &mappings->items[i];
    return NULL;
}

bool mapping_base(const struct mapping *mapping, const struct layout *layout, uint64_t *base)
{
    array_each(segment, &layout->segments) {
        if (segment->is_code && segment->offset / PAGE == mapping->offset / PAGE) {
            *base = mapping->extent.address - segment->address / PAGE * PAGE;
            return true;
        }
    }
    return false;
}
