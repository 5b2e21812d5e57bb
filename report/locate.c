/* Names places by file and line, or where there is none by module and offset. */
#include "report/report.h"

#include "common/file.h"
#include "common/text.h"

struct location report_locate(const struct report *report, uint32_t block, struct place place,
                              struct buffer *code)
{
    const struct map *map = &report->join.program.map;
    struct location location = {
        .file = place.line ? census_file(&report->census, place.file) : NULL,
        .function = map_text(map, map_function_of(map, block)->name),
    };

    if (!location.file)
        return location;
    location.line = place.line;
    if (code && location.file->source.state == SOURCE_CURRENT)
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
