/* Writes a function's record, as common/formats/probe_record.h describes it. */
#ifndef GIMLET_PLUGIN_INVARIANTS_RECORD_H
#define GIMLET_PLUGIN_INVARIANTS_RECORD_H

#include "gcc-plugin/invariants/facts.h"

class probe_record
{
  public:
    probe_record(const subject &subject, const watch_list &watch_list);
    probe_record(const probe_record &) = delete;
    probe_record &operator=(const probe_record &) = delete;
    ~probe_record();

    void add_block(uint32_t ordinal, uint32_t inputs, const watched_block &block);
    /* To the last block. */
    void add_invariant(uint32_t line, const invariant &mined);
    void add_facts(const void *data, size_t size);
    /* Returns the record's symbol. */
    std::string emit() const;

  private:
    invariants set = {};
    buffer facts = {};
};

#endif
