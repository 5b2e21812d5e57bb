/*
 * What each public function may lead to, by the program map: how much code, which changed
 * functions, and whether anything that a harness must not do. None of them has run yet.
 */
#include <stdlib.h>
#include <string.h>

#include "common/base/string_set.h"
#include "common/base/text.h"
#include "fuzzer/exec/executor.h"
#include "harness/api.h"
#include "harness/callees.h"
#include "harness/names.h"
#include "patchmap/marks/marks.h"

#define OPENERS                                                                                    \
    " fopen fopen64 freopen freopen64 open open64 openat openat64 __open_2 __open64_2 gzopen "     \
    "gzopen64 "

static const struct hazard {
    const char *deed, *symbols;
} hazards[] = {
    {"open a connection", " socket connect bind listen accept sendto sendmsg getaddrinfo "
                          "gethostbyname gethostbyname_r curl_easy_perform syslog "},
    {"run a command", " system popen fork vfork daemon execl execle execlp execv execve execvp "
                      "execvpe fexecve posix_spawn posix_spawnp wordexp dlopen kill "},
    {"change files", " creat creat64 unlink unlinkat remove rename renameat mkdir mkdirat rmdir "
                     "link linkat symlink symlinkat mkfifo mknod chmod chown truncate truncate64 "
                     "utime utimes mkstemp mkstemp64 mkostemp mkdtemp tmpfile tmpfile64 shm_open "},
};

/* What one function of the map does by itself. */
struct conduct {
    const char *deed, *symbol; /* NULL if it is harmless */
    bool frees;
    bool opens;         /* a file, and may not be only to read it */
    bool opens_to_read; /* as a literal mode shows */
};

struct walker {
    struct api *api;
    const struct program *program;
    struct callees *callees;
    struct conduct *conducts;
    bool *is_reached; /* by function */
};

static bool is_among(const char *symbol, const char *symbols)
{
    size_t length = strlen(symbol);

    for (const char *at = symbols; length && (at = strstr(at + 1, symbol));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool has_literal(const struct map *map, uint32_t block, const char *literals)
{
    range_each(i, map->blocks.items[block].refs)
        if (map->refs.items[i].kind == REF_STRING &&
            is_among(map_text(map, map->refs.items[i].name), literals))
            return true;
    return false;
}

static void note_call(const struct map *map, uint32_t block, const char *symbol,
                      struct conduct *conduct)
{
    for (size_t i = 0; i < COUNT_OF(hazards); i++)
        if (is_among(symbol, hazards[i].symbols))
            *conduct = (struct conduct){hazards[i].deed, symbol, .frees = conduct->frees};
    conduct->frees |= is_among(symbol, " free __builtin_free munmap ");
    if (!is_among(symbol, OPENERS) || has_literal(map, block, " /dev/urandom /dev/random "))
        return;
    if (has_literal(map, block, " w wb wt w+ w+b wb+ a ab at a+ a+b ab+ r+ r+b rb+ we wx wbe ")) {
        conduct->deed = "write a file";
        conduct->symbol = symbol;
    } else if (has_literal(map, block, " r rb rt re rbe ")) {
        conduct->opens_to_read = true;
    } else {
        conduct->opens = true;
    }
}

static void note_conducts(struct walker *walker)
{
    const struct map *map = &walker->program->map;
    const struct links *links = &walker->program->links;

    for (uint32_t i = 0; i < map->refs.count; i++) {
        const struct map_ref *ref = &map->refs.items[i];
        uint32_t block = links->ref_blocks[i];
        struct conduct *conduct = &walker->conducts[map->blocks.items[block].function];

        if ((ref->kind == REF_CALL || ref->kind == REF_ADDRESS) && links->ref_sets[i] == NONE)
            note_call(map, block, map_text(map, ref->name), conduct);
        /* Many libraries free through a hook. */
        conduct->frees |= ref->kind == REF_INDIRECT_CALL;
    }
}

static void visit(struct walker *walker, const index_array *callees, index_array *reach)
{
    array_each(callee, callees) {
        if (!walker->is_reached[*callee])
            array_push(reach, *callee);
        walker->is_reached[*callee] = true;
    }
}

static bool takes_path(const struct function *function)
{
    parameters_each(parameter, function)
        if (parameter->purpose == FOR_PATH)
            return true;
    return false;
}

/* Where a header does not name them, the strings of a function that opens a file are a path and a
   mode. The input must never serve as a path. */
static void recognise_path(struct function *function)
{
    parameters_each(parameter, function)
        if (parameter->purpose == FOR_STRING && parameter->type->target->is_plain_char &&
            (!*parameter->name || name_has(parameter->name, "name")))
            parameter->purpose = takes_path(function) ? FOR_MODE : FOR_PATH;
}

static void judge(struct walker *walker, struct function *function)
{
    const struct map *map = &walker->program->map;

    for (uint32_t i = 0; i < function->reach.count; i++) {
        uint32_t index = function->reach.items[i];
        const struct conduct *conduct = &walker->conducts[index];
        const char *name = map_text(map, map->functions.items[index].name);

        walker->is_reached[index] = false;
        function->blocks += map->functions.items[index].blocks.count;
        function->frees |= conduct->frees;
        if (i < function->direct_count && (conduct->opens || conduct->opens_to_read)) {
            function->opens_files = true;
            recognise_path(function);
        }
        if (function->obstacle)
            continue;
        if (conduct->deed)
            function->obstacle =
                string_format("may %s: %s calls %s", conduct->deed, name, conduct->symbol);
        else if (conduct->opens && !takes_path(function))
            function->obstacle = string_format("may write a file: %s opens one", name);
    }
}

static void measure(struct walker *walker, struct function *function, uint32_t root)
{
    index_array *reach = &function->reach;

    array_push(reach, root);
    walker->is_reached[root] = true;
    for (uint32_t i = 0; i < reach->count; i++)
        visit(walker, &walker->callees[reach->items[i]].by_name, reach);
    function->direct_count = reach->count;
    for (uint32_t i = 0; i < reach->count; i++) {
        visit(walker, &walker->callees[reach->items[i]].by_name, reach);
        visit(walker, &walker->callees[reach->items[i]].by_pointer, reach);
    }
    judge(walker, function);
}

static void measure_all(struct walker *walker)
{
    const struct map *map = &walker->program->map;
    struct table by_symbol = {0};

    for (uint32_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];

        table_put(&walker->api->by_key, function->key, i);
        if (function->flags & FUNCTION_PUBLIC || table_get(&by_symbol, function->symbol) == NONE)
            table_put(&by_symbol, function->symbol, i);
    }
    array_each(function, &walker->api->functions) {
        uint32_t root = table_get(&by_symbol, intern_find(&map->strings, function->name));

        if (root != NONE)
            measure(walker, function, root);
        else if (!function->obstacle)
            function->obstacle = string_copy("was not built with gimlet-cc");
    }
    table_free(&by_symbol);
}

static int find_changes(struct api *api, const struct harness_options *options, struct error *error)
{
    const struct map *map = api_map(api);
    index_array blocks = {0};
    struct table bits = {0};
    int status = marks_find(options->change, &api->survey->program, &blocks, error);

    array_each(block, &blocks) {
        uint32_t function = map->blocks.items[*block].function;

        if (!api->is_changed[function] &&
            !strings_have(&options->tested_functions,
                          map_text(map, map->functions.items[function].name)))
            table_put(&bits, function, bits.count % 64);
        api->is_changed[function] = true;
    }
    array_each(function, &api->functions) {
        for (uint32_t i = 0; i < function->reach.count; i++) {
            uint32_t bit = table_get(&bits, function->reach.items[i]);
            uint64_t mask = bit == NONE ? 0 : UINT64_C(1) << bit;

            function->changes |= mask;
            function->changes_directly |= i < function->direct_count ? mask : 0;
        }
        api->changes |= function->changes;
    }
    table_free(&bits);
    array_free(&blocks);
    return status;
}

int api_measure_reach(struct api *api, struct workshop *workshop, struct error *error)
{
    struct target_options options = workshop_program(workshop);

    if (!(api->survey = target_inspect(&options, error)))
        return -1;

    uint32_t count = api_map(api)->functions.count;
    struct walker walker = {api, &api->survey->program, callees_find(&api->survey->program),
                            memory_zeroed(count, sizeof(struct conduct)),
                            memory_zeroed(count, sizeof(bool))};
    bool is_instrumented = false;

    api->is_changed = memory_zeroed(count, sizeof(bool));
    note_conducts(&walker);
    measure_all(&walker);
    callees_free(walker.callees, walker.program);
    free(walker.conducts);
    free(walker.is_reached);
    array_each(function, &api->functions)
        is_instrumented |=
            function->reach.count && intern_find(&workshop->defined, function->name) != NONE;
    if (!is_instrumented)
        return error_set(error, "the library is not instrumented\nBuild it with gimlet-cc.");
    return workshop->options->change ? find_changes(api, workshop->options, error) : 0;
}
