/* An ELF file, both as a build with the plugin and as one to disassemble. */
#include "tests/fuzz/harness.h"

#include "graph/elf_file.h"
#include "tracer/code/describe.h"

/* From the heap, where ASan sees a read past the end. */
static void disassemble(struct bytes input, struct error *error)
{
    char *copy = memory_copy(input.data, input.size);
    Elf *elf = elf_memory(copy, input.size);
    struct module module = {.path = "input.elf"};
    struct program program = {0};
    struct listing listing;

    if (listing_read(&listing, elf, error) == 0) {
        module.slots.count = listing.slot_count;
        describe_listing(&program, &listing, &module);
        links_build(&program.links, &program.map);
        listing_free(&listing);
    }
    array_free(&module.sites);
    program_free(&program);
    elf_end(elf);
    free(copy);
}

static void fuzz(struct bytes input, struct error *error)
{
    struct program program = {0};
    struct elf_file file;

    put_file("input.elf", input);
    if (elf_file_open(&file, "input.elf", error) < 0)
        return;
    elf_file_close(&file);
    program_add_module(&program, "input.elf", error);
    program_free(&program);
    disassemble(input, error);
}
