#include "graph/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/formats/protocol.h"
#include "graph/elf_file.h"

static uint64_t stamp_of(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return 0;
    return hash_combine(hash_combine((uint64_t)status.st_size, (uint64_t)status.st_mtim.tv_sec),
                        (uint64_t)status.st_mtim.tv_nsec);
}

static void index_counters(struct program *program, const struct module *module,
                           uint32_t first_block)
{
    const struct map *map = &program->map;

    while (program->counter_blocks.count < module->slots.first + module->slots.count)
        array_push(&program->counter_blocks, NONE);
    for (uint32_t i = first_block; i < map->blocks.count; i++) {
        if (map->blocks.items[i].counter == NONE)
            continue;
        program->counter_blocks.items[map->blocks.items[i].counter] = i;
        program->edge_count++;
    }
}

static int read_module(struct program *program, const struct elf_file *file, struct module *module,
                       struct error *error)
{
    struct elf_section map = {0}, counters, manifest;
    uint32_t first_slot = module->slots.first;

    if (!elf_file_find_section(file, COUNTER_SECTION, &counters))
        return error_set(error, "%s is not instrumented\nBuild it with gimlet-cc or gimlet-c++.",
                         module->path);
    if (counters.size > COUNTER_LIMIT - first_slot || program->modules.count == MODULE_LIMIT)
        return error_set(error, "%s takes the program past the limit of %d edges in %d modules",
                         module->path, COUNTER_LIMIT, MODULE_LIMIT);
    /* The linker may have dropped every function of it. */
    if (!elf_file_find_section(file, MAP_SECTION, &map))
        map = (struct elf_section){0};

    struct map_origin origin = {program->modules.count, map.address, counters.address, first_slot,
                                (uint32_t)counters.size};

    module->counter_address = counters.address;
    module->slots.count = origin.counter_count;
    if (map_read(&program->map, map.bytes, &origin, error) < 0 ||
        probes_read(&program->probes, file, origin.module, error) < 0)
        return error_set(error, "%s: %s\nRebuild it with this Gimlet's gimlet-cc.", module->path,
                         error->message);
    if (elf_file_find_section(file, MANIFEST_SECTION, &manifest))
        manifest_read(&program->manifest, manifest.bytes);
    program->identity = hash_combine(program->identity, hash_bytes(map.bytes.data, map.bytes.size));
    return 0;
}

int program_add_module(struct program *program, const char *path, struct error *error)
{
    return program_read_module(program, path, read_module, error);
}

int program_read_module(struct program *program, const char *path, module_reader *read,
                        struct error *error)
{
    struct module module = {
        .path = path_absolute(path),
        .stamp = stamp_of(path),
        .slots.first = (program->counter_blocks.count + PAGE - 1) / PAGE * PAGE,
        .functions.first = program->map.functions.count,
    };
    uint32_t first_block = program->map.blocks.count;
    struct elf_file file;

    array_each(known, &program->modules) {
        if (strcmp(known->path, module.path) == 0) {
            free(module.path);
            return 0;
        }
    }

    int status = elf_file_open(&file, module.path, error);

    if (status == 0) {
        status = read(program, &file, &module, error);
        elf_file_close(&file);
    }
    if (status < 0) {
        free(module.path);
        return -1;
    }
    module.functions.count = program->map.functions.count - module.functions.first;
    index_counters(program, &module, first_block);
    array_push(&program->modules, module);
    links_free(&program->links);
    links_build(&program->links, &program->map);
    return 0;
}

int program_check_unchanged(const struct program *program, struct error *error)
{
    array_each(module, &program->modules)
        if (stamp_of(module->path) != module->stamp)
            return error_set(error,
                             "%s was rebuilt or removed while it was in use\n"
                             "Run the same command again to go on with the new build.",
                             module->path);
    return 0;
}

void program_free(struct program *program)
{
    array_each(module, &program->modules) {
        free(module->path);
        array_free(&module->sites);
    }
    array_free(&program->modules);
    array_free(&program->counter_blocks);
    links_free(&program->links);
    probes_free(&program->probes);
    manifest_free(&program->manifest);
    map_free(&program->map);
    *program = (struct program){0};
}
