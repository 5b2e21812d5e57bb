/*
 * One executable or shared library, disassembled into functions, blocks and visible edges.
 *
 * Every block has a slot. An edge out of a condition shares the slot of the block that it enters
 * if nothing else enters that block, and otherwise has a slot of its own. Slots are numbered from 0
 * in order of address, so the same file always gives the same numbers and no two collide.
 *
 * A listing points into its ELF file, which must stay open.
 */
#ifndef GIMLET_TRACER_CODE_LISTING_H
#define GIMLET_TRACER_CODE_LISTING_H

#include "common/formats/map.h"
#include "tracer/code/layout.h"
#include "tracer/code/x86_decode.h"

typedef ARRAY(uint64_t) address_array;

struct listed_function {
    struct extent extent;
    struct range blocks;
    bool is_opaque; /* it has an indirect jump, which might go to any of its blocks */
    bool enters_kernel;
};

/* The instruction that ends a block. One that runs into the next block has FLOW_NEXT and size 0. */
struct ending {
    uint64_t address;
    uint64_t target;    /* of a direct jump */
    struct range cases; /* of a jump through a table: its targets, in the table's request */
    uint8_t size, displacement_size;
    uint8_t flow, condition;
};

enum way {
    WAY_TAKEN,
    WAY_FALL,
    WAYS,
};

struct listed_block {
    uint64_t address;
    struct ending ending;
    uint32_t function;
    uint32_t slot;
    uint32_t next[WAYS];       /* the block that each way enters, or NONE */
    uint32_t edge_slots[WAYS]; /* NONE unless that way has a slot of its own */
    uint32_t ways_in;          /* by falling through and by direct jumps */
    bool has_hidden_way_in;    /* a call or an indirect jump may enter it too */
};

/* A call, or a use of an address. */
struct listed_ref {
    uint64_t address;
    uint64_t target;    /* or 0 */
    const char *import; /* the callee, if the loader finds it */
    uint8_t kind;       /* enum ref_kind */
};

/* A conditional jump or a call, and how to read there what it compares or calls. */
struct listed_hook {
    uint64_t address;
    uint64_t block_address; /* in the block that it belongs to, which for a switch comes later */
    uint64_t bias;
    struct x86_operand operands[2]; /* of a call, the first is the callee */
    uint8_t call_size;              /* 0 at a jump */
    uint8_t kind, flags, relation;
};

/* Each array is in order of address. */
struct listing {
    struct layout layout;
    ARRAY(struct listed_function) functions;
    ARRAY(struct listed_block) blocks;
    ARRAY(struct listed_ref) refs;
    ARRAY(struct listed_hook) hooks;
    address_array cases;
    /* Places inside instructions where the bytes are an illegal opcode, and no jump is stored. */
    address_array landings;
    uint64_t main; /* or 0 */
    uint32_t slot_count;
};

/* The error's message continues a sentence that starts with the file's name. */
int listing_read(struct listing *listing, Elf *elf, struct error *error);
void listing_free(struct listing *listing);

/* The first block that ends after the address; the number of blocks if none does. */
uint32_t listing_block_from(const struct listing *listing, uint64_t address);
/* The block that holds the address, or NONE. */
uint32_t listing_block_at(const struct listing *listing, uint64_t address);
/* The block that starts at the address, or NONE. */
uint32_t listing_block_starting(const struct listing *listing, uint64_t address);

/* A jump may have two: its comparison, and the switch whose index it checks. */
struct range listing_hooks_at(const struct listing *listing, uint64_t address);

static inline uint64_t block_end(const struct listed_block *block)
{
    return block->ending.address + block->ending.size;
}

/* The slot that tells whether a condition went that way. */
static inline uint32_t listing_way_slot(const struct listing *listing,
                                        const struct listed_block *block, enum way way)
{
    return block->edge_slots[way] != NONE ? block->edge_slots[way]
                                          : listing->blocks.items[block->next[way]].slot;
}

#endif
