#include "patchmap/marks/linkage.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "graph/elf_file.h"
#include "graph/libraries.h"

/* What an executable or library has that the map has not. */
struct contents {
    struct table files, functions; /* sets of hashes of base names, and of names in the source */
};

/* Of a C++ symbol, each of the counted names: in _ZN3app5parseEv, app and parse. */
static void add_function(struct contents *contents, const char *symbol)
{
    if (!text_starts_with(symbol, "_Z")) {
        table_add(&contents->functions, hash_bytes(symbol, strcspn(symbol, ".")));
        return;
    }
    for (const char *at = symbol; (at = strpbrk(at, "123456789"));) {
        char *name;
        size_t size = strtoul(at, &name, 10);

        size = strnlen(name, size);
        table_add(&contents->functions, hash_bytes(name, size));
        at = name + size;
    }
}

static void read_symbols(Elf *elf, Elf_Data *data, size_t names, const struct map *map,
                         const struct table *instrumented, struct contents *contents)
{
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);

        if (!name || symbol.st_shndx == SHN_UNDEF)
            continue;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            table_add(&contents->files, hash_text(path_base(name)));
        else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                 table_get(instrumented, intern_find(&map->strings, name)) == NONE)
            add_function(contents, name);
    }
}

static void read_object(const char *path, const struct map *map, const struct table *instrumented,
                        struct contents *contents)
{
    struct elf_file file;
    struct error ignored;
    GElf_Shdr header;

    if (elf_file_open(&file, path, &ignored) < 0)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            read_symbols(file.elf, elf_getdata(section, NULL), header.sh_link, map, instrumented,
                         contents);
    }
    elf_file_close(&file);
}

/*
 * One function is proof if the object also names the file. It may not, after stripping or with LTO,
 * and then most of the file's public functions must be there. Every program has some main().
 */
static bool has_source(const struct contents *contents, struct source *source)
{
    const struct outline *outline = source_outline(source);
    bool is_named = table_get(&contents->files, hash_text(path_base(source->path))) != NONE;
    uint32_t found = 0, total = 0;

    array_each(body, &outline->bodies) {
        const struct c_token *name = body->name == NONE ? NULL : &outline->tokens.items[body->name];

        if (!name ||
            (!is_named && (token_is(name, "main") ||
                           token_is(&outline->tokens.items[body->tokens.first], "static"))))
            continue;
        found += table_get(&contents->functions, name->hash) != NONE;
        total++;
    }
    return is_named ? found : found * 2 > total;
}

static int refuse(const struct source *source, const char *object, struct error *error)
{
    return error_set(
        error,
        "%s %s and is linked into %s, but is not instrumented\n"
        "Compile that file with gimlet-cc or gimlet-c++, after removing its old object.",
        source->name, source->changed ? "changed" : "includes a changed header", object);
}

int linkage_check(const struct program *program, const struct sources *sources,
                  const index_array *suspects, struct error *error)
{
    struct interned objects = {0};
    struct table instrumented = {0};
    int status = 0;

    /* A project may well have a fallback for one of libc's functions, so libc must not count. */
    if (suspects->count)
        libraries_find(program, ".", &objects);
    array_each(function, &program->map.functions)
        table_add(&instrumented, function->symbol);
    for (uint32_t i = 0; i < objects.strings.count && status == 0; i++) {
        const char *path = (const char *)objects.strings.items[i].data;
        struct contents contents = {0};

        read_object(path, &program->map, &instrumented, &contents);
        array_each(index, suspects)
            if (status == 0 && has_source(&contents, sources->all.items[*index]))
                status = refuse(sources->all.items[*index], path, error);
        table_free(&contents.files);
        table_free(&contents.functions);
    }
    table_free(&instrumented);
    intern_free(&objects);
    return status;
}
