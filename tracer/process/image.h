/* The modules that the fuzzer wants covered, and where the program has them. */
#ifndef GIMLET_TRACER_PROCESS_IMAGE_H
#define GIMLET_TRACER_PROCESS_IMAGE_H

#include "common/formats/protocol.h"
#include "graph/elf_file.h"
#include "tracer/code/listing.h"
#include "tracer/process/mappings.h"

enum presence {
    ABSENT,
    IN_TEMPLATE,
    IN_RUN, /* the current run has loaded it */
};

struct image_module {
    const char *path;
    struct elf_file file;
    struct listing listing;
    uint32_t first_slot, first_hook;
    enum presence presence;
    bool is_mapped; /* as last seen; one that has been closed still explains the run so far */
    uint64_t base;
};

struct image {
    ARRAY(struct image_module) modules; /* in the order of the setup */
    uint32_t slot_count;
    /* By hook: its arm if it is to be logged, or NULL. */
    ARRAY(const struct arm *) arms;
    bool logs;          /* some hook has an arm */
    bool logs_operands; /* other than where indirect calls go */
    bool wants_exact;   /* counters have arms: every run is to show all its edges */
    mapping_array code; /* the template's, then any that the current run has added */
    uint32_t template_mappings;
};

/* A zeroed image has no modules. Adding one may move the others. `path` must outlive the image. */
int image_add(struct image *image, const char *path, uint32_t first_slot, struct error *error);
/* Adds the setup's modules, with their arms. */
int image_read(struct image *image, const struct setup *setup, struct error *error);
void image_free(struct image *image);

/* Takes up the process's code that is new to the image. Its modules get that presence. */
void image_locate(struct image *image, pid_t pid, enum presence presence);
/* Forgets what the last run loaded. */
void image_reset(struct image *image);
/* NULL if no module that is present has code at the address. */
struct image_module *image_module_at(const struct image *image, uint64_t address);

#endif
