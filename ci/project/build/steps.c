#include "ci/project/build/steps.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ci/project/tree/kinds.h"
#include "ci/project/tree/tree.h"
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/string_set.h"
#include "common/base/table.h"
#include "common/base/text.h"
#include "common/formats/build_log.h"
#include "patchmap/diff/paths.h"

/* One command line. */
struct reading {
    const char *root, *folder;
    struct linking linking;
    string_array flags;
    bool stops_at_objects, makes_no_code;
};

/* Options differ by case, so path_fits() will not do. */
static bool is_one_of(const char *word, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, word, 0) != 0)
        patterns++;
    return *patterns;
}

#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

/* The file itself may be gone by now, or be a link that the build treats as a source. */
static char *locate(const struct reading *reading, const char *path)
{
    char *whole = *path == '/' ? string_copy(path) : path_join(reading->folder, path);
    char *parent = path_parent(whole), *folder = path_absolute(parent);
    char *resolved = path_join(folder, path_base(whole));
    const char *inside = path_below(resolved, reading->root);
    char *result = string_copy(inside ? inside : resolved);

    free(resolved);
    free(folder);
    free(parent);
    free(whole);
    return result;
}

static void add_path_flag(struct reading *reading, const char *option, const char *path)
{
    char *whole = *path == '/' ? string_copy(path) : path_join(reading->folder, path);
    char *resolved = path_absolute(whole);

    /* A forced include that is not here is looked for along the include path. */
    array_push(&reading->flags,
               string_format("%s%s", option, file_exists(whole) ? resolved : path));
    free(resolved);
    free(whole);
}

/* `word` has its value attached. */
static void read_option(struct reading *reading, const char *word)
{
    static const char *const with_paths[] = {"-I", "-isystem", "-iquote", "-idirafter", "-include"};

    for (size_t i = 0; i < COUNT_OF(with_paths); i++)
        if (text_starts_with(word, with_paths[i]))
            add_path_flag(reading, with_paths[i], word + strlen(with_paths[i]));
    if (IS_ONE_OF(word, "-[DUOfm]*", "-std=*", "-pthread") &&
        !IS_ONE_OF(word, "-fvisibility*", "-fplugin*", "-flto*", "-fno-exceptions", "-fno-rtti"))
        array_push(&reading->flags, string_copy(word));
    if (IS_ONE_OF(word, "-l*"))
        strings_add(&reading->linking.libraries, word);
    if (IS_ONE_OF(word, "-o?*")) {
        free(reading->linking.output);
        reading->linking.output = locate(reading, word + strlen("-o"));
    }
    reading->stops_at_objects |= IS_ONE_OF(word, "-c");
    reading->makes_no_code |= IS_ONE_OF(word, "-[ESMr]", "-MM", "-fsyntax-only");
    reading->linking.is_shared |= IS_ONE_OF(word, "-shared", "--shared");
}

static void read_words(struct reading *reading, const string_array *words)
{
    for (uint32_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        bool has_value = i + 1 < words->count &&
                         IS_ONE_OF(word, "-[oxDUILlBTuez]", "-M[FTQ]", "-X*", "-isystem", "-iquote",
                                   "-idirafter", "-include", "-imacros", "--param");
        char *whole = string_format("%s%s", word, has_value ? words->items[++i] : "");

        if (*whole == '-')
            read_option(reading, whole);
        else if (*whole)
            array_push(&reading->linking.inputs, locate(reading, whole));
        free(whole);
    }
}

static char *output_for(const struct reading *reading, const char *source)
{
    if (reading->linking.output)
        return string_copy(reading->linking.output);

    char *stem = path_without_ending(path_base(source)), *name = string_format("%s.o", stem);
    char *output = locate(reading, reading->stops_at_objects ? name : "a.out");

    free(name);
    free(stem);
    return output;
}

static void linking_free(struct linking *linking)
{
    string_array_free(&linking->inputs);
    string_array_free(&linking->libraries);
    free(linking->output);
}

/* `seen` has the outputs of later commands. */
static void add_command(struct steps *steps, struct reading *reading, struct table *seen)
{
    struct linking *linking = &reading->linking;
    bool links = !reading->makes_no_code && !reading->stops_at_objects && linking->output &&
                 table_add(seen, hash_text(linking->output));

    array_each(input, &linking->inputs) {
        struct compilation compilation = {.makes_object = reading->stops_at_objects};

        if (reading->makes_no_code || !(path_is_unit(*input) || path_fits(*input, "*.s")))
            continue;
        compilation.output = output_for(reading, *input);
        if (compilation.makes_object ? !table_add(seen, hash_text(compilation.output)) : !links) {
            free(compilation.output);
            continue;
        }
        compilation.source = string_copy(*input);
        array_each(flag, &reading->flags)
            array_push(&compilation.flags, string_copy(*flag));
        array_push(&steps->compilations, compilation);
    }
    if (links)
        array_push(&steps->linkings, *linking);
    else
        linking_free(linking);
    string_array_free(&reading->flags);
}

/* The first of a source's objects is the one that gets linked. A variant has the longer name. */
static int by_source(const void *a, const void *b)
{
    const struct compilation *one = a, *other = b;
    int order = strcmp(one->source, other->source);

    order = order ? order : ORDER(strlen(one->output), strlen(other->output));
    return order ? order : strcmp(one->output, other->output);
}

static int by_output(const void *a, const void *b)
{
    return strcmp(((const struct linking *)a)->output, ((const struct linking *)b)->output);
}

/* Sorted, so that the order in which parallel jobs ran leaves no trace in what is built. */
void steps_parse(struct steps *steps, struct bytes log, const char *root)
{
    ARRAY(string_array) commands = {0};
    string_array words = {0};
    struct table seen = {0};

    for (; build_log_next(&log, &words); words = (string_array){0})
        array_push(&commands, words);
    string_array_free(&words);
    while (commands.count) {
        string_array *command = &commands.items[--commands.count];
        struct reading reading = {root, .folder = command->items[0]};

        read_words(&reading, command);
        add_command(steps, &reading, &seen);
        string_array_free(command);
    }
    array_sort(&steps->compilations, by_source);
    array_sort(&steps->linkings, by_output);
    array_free(&commands);
    table_free(&seen);
}

void steps_read(struct steps *steps, const char *log, const char *root)
{
    struct buffer content = {0};

    steps_free(steps);
    if (file_read(log, TREE_FILE_LIMIT, &content, &(struct error){0}) == 0)
        steps_parse(steps, buffer_bytes(&content), root);
    buffer_free(&content);
}

void steps_free(struct steps *steps)
{
    array_each(compilation, &steps->compilations) {
        string_array_free(&compilation->flags);
        free(compilation->source);
        free(compilation->output);
    }
    array_each(linking, &steps->linkings)
        linking_free(linking);
    array_free(&steps->compilations);
    array_free(&steps->linkings);
}

/* Both write the file's header last, and the linker then makes it executable. */
static void remove_if_unfinished(const char *root, const char *output, bool is_linked)
{
    char *path = path_join(root, output);
    struct buffer start = {0};

    if (*output != '/' && path_is_regular(path) &&
        file_read_start(path, SELFMAG, &start, &(struct error){0}) == 0 &&
        (!*buffer_text(&start) || (is_linked && access(path, X_OK) < 0)))
        unlink(path);
    buffer_free(&start);
    free(path);
}

void steps_remove_unfinished(const struct steps *steps, const char *root)
{
    array_each(step, &steps->compilations)
        remove_if_unfinished(root, step->output, false);
    array_each(step, &steps->linkings)
        remove_if_unfinished(root, step->output, !step->is_shared);
}

const struct compilation *steps_find(const struct steps *steps, const char *source)
{
    array_each(compilation, &steps->compilations)
        if (strcmp(compilation->source, source) == 0)
            return compilation;
    return NULL;
}

bool linking_takes(const struct linking *linking, const struct steps *steps, const char *source)
{
    array_each(compilation, &steps->compilations)
        if (strcmp(compilation->source, source) == 0 &&
            strings_have(&linking->inputs,
                         compilation->makes_object ? compilation->output : source))
            return true;
    return false;
}

typedef bool symbol_test(const GElf_Sym *symbol, const char *name, const char *wanted);

static bool table_has(Elf *elf, Elf_Scn *section, symbol_test *test, const char *wanted)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;
    GElf_Sym symbol;

    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
        return false;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

        if (name && test(&symbol, name, wanted))
            return true;
    }
    return false;
}

static bool binary_has(const char *path, symbol_test *test, const char *wanted)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool has = false;

    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

    for (Elf_Scn *section = NULL; !has && (section = elf_nextscn(elf, section));)
        has = table_has(elf, section, test, wanted);
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return has;
}

static bool is_definition(const GElf_Sym *symbol, const char *name, const char *wanted)
{
    return GELF_ST_BIND(symbol->st_info) != STB_LOCAL && symbol->st_shndx != SHN_UNDEF &&
           strcmp(name, wanted) == 0;
}

static bool is_source(const GElf_Sym *symbol, const char *name, const char *wanted)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_FILE && strcmp(path_base(name), wanted) == 0;
}

static bool has_prefix(const GElf_Sym *symbol, const char *name, const char *wanted)
{
    return GELF_ST_TYPE(symbol->st_info) != STT_FILE && text_starts_with(name, wanted);
}

bool binary_defines(const char *root, const char *path, const char *symbol)
{
    char *whole = *path == '/' ? string_copy(path) : path_join(root, path);
    bool defines = binary_has(whole, is_definition, symbol);

    free(whole);
    return defines;
}

static bool is_strong(const GElf_Sym *symbol, const char *name, const char *wanted)
{
    (void)name, (void)wanted;
    return GELF_ST_BIND(symbol->st_info) == STB_GLOBAL && symbol->st_shndx != SHN_UNDEF;
}

/* Priorities up to 101 belong to the sanitizers and the plugin. */
static bool has_constructor(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    size_t names = 0;
    bool has = false;
    GElf_Shdr header;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; !has && (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

        has = name && header.sh_type == SHT_INIT_ARRAY &&
              (strcmp(name, ".init_array") == 0 || strcmp(name, ".init_array.00101") > 0);
    }
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return has;
}

bool object_only_registers(const char *root, const char *path)
{
    char *whole = path_join(root, path);
    bool registers = !binary_has(whole, is_strong, NULL) && has_constructor(whole);

    free(whole);
    return registers;
}

bool binary_is_plain_build_of(const char *path, const char *source)
{
    return binary_has(path, is_source, path_base(source)) &&
           !binary_has(path, has_prefix, "__gimlet");
}
