#include "cli/gimlet/errors.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/gimlet/flags.h"
#include "cli/say.h"
#include "common/base/text.h"
#include "fuzzer/feedback/error_sites.h"

static void print_site(const struct program *program, uint32_t slot)
{
    const struct map *map = &program->map;
    uint32_t block = program_block_of(program, slot);
    struct place place = error_site_place(program, slot);
    char *line =
        string_format("%s:%u: note: way into error handling in %s", map_text(map, place.file),
                      place.line, map_text(map, map_function_of(map, block)->name));
    char *shown = text_printable(line);

    puts(shown);
    free(shown);
    free(line);
}

int errors_sites(char **argv)
{
    const struct syntax syntax = {
        "errors sites",
        "FILE...",
        "Lists the conditions at which --errors takes effect, in instrumented programs or "
        "libraries.",
        .least_operands = 1,
        .most_operands = UINT32_MAX,
    };
    string_array paths = flags_parse(&syntax, argv).operands;
    struct program program = {0};
    struct error error;
    int status = 0;

    array_each(path, &paths)
        status = status < 0 ? status : program_add_module(&program, *path, &error);
    for (uint32_t slot = 0; slot < program.counter_blocks.count && status >= 0; slot++)
        if (is_error_site(&program, slot))
            print_site(&program, slot);
    program_free(&program);
    array_free(&paths);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}
