#include "runtime/undefined.h"

#include <link.h>
#include <sys/mman.h>

#include "runtime/channel.h"
#include "runtime/entry.h"
#include "runtime/reports.h"

void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address)
    __attribute__((weak));

enum {
    CHECK_LIMIT = 1024,
    /* In runs. A report costs as much as some tens of small ones. */
    LONGEST_REST = 2048,
};

/* The compiler puts one in writable data for each check. */
struct location {
    const char *file;
    uint32_t line, column;
};

#define SPENT UINT32_MAX /* as a column */

/* Shared by the server and its children. */
static struct fired {
    uint64_t runs;
    uint32_t count;
    struct check {
        struct location *location;
        uint32_t column, reports;
        uint64_t rests_until;
    } checks[CHECK_LIMIT];
} * fired;

/* The writable data of what was loaded before the server started, and so is in every child. */
static struct span {
    uintptr_t start, end;
} segments[MODULE_LIMIT];
static uint32_t segment_count;

static int note_segments(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum && segment_count < MODULE_LIMIT; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            segments[segment_count++] = (struct span){start, start + segment->p_filesz};
    }
    return 0;
}

void undefined_start(void)
{
    if (!__ubsan_get_current_report_data)
        return;
    fired = mmap(NULL, sizeof *fired, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fired == MAP_FAILED)
        channel_give_up("it has no memory left");
    dl_iterate_phdr(note_segments, NULL);
}

void undefined_begin_run(void)
{
    if (!fired)
        return;

    /* The fuzzer looks closely at a single run, so that one meets every check. */
    uint64_t now = channel.requests->command == COMMAND_RUN ? UINT64_MAX : ++fired->runs;

    for (uint32_t i = 0; i < MIN(fired->count, CHECK_LIMIT); i++) {
        const struct check *check = &fired->checks[i];
        uint32_t wanted = now > check->rests_until ? check->column : SPENT;

        if (check->location && check->location->column != wanted)
            check->location->column = wanted;
    }
}

static bool is_spent_at(const struct location *location, struct location place)
{
    return location->file == place.file && location->line == place.line &&
           location->column == SPENT;
}

static bool is_known(const struct location *location)
{
    for (uint32_t i = 0; i < MIN(fired->count, CHECK_LIMIT); i++)
        if (fired->checks[i].location == location)
            return true;
    return false;
}

/* UBSan tells what the location held, but not where it is. */
static void find_location(struct location place)
{
    for (const struct span *data = segments; data < segments + segment_count; data++) {
        for (uintptr_t at = (data->start + 7) / 8 * 8; at + sizeof place <= data->end; at += 8) {
            struct location *location = (struct location *)at;

            if (is_spent_at(location, place) && fired->count < CHECK_LIMIT && !is_known(location))
                fired->checks[fired->count++] = (struct check){location, place.column, 0, 0};
        }
    }
}

/* One line and column has several checks if its function was inlined. Returns whether this one was
   among those that are known. */
static bool let_rest(struct location place)
{
    bool found = false;

    for (uint32_t i = 0; i < MIN(fired->count, CHECK_LIMIT); i++) {
        struct check *check = &fired->checks[i];

        if (!check->location || check->column != place.column ||
            !is_spent_at(check->location, place))
            continue;
        check->reports = MIN(check->reports + 1, LONGEST_REST);
        check->rests_until = fired->runs + check->reports;
        found = true;
    }
    return found;
}

/* UBSan calls this for a report, and for each of its notes. */
static void on_report(void)
{
    const char *kind = "undefined-behavior", *message;
    struct location place = {0};
    char *address;

    if (!channel_open())
        return;
    if (__ubsan_get_current_report_data)
        __ubsan_get_current_report_data(&kind, &message, &place.file, &place.line, &place.column,
                                        &address);
    reports_add(kind);
    if (fired && place.line && !let_rest(place))
        find_location(place);
}

EXPORTED void __ubsan_on_report(void) __attribute__((weak, alias("on_report")));

bool undefined_has_other_hook(void)
{
    void (*volatile hook)(void) = __ubsan_on_report;

    return hook != on_report;
}
