#include "gcc-plugin/invariants/record.h"

#include "gcc-plugin/x86.h"

probe_record::probe_record(const subject &subject, const watch_list &watch_list)
{
    invariants_add_function(&set, map_text(&subject.map, subject.record().symbol),
                            map_text(&subject.map, subject.record().file), watch_list.shape);
}

probe_record::~probe_record()
{
    invariants_free(&set);
    buffer_free(&facts);
}

void probe_record::add_block(uint32_t ordinal, uint32_t inputs, const watched_block &block)
{
    invariants_add_block(&set, ordinal, inputs);
    for (const watched_value &value : block.values)
        invariants_add_value(&set, value.label.c_str(), value.type);
}

void probe_record::add_invariant(uint32_t line, const invariant &mined)
{
    invariants_add(&set, line, mined.reused, mined.formula);
}

void probe_record::add_facts(const void *data, size_t size)
{
    buffer_append(&facts, data, size);
}

std::string probe_record::emit() const
{
    probe_header header = {PROBE_VERSION, 0, static_cast<uint32_t>(facts.size)};
    buffer body = {};

    buffer_append(&body, &header, sizeof header);
    invariants_write(&set, &body);
    header.text_size = static_cast<uint32_t>(body.size - sizeof header);
    memcpy(body.data, &header, sizeof header);
    buffer_append(&body, buffer_text(&facts), facts.size);

    std::string symbol = x86_emit_data(PROBE_SECTION, body);

    buffer_free(&body);
    return symbol;
}
