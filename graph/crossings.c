#include "graph/crossings.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/table.h"
#include "common/x86/x86_site.h"
#include "graph/elf_file.h"

static bool is_sound(const struct shape *shape, uint32_t index,
                     const struct crossing_header *header)
{
    return shape->kind < SHAPE_KINDS && shape->label < header->labels_size &&
           (shape->kind == SHAPE_CLEAR) == (header->role == CROSSING_VARIABLE) &&
           (shape->parts == NONE || shape->parts < header->shape_count) &&
           (shape->next == NONE || (shape->next > index && shape->next < header->shape_count));
}

static bool add_shapes(struct crossings *crossings, const struct crossing_header *header,
                       const uint8_t *body)
{
    const char *labels = (const char *)body + header->shape_count * sizeof(struct shape);
    uint32_t first = crossings->shapes.count;

    if (!header->shape_count || !header->labels_size || labels[header->labels_size - 1])
        return false;
    for (uint32_t i = 0; i < header->shape_count; i++) {
        struct shape shape;

        memcpy(&shape, body + i * sizeof shape, sizeof shape);
        if (!is_sound(&shape, i, header))
            return false;
        shape.parts += shape.parts == NONE ? 0 : first;
        shape.next += shape.next == NONE ? 0 : first;
        shape.label = intern_text(&crossings->labels, labels + shape.label);
        array_push(&crossings->shapes, shape);
    }
    return true;
}

int crossings_parse(struct crossings *crossings, struct bytes section, struct error *error)
{
    for (size_t at = 0, size; at < section.size; at += size) {
        struct crossing_header header = {.version = CROSSING_VERSION};
        uint32_t first = crossings->shapes.count;

        if (section.size - at >= sizeof header)
            memcpy(&header, section.data + at, sizeof header);
        if (header.version != CROSSING_VERSION)
            return error_set(error, "its harness was compiled by another version of Gimlet");
        size = sizeof header + header.shape_count * sizeof(struct shape) + header.labels_size;
        if (size > section.size - at || header.role >= CROSSING_ROLES ||
            !add_shapes(crossings, &header, section.data + at + sizeof header))
            return error_set(error, "its section " CROSSING_SECTION " is damaged");
        array_push(&crossings->list,
                   {at, header.system_callee, header.role, {first, header.shape_count}});
    }
    return 0;
}

static void scan(struct crossings *crossings, const struct table *by_address,
                 const struct elf_section *code, uint32_t module)
{
    for (size_t at = 0; at < code->bytes.size; at++) {
        struct x86_site site;

        if (!x86_site_decode(code->bytes.data + at, code->bytes.size - at, &site) || !site.is_hook)
            continue;

        uint32_t crossing = table_get(by_address, code->address + at + (uint64_t)site.target);

        if (crossing != NONE)
            array_push(&crossings->sites, {module, crossing, code->address + at});
    }
}

static int read_file(struct crossings *crossings, const struct elf_file *file, uint32_t module,
                     struct error *error)
{
    struct elf_section section, code;
    struct table by_address = {0};
    uint32_t first = crossings->list.count;

    if (!elf_file_find_section(file, CROSSING_SECTION, &section))
        return 0;
    if (crossings_parse(crossings, section.bytes, error) < 0)
        return -1;
    for (uint32_t i = first; i < crossings->list.count; i++)
        table_put(&by_address, section.address + crossings->list.items[i].offset, i);
    for (Elf_Scn *cursor = NULL; elf_file_next_section(file, &cursor, &code);)
        if (code.is_code)
            scan(crossings, &by_address, &code, module);
    table_free(&by_address);
    return 0;
}

int crossings_read(struct crossings *crossings, const struct program *program, struct error *error)
{
    for (uint32_t i = 0; i < program->modules.count; i++) {
        const char *path = program->modules.items[i].path;
        struct elf_file file;

        if (elf_file_open(&file, path, error) < 0)
            return -1;

        int status = read_file(crossings, &file, i, error);

        elf_file_close(&file);
        if (status < 0)
            return error_set(error, "cannot read %s: %s\nBuild it again.", path, error->message);
    }
    return 0;
}

void crossings_free(struct crossings *crossings)
{
    array_free(&crossings->list);
    array_free(&crossings->shapes);
    array_free(&crossings->sites);
    intern_free(&crossings->labels);
}
