#include "gcc-plugin/invariants/probes.h"

#include "gcc-plugin/invariants/code.h"
#include "gcc-plugin/invariants/record.h"
#include "gcc-plugin/x86.h"

namespace
{

std::string emit_record(const subject &subject, const watch_list &watch_list,
                        const std::vector<value_facts> &facts)
{
    probe_record record(subject, watch_list);

    for (uint32_t i = 0; i < watch_list.blocks.size(); i++) {
        const watched_block &block = watch_list.blocks[i];
        block_facts own = {block.dominator, static_cast<uint32_t>(block.statements.size())};

        record.add_block(i, 0, block);
        record.add_facts(&own, sizeof own);
    }
    record.add_facts(facts.data(), facts.size() * sizeof(value_facts));
    return record.emit();
}

} // namespace

void insert_probes(const subject &subject, const watch_list &watch_list,
                   const std::vector<value_facts> &facts)
{
    std::string symbol = emit_record(subject, watch_list, facts);
    uint32_t position = 0;

    for (const watched_block &block : watch_list.blocks) {
        std::vector<tree> words;
        code probe;

        for (const watched_value &value : block.values) {
            words.push_back(probe.word_of(value));
            if (words.size() < VALUES_PER_HOOK && &value != &block.values.back())
                continue;
            probe.add(x86_build_hook(symbol, position, words));
            position += static_cast<uint32_t>(words.size());
            words.clear();
        }
        probe.insert_before(mark_end(block));
    }
}
