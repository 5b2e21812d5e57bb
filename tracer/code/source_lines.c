#include "tracer/code/source_lines.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>

#include "common/base/file.h"

static uint32_t intern_file(struct interned *strings, Dwfl_Line *line, const char *name)
{
    const char *folder = dwfl_line_comp_dir(line);
    char *path = name[0] != '/' && folder && folder[0] == '/' ? path_join(folder, name) : NULL;
    uint32_t file = intern_text(strings, path ? path : name);

    free(path);
    return file;
}

static void read_unit(Dwarf_Die *unit, struct interned *strings, source_rows *rows)
{
    const char *last_name = NULL;
    uint32_t file = 0;
    size_t count = 0;

    dwfl_getsrclines(unit, &count);
    for (size_t i = 0; i < count; i++) {
        Dwfl_Line *line = dwfl_onesrcline(unit, i);
        Dwarf_Addr address, bias;
        int number = 0;
        bool ends = false;
        const char *name = dwfl_lineinfo(line, &address, &number, NULL, NULL, NULL);

        if (!name || dwarf_lineendsequence(dwfl_dwarf_line(line, &bias), &ends) != 0)
            continue;
        if (name != last_name)
            file = intern_file(strings, line, last_name = name);
        /* Where one unit's code ends another's may start, and that row must come last. */
        array_push(rows,
                   {address, ends ? 0 : rows->count + 1, {file, ends ? 0 : (uint32_t)number}});
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct source_row *a = left, *b = right;

    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->request, b->request);
}

void source_lines_read(const char *path, struct interned *strings, source_rows *rows)
{
    /* This search looks under /usr/lib/debug, and does not use the network. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
    Dwarf_Addr bias;

    if (module && dwfl_report_end(session, NULL, NULL) == 0)
        for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
            read_unit(unit, strings, rows);
    dwfl_end(session);
    array_sort(rows, compare_rows);
}

uint32_t source_lines_find(const source_rows *rows, uint64_t address)
{
    uint32_t low = 0, high = rows->count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (rows->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? low - 1 : NONE;
}
