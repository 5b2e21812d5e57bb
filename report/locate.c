/* Names places by file and line, or where there is none by module and offset. */
#include "report/report.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/binary.h"

static void locate_in_module(const struct report *report, uint32_t block, struct location *location,
                             struct buffer *code)
{
    const struct map *whole = &report->join.program.map;
    struct origin origin = report->origins.items[whole->blocks.items[block].function];
    const struct program *program = &report->parts.items[origin.part].target->program;
    uint32_t own = origin.entry + block - map_function_of(whole, block)->blocks.first;

    if (binary_block_code(program, own, &location->offset, code))
        location->module =
            path_base(program->modules.items[map_function_of(&program->map, own)->module].path);
}

struct location report_locate(const struct report *report, uint32_t block, struct place place,
                              struct buffer *code)
{
    const struct map *map = &report->join.program.map;
    struct location location = {
        .file = place.line ? summary_file(&report->summary, place.file) : NULL,
        .function = map_text(map, map_function_of(map, block)->name),
    };

    if (location.file)
        location.line = place.line;
    if (!location.file || location.file->source.state != SOURCE_CURRENT)
        locate_in_module(report, block, &location, code);
    else if (code)
        text_append_printable(code,
                              text_trim(source_file_line(&location.file->source, place.line)));
    return location;
}

struct location report_locate_function(const struct report *report, uint32_t function)
{
    const struct map_function *record = &report->join.program.map.functions.items[function];

    return report_locate(report, record->blocks.first,
                         (struct place){record->file, record->first_line}, NULL);
}
