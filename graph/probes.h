/* What the learning and checking builds among a program's modules say about themselves. */
#ifndef GIMLET_GRAPH_PROBES_H
#define GIMLET_GRAPH_PROBES_H

#include "common/formats/invariants.h"
#include "common/formats/probe_record.h"

struct elf_file;

/* Inlining can give one hook many sites, and optimisation none. */
struct probe_site {
    uint64_t address;
    uint32_t module;
    uint32_t block; /* of `checks` if `is_check`, otherwise of `observed` */
    bool is_check;
    uint8_t part; /* an enum check_hook, or the position in the block of the hook's first value */
};

/* A zeroed one is empty, as for an ordinary build. Adding a module keeps every earlier index. */
struct probes {
    struct invariants observed; /* blocks and values, with no invariants */
    ARRAY(struct block_facts) block_facts;
    ARRAY(struct value_facts) value_facts;
    struct invariants checks;
    ARRAY(struct probe_site) sites; /* by module, then by address */
};

/* Where a record lies in its section, and what it added. */
struct probe_record {
    uint64_t offset;
    bool is_check;
    struct range blocks;
};

typedef ARRAY(struct probe_record) probe_record_array;

/* After an error, both leave `probes` good only for probes_free(). */
int probes_read(struct probes *probes, const struct elf_file *file, uint32_t module,
                struct error *error);
/* Adds the records of a section, but no sites. */
int probes_parse(struct probes *probes, struct bytes section, probe_record_array *records,
                 struct error *error);
void probes_free(struct probes *probes);

#endif
