/* The analysis of machine code: on a small program made by hand, on this test's own file, and on
   damaged copies of both. */
#include "tests/unit/unit.h"

#include "common/base/file.h"
#include "common/base/rng.h"
#include "common/base/text.h"
#include "tracer/code/describe.h"
#include "tracer/process/mappings.h"
#include "tracer/process/wiring.h"

enum {
    BASE = 0x400000,
    CODE = BASE + sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr),
};

/* clang-format off */
static const uint8_t program_code[] = {
    0x83, 0xef, 0x30,             /*  0        sub edi, '0'  */
    0x83, 0xff, 0x09,             /*  3        cmp edi, 9    */
    0x77, 0x05,                   /*  6        ja join       */
    0xe8, 0x04, 0x00, 0x00, 0x00, /*  8        call helper   */
    0xc3,                         /* 13 join:  ret           */
    0x06, 0x06, 0x06,             /* 14        data          */
    0x80, 0x3e, 0x1f,             /* 17 helper: cmp byte [rsi], 0x1f */
    0x48, 0x89, 0xfe,             /* 20        mov rsi, rdi  */
    0x74, 0xf8,                   /* 23        je helper     */
    0xc3,                         /* 25        ret           */
};
/* clang-format on */

struct subject {
    struct buffer file;
    Elf *elf;
    struct listing listing;
};

static struct buffer wrap_in_elf(struct bytes code)
{
    const Elf64_Ehdr header = {
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        ET_EXEC,
        EM_X86_64,
        EV_CURRENT,
        CODE,
        sizeof header,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = 1};
    const Elf64_Phdr segment = {PT_LOAD, PF_R | PF_X, 0, BASE, .p_filesz = CODE - BASE + code.size};
    struct buffer file = {0};

    buffer_append(&file, &header, sizeof header);
    buffer_append(&file, &segment, sizeof segment);
    buffer_append(&file, code.data, code.size);
    return file;
}

static struct buffer own_file(void)
{
    struct buffer file = {0};
    struct error error;

    assert_int_equal(file_read("/proc/self/exe", 1 << 28, &file, &error), 0);
    return file;
}

/* Takes over the file. Returns whether it could be listed. */
static bool subject_open(struct subject *subject, struct buffer file)
{
    struct error error;

    elf_version(EV_CURRENT);
    *subject = (struct subject){file, .elf = elf_memory((char *)file.data, file.size)};
    return listing_read(&subject->listing, subject->elf, &error) == 0;
}

static void subject_close(struct subject *subject)
{
    listing_free(&subject->listing);
    elf_end(subject->elf);
    buffer_free(&subject->file);
}

static void assert_landing_is_safe(const struct listing *listing, const struct wiring *wiring,
                                   uint32_t index)
{
    const struct listed_block *block = &listing->blocks.items[index];
    uint64_t landing = wiring->blocks[index].landing;
    uint32_t host = listing_block_at(listing, landing);
    struct x86_instruction instruction;

    assert_false(x86_decode(layout_code(&listing->layout, landing), landing, &instruction));
    assert_int_equal(table_get(&wiring->jumper_by_landing, landing), index);
    assert_true(block->ending.displacement_size == 4 || landing - block_end(block) + 128 < 256);
    assert_true(host == NONE || !x86_is_direct_jump(listing->blocks.items[host].ending.flow) ||
                landing < listing->blocks.items[host].ending.address);
}

/* What the map and the tracers rely on, whatever the file held. */
static void assert_sound(const struct listing *listing)
{
    struct module module = {.path = "/nowhere"};
    struct program program = {0};
    const struct map *map = &program.map;
    struct wiring wiring;
    uint64_t end = 0;

    wiring_build(&wiring, listing);
    for (uint32_t i = 0; i < listing->blocks.count; i++) {
        const struct listed_block *block = &listing->blocks.items[i];

        assert_true(block->address >= end && block_end(block) > block->address);
        end = block_end(block);
        assert_true(layout_code(&listing->layout, block->address).size >= end - block->address);
        if (wiring.blocks[i].landing)
            assert_landing_is_safe(listing, &wiring, i);
    }
    describe_listing(&program, listing, &module);
    links_build(&program.links, map);
    assert_int_equal(map->blocks.count, listing->slot_count);
    assert_int_equal(map->hooks.count, listing->hooks.count);
    for (uint32_t i = 0; i < map->blocks.count; i++) {
        const struct map_block *block = &map->blocks.items[i];

        assert_int_equal(block->counter, i);
        for (uint32_t way = 0; way < WAYS && block->exit == EXIT_CONDITION; way++)
            assert_int_equal(
                lists_get(&program.links.predecessors, map_successor(map, block, way)).count, 1);
    }
    array_free(&module.sites);
    program_free(&program);
    wiring_free(&wiring);
}

static void need_zydis(void)
{
    if (!x86_can_decode())
        skip();
}

TEST(blocks_and_edges_are_found_by_following_calls_and_data_is_left_alone)
{
    const uint64_t starts[] = {0, 8, 13, 17, 25};
    struct subject subject;
    const struct listing *listing = &subject.listing;

    need_zydis();
    assert_true(
        subject_open(&subject, wrap_in_elf((struct bytes){program_code, sizeof program_code})));
    assert_int_equal(listing->functions.count, 2);
    assert_int_equal(listing->blocks.count, COUNT_OF(starts));
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        assert_int_equal(listing->blocks.items[i].address, CODE + starts[i]);
    assert_int_equal(listing_block_at(listing, CODE + 15), NONE);
    /* Two edges enter blocks that have another way in, and so have slots of their own. */
    assert_int_equal(listing->slot_count, COUNT_OF(starts) + 2);
    assert_int_equal(listing_way_slot(listing, &listing->blocks.items[0], WAY_TAKEN), 1);
    assert_int_equal(listing_way_slot(listing, &listing->blocks.items[0], WAY_FALL),
                     listing->blocks.items[1].slot);
    assert_sound(listing);
    subject_close(&subject);
}

TEST(a_comparison_is_a_hook_only_if_its_operands_last_until_the_jump)
{
    struct subject subject;

    need_zydis();
    assert_true(
        subject_open(&subject, wrap_in_elf((struct bytes){program_code, sizeof program_code})));
    assert_int_equal(subject.listing.hooks.count, 1);

    const struct listed_hook *hook = subject.listing.hooks.items;

    assert_int_equal(hook->address, CODE + 6);
    assert_int_equal(hook->relation, RELATION_GT);
    assert_int_equal(hook->operands[1].value, 9);
    assert_int_equal(hook->bias, (uint64_t) - '0');
    subject_close(&subject);
}

TEST(a_function_that_jumps_into_an_instruction_is_rejected)
{
    /* je into the middle of: mov eax, 0xc3; ret */
    const uint8_t code[] = {0x74, 0x01, 0xb8, 0xc3, 0, 0, 0, 0xc3};
    struct subject subject;

    need_zydis();
    assert_true(subject_open(&subject, wrap_in_elf((struct bytes){code, sizeof code})));
    assert_int_equal(subject.listing.blocks.count, 0);
    subject_close(&subject);
}

TEST(a_real_program_is_listed_soundly)
{
    struct subject subject;

    need_zydis();
    assert_true(subject_open(&subject, own_file()));
    assert_true(subject.listing.blocks.count > 500 && subject.listing.cases.count > 0);
    assert_string_equal(layout_symbol(&subject.listing.layout, subject.listing.main)->name, "main");
    assert_sound(&subject.listing);
    subject_close(&subject);
}

/* Damage goes to the headers at either end, and to the code and tables that follow the first. */
static void damage(struct buffer *file, struct rng *rng)
{
    static const uint32_t reaches[] = {128, 4096, 100000};

    for (uint32_t left = 1 + rng_below(rng, 30); left; left--) {
        uint32_t reach = reaches[rng_below(rng, COUNT_OF(reaches))];
        size_t at = rng_below(rng, (uint32_t)MIN(reach, file->size));

        file->data[rng_one_in(rng, 3) ? file->size - 1 - at : at] = (uint8_t)rng_next(rng);
    }
    if (rng_one_in(rng, 10))
        file->size = rng_below(rng, (uint32_t)file->size);
}

TEST(damaged_files_are_refused_or_listed_soundly)
{
    struct rng rng = {1};
    unsigned listed = 0, refused = 0;

    need_zydis();
    for (int i = 0; i < 3000; i++) {
        uint8_t noise[64];
        struct subject subject;

        for (size_t at = 0; at < sizeof noise; at++)
            noise[at] = rng_one_in(&rng, 8) ? (uint8_t)rng_next(&rng)
                                            : program_code[at % sizeof program_code];

        struct buffer file = i < 60 ? own_file() : wrap_in_elf((struct bytes){noise, sizeof noise});

        if (i < 500)
            damage(&file, &rng);

        bool is_listed = subject_open(&subject, file);

        if (is_listed)
            assert_sound(&subject.listing);
        listed += is_listed;
        refused += !is_listed;
        subject_close(&subject);
    }
    assert_true(listed > 2500 && refused > 100);
}

#define PROCESSOR_SAYS(condition)                                                                  \
    ({                                                                                             \
        bool holds_;                                                                               \
        __asm__("cmp %2, %1" : "=@cc" condition(holds_) : "q"(left), "q"(right));                  \
        holds_;                                                                                    \
    })

TEST(conditions_are_judged_as_the_processor_does)
{
    for (unsigned pair = 0; pair < 1 << 16; pair += 7) {
        uint8_t left = (uint8_t)pair, right = (uint8_t)(pair >> 8);
        const bool expected[] = {PROCESSOR_SAYS("o"),  PROCESSOR_SAYS("b"), PROCESSOR_SAYS("e"),
                                 PROCESSOR_SAYS("be"), PROCESSOR_SAYS("s"), PROCESSOR_SAYS("p"),
                                 PROCESSOR_SAYS("l"),  PROCESSOR_SAYS("le")};
        uint64_t flags;

        /* The step over the red zone changes no flag. */
        __asm__("lea -128(%%rsp), %%rsp; cmp %2, %1; pushf; pop %0; lea 128(%%rsp), %%rsp"
                : "=r"(flags)
                : "q"(left), "q"(right)
                : "cc");
        for (uint8_t condition = 0; condition < 16; condition++)
            assert_int_equal(x86_condition_holds(condition, flags),
                             expected[condition / 2] != (condition & 1));
    }
}

TEST(only_executable_mappings_are_read_and_paths_keep_their_spaces)
{
    mapping_array code = {0};

    mappings_parse(text_bytes("1000-2000 r--p 00000000 08:01 12   /bin/a\n"
                              "2000-5000 r-xp 00001000 08:01 12   /my files/b c\n"
                              "7000-8000 r-xp 00000000 00:00 0 \n"
                              "9000\n"),
                   &code);
    assert_int_equal(code.count, 2);
    assert_string_equal(mappings_find(&code, 0x4fff)->path, "/my files/b c");
    assert_int_equal(code.items[0].offset, 0x1000);
    assert_string_equal(mappings_find(&code, 0x7000)->path, "");
    assert_null(mappings_find(&code, 0x5000));
    mappings_free(&code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_and_edges_are_found_by_following_calls_and_data_is_left_alone),
        cmocka_unit_test(a_comparison_is_a_hook_only_if_its_operands_last_until_the_jump),
        cmocka_unit_test(a_function_that_jumps_into_an_instruction_is_rejected),
        cmocka_unit_test(a_real_program_is_listed_soundly),
        cmocka_unit_test(damaged_files_are_refused_or_listed_soundly),
        cmocka_unit_test(conditions_are_judged_as_the_processor_does),
        cmocka_unit_test(only_executable_mappings_are_read_and_paths_keep_their_spaces),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
