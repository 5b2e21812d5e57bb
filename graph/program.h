/*
 * A program as blocks and edges: the maps of its executable and shared libraries, joined.
 * A zeroed program is empty. Adding a module keeps every earlier index and counter as it was.
 */
#ifndef GIMLET_GRAPH_PROGRAM_H
#define GIMLET_GRAPH_PROGRAM_H

#include "common/formats/manifest.h"
#include "common/formats/map.h"
#include "graph/links.h"
#include "graph/probes.h"

/* Inlining can give one counter or hook many sites, and optimisation none. */
struct site {
    uint64_t address;
    uint32_t index; /* of the hook, or the counter's slot */
    bool is_hook;
};

typedef ARRAY(struct site) site_array;

struct module {
    char *path;     /* absolute, with links resolved */
    uint64_t stamp; /* of the file's size and time, to notice a rebuild */
    uint64_t counter_address;
    struct range slots; /* of its counters; starts on a page */
    struct range functions;
    bool is_plain;    /* it was built without the plugin, and its map comes from disassembly */
    site_array sites; /* of a plain module, whose code does not show them */
};

struct program {
    struct map map;
    struct links links;
    struct probes probes;
    manifest_array manifest;
    ARRAY(struct module) modules;
    index_array counter_blocks; /* the block of each slot, or NONE */
    uint32_t edge_count;        /* counters that belong to a block */
    uint64_t identity;          /* a hash of the maps: equal builds have equal identities */
};

/* Reads an instrumented executable or shared library. Does nothing if it is there already. */
int program_add_module(struct program *program, const char *path, struct error *error);

/* Adds to the map, and completes a module that has its path and its first slot. */
struct elf_file;
typedef int module_reader(struct program *program, const struct elf_file *file,
                          struct module *module, struct error *error);
/* As program_add_module(), for a map that comes from somewhere else. */
int program_read_module(struct program *program, const char *path, module_reader *read,
                        struct error *error);

/* Fails if a module's file is no longer the one that was read. */
int program_check_unchanged(const struct program *program, struct error *error);
void program_free(struct program *program);

/* NONE if the slot is not a block's counter. */
static inline uint32_t program_block_of(const struct program *program, uint32_t slot)
{
    return slot < program->counter_blocks.count ? program->counter_blocks.items[slot] : NONE;
}

#endif
