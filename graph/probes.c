#include "graph/probes.h"

#include <stdlib.h>
#include <string.h>

#include "common/formats/probe_protocol.h"
#include "common/x86/x86_site.h"
#include "graph/elf_file.h"

static bool take(struct bytes *rest, void *item, size_t size)
{
    if (rest->size < size)
        return false;
    memcpy(item, rest->data, size);
    *rest = (struct bytes){rest->data + size, rest->size - size};
    return true;
}

static bool read_facts(struct probes *probes, struct range blocks, struct bytes rest)
{
    struct block_facts block;
    struct value_facts value;

    for (uint32_t i = 0; i < blocks.count; i++) {
        if (!take(&rest, &block, sizeof block) ||
            (block.dominator != NONE && block.dominator >= i) ||
            probes->observed.blocks.items[blocks.first + i].ordinal != i)
            return false;
        array_push(&probes->block_facts, block);
    }
    while (take(&rest, &value, sizeof value))
        array_push(&probes->value_facts, value);
    return !rest.size && probes->value_facts.count == probes->observed.values.count;
}

static int damaged(struct error *error)
{
    return error_set(error, "its section " PROBE_SECTION " is damaged");
}

static int read_record(struct probes *probes, struct bytes *rest, struct probe_record *record,
                       struct error *error)
{
    struct probe_header header;

    if (!take(rest, &header, sizeof header))
        return damaged(error);
    if (header.version != PROBE_VERSION)
        return error_set(error, "its probes are of version %u, and this Gimlet's of %d",
                         header.version, PROBE_VERSION);

    struct invariants *set = header.facts_size ? &probes->observed : &probes->checks;
    uint32_t function = set->functions.count;
    size_t size = (size_t)header.text_size + header.facts_size;

    if (size > rest->size ||
        invariants_parse(set, (struct bytes){rest->data, header.text_size}, "", error) < 0 ||
        set->functions.count != function + 1)
        return damaged(error);
    record->is_check = !header.facts_size;
    record->blocks = set->functions.items[function].blocks;
    if (header.facts_size &&
        !read_facts(probes, record->blocks,
                    (struct bytes){rest->data + header.text_size, header.facts_size}))
        return damaged(error);
    if (set->blocks.count > PROBE_BLOCK_LIMIT || set->values.count > PROBE_VALUE_LIMIT ||
        set->all.count > PROBE_FORMULA_LIMIT)
        return error_set(
            error, "it takes the program past the limit of %d values or invariants in %d blocks",
            PROBE_VALUE_LIMIT, PROBE_BLOCK_LIMIT);
    *rest = (struct bytes){rest->data + size, rest->size - size};
    return 0;
}

int probes_parse(struct probes *probes, struct bytes section, probe_record_array *records,
                 struct error *error)
{
    for (struct bytes rest = section; rest.size;) {
        struct probe_record record = {.offset = section.size - rest.size};

        if (read_record(probes, &rest, &record, error) < 0)
            return -1;
        array_push(records, record);
    }
    return 0;
}

/* The last record that starts at or before the offset. */
static const struct probe_record *record_at(const probe_record_array *records, uint64_t offset)
{
    uint32_t low = 0, high = records->count;

    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;

        if (records->items[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &records->items[low];
}

/* Returns whether a hook of the record has this number. */
static bool identify(const struct probes *probes, const struct probe_record *record, uint64_t hook,
                     struct probe_site *site)
{
    site->is_check = record->is_check;
    if (record->is_check) {
        site->block = record->blocks.first + (uint32_t)(hook / CHECK_HOOKS);
        site->part = hook % CHECK_HOOKS;
        return hook / CHECK_HOOKS < record->blocks.count;
    }
    range_each(block, record->blocks) {
        uint32_t count = probes->observed.blocks.items[block].values.count;

        if (hook < count) {
            site->block = block;
            site->part = (uint8_t)hook;
            return hook % VALUES_PER_HOOK == 0;
        }
        hook -= count;
    }
    return false;
}

static void scan(struct probes *probes, const probe_record_array *records,
                 const struct elf_section *section, const struct elf_section *code, uint32_t module)
{
    for (size_t at = 0; at < code->bytes.size; at++) {
        struct probe_site site = {.address = code->address + at, .module = module};
        struct x86_site found;

        if (!x86_site_decode(code->bytes.data + at, code->bytes.size - at, &found) ||
            !found.is_hook)
            continue;

        uint64_t offset = site.address + (uint64_t)found.target - section->address;
        const struct probe_record *record =
            offset < section->size ? record_at(records, offset) : NULL;

        if (record && identify(probes, record, offset - record->offset, &site))
            array_push(&probes->sites, site);
    }
}

int probes_read(struct probes *probes, const struct elf_file *file, uint32_t module,
                struct error *error)
{
    struct elf_section section, code;
    probe_record_array records = {0};

    if (!elf_file_find_section(file, PROBE_SECTION, &section))
        return 0;

    int status = probes_parse(probes, section.bytes, &records, error);

    for (Elf_Scn *cursor = NULL;
         status == 0 && records.count && elf_file_next_section(file, &cursor, &code);)
        if (code.is_code)
            scan(probes, &records, &section, &code, module);
    array_free(&records);
    return status;
}

void probes_free(struct probes *probes)
{
    invariants_free(&probes->observed);
    invariants_free(&probes->checks);
    array_free(&probes->block_facts);
    array_free(&probes->value_facts);
    array_free(&probes->sites);
}
