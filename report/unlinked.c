#include "report/unlinked.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/subprocess.h"
#include "graph/elf_file.h"

/* Inline functions recur in many members, and count once. */
struct counted {
    struct table functions, lines;
};

static void count_lines(const struct map *map, const struct map_block *block,
                        struct counted *counted, struct unlinked *member)
{
    range_each(i, block->lines) {
        const struct map_line *line = &map->lines.items[i];

        member->counts[MEASURE_LINES] +=
            !line->in_macro &&
            table_add(&counted->lines,
                      hash_combine(hash_text(map_text(map, line->place.file)), line->place.line));
    }
}

static void count_functions(const struct map *map, struct counted *counted, struct unlinked *member)
{
    array_each(function, &map->functions) {
        if (!is_listed(function) || !table_add(&counted->functions, function->key))
            continue;
        member->counts[MEASURE_FUNCTIONS]++;
        range_each(i, function->blocks) {
            const struct map_block *block = &map->blocks.items[i];

            member->counts[MEASURE_EDGES] += block->counter != NONE;
            member->counts[MEASURE_BLOCKS] += !(block->flags & BLOCK_EMPTY);
            count_lines(map, block, counted, member);
        }
    }
}

/* An object has a section for each record, in which the offset to the counters is still zero. */
static void count_object(Elf *object, struct counted *counted, struct unlinked *member)
{
    const struct map_origin origin = {.counter_address = MAP_COUNTER_FIELD,
                                      .counter_count = INT32_MAX};
    const struct elf_file file = {-1, object};
    struct elf_section section;
    struct map map = {0};
    struct error ignored;
    bool is_whole = true;

    for (Elf_Scn *cursor = NULL; is_whole && elf_file_next_section(&file, &cursor, &section);)
        if (strcmp(section.name, MAP_SECTION) == 0)
            is_whole = map_read(&map, section.bytes, &origin, &ignored) == 0;
    if (is_whole)
        count_functions(&map, counted, member);
    map_free(&map);
}

static void add_member(Elf *object, const char *archive, const char *name, struct counted *counted,
                       unlinked_array *members)
{
    struct unlinked member = {0};

    count_object(object, counted, &member);
    if (!member.counts[MEASURE_FUNCTIONS])
        return;
    member.name = string_format("%s(%s)", path_base(archive), path_base(name));
    array_push(members, member);
}

/* Such an archive, as Meson makes, holds only the paths of its members. libelf cannot read it. */
static void add_thin_archive(const char *path, struct counted *counted, unlinked_array *members)
{
    char *argv[] = {"ar", "t", (char *)path, NULL};
    struct buffer names = {0};

    subprocess_capture((struct subprocess){.argv = argv, .merges_errors = true}, &names);
    for (char *rest = (char *)names.data, *name; (name = strsep(&rest, "\n"));) {
        int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

        if (fd < 0)
            continue;

        Elf *object = elf_begin(fd, ELF_C_READ, NULL);

        if (object)
            add_member(object, path, name, counted, members);
        elf_end(object);
        close(fd);
    }
    buffer_free(&names);
}

static void add_archive(const char *path, struct counted *counted, unlinked_array *members)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return;

    Elf *archive = elf_begin(fd, ELF_C_READ, NULL), *object;
    Elf_Cmd next = elf_kind(archive) == ELF_K_AR ? ELF_C_READ : ELF_C_NULL;

    if (next == ELF_C_NULL)
        add_thin_archive(path, counted, members);
    while ((object = elf_begin(fd, next, archive))) {
        const Elf_Arhdr *header = elf_getarhdr(object);

        if (header)
            add_member(object, path, header->ar_name, counted, members);
        next = elf_next(object);
        elf_end(object);
    }
    elf_end(archive);
    close(fd);
}

static int largest_first(const void *a, const void *b)
{
    const struct unlinked *first = a, *second = b;
    int order = ORDER(second->counts[MEASURE_BLOCKS], first->counts[MEASURE_BLOCKS]);

    return order ? order : strcmp(first->name, second->name);
}

void unlinked_find(const struct map *linked, const struct interned *archives,
                   unlinked_array *members)
{
    struct counted counted = {0};
    struct unlinked of_program = {0};

    if (!archives->strings.count)
        return;
    elf_version(EV_CURRENT);
    count_functions(linked, &counted, &of_program);
    array_each(path, &archives->strings)
        add_archive((const char *)path->data, &counted, members);
    array_sort(members, largest_first);
    table_free(&counted.functions);
    table_free(&counted.lines);
}

void unlinked_free(unlinked_array *members)
{
    array_each(member, members)
        free(member->name);
    array_free(members);
}
