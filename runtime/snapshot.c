#include "runtime/snapshot.h"

#include <sys/mman.h>

#include "common/formats/protocol.h"
#include "runtime/x86_bare.h"
#include "runtime/x86_syscall_filter.h"

void __asan_get_shadow_mapping(size_t *scale, size_t *offset) __attribute__((weak));

#define USER_SPACE_END (UINT64_C(1) << 47)
#define LARGEST_MAPPING (UINT64_C(16) << 30)

/* The bits of an entry in /proc/self/pagemap. */
#define PAGE_PRESENT (UINT64_C(1) << 63)
#define PAGE_SWAPPED (UINT64_C(1) << 62)
#define PAGE_OF_FILE (UINT64_C(1) << 61)
#define PAGE_EXCLUSIVE (UINT64_C(1) << 56)

enum {
    SAVED_LIMIT = 1 << 14,
    SPAN_ROOM = 1 << 14,
    ENTRIES_PER_READ = 4096,
    /* After so many pages have been put back, those that began empty are given up, since most were
       written by some rare run. That costs a page fault for each that is still in use. */
    PAGES_PER_RELEASE = 1 << 18,
};

/* Pages to put back. */
struct span {
    uintptr_t start, end;
    const uint8_t *content; /* NULL for zeros */
};

/* Memory that is gone through in order of address. */
struct area {
    uintptr_t start, end; /* not yet visited; neighbours are joined, to save system calls */
    uint32_t saved_count, next_saved;
    uintptr_t addresses[SAVED_LIMIT + 1]; /* they end in UINTPTR_MAX */
    /* A page that is dropped and then only read looks unwritten, but holds zeros. This is where
       each has a byte that tells. */
    uint16_t telltales[SAVED_LIMIT];
    uint8_t pages[SAVED_LIMIT][PAGE] __attribute__((aligned(PAGE)));
};

struct snapshot {
    struct memory_files files;
    bool is_taken;
    const char *problem;
    uintptr_t heap_end;
    size_t shadow_scale, shadow_start, shadow_end; /* ASan's, or all 0 */
    struct footprint footprint;
    uint64_t passing_faults; /* at least so many of this run's were in mappings that it made */
    bool visits_old_memory;
    uint64_t pages_restored;
    uint32_t span_count, lasting_spans; /* the others are the shadow of this run's mappings */
    struct span spans[SPAN_ROOM];
    uint64_t entries[ENTRIES_PER_READ];
    struct mappings before, now;
    /* Shadow memory is too large to search, so only that of other mappings is. */
    struct area data, shadow;
};

struct snapshot *snapshot_create(void)
{
    struct snapshot *snapshot = mmap(NULL, sizeof *snapshot, PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (snapshot == MAP_FAILED)
        return NULL;
    if (__asan_get_shadow_mapping) {
        __asan_get_shadow_mapping(&snapshot->shadow_scale, &snapshot->shadow_start);
        snapshot->shadow_end = snapshot->shadow_start + (USER_SPACE_END >> snapshot->shadow_scale);
    }
    return snapshot;
}

static void save_page(struct snapshot *snapshot, struct area *area, uintptr_t page)
{
    if (area->saved_count == SAVED_LIMIT) {
        snapshot->problem = "it fills more than 64 MB before main()";
        return;
    }

    uint8_t *copy = area->pages[area->saved_count];
    uint16_t telltale = 0;

    x86_copy(copy, (const void *)page, PAGE);
    while (telltale < PAGE && !copy[telltale])
        telltale++;
    area->telltales[area->saved_count] = telltale;
    area->addresses[area->saved_count++] = page;
}

static void add_to_spans(struct snapshot *snapshot, uintptr_t page, const uint8_t *content)
{
    struct span *last = &snapshot->spans[MAX(snapshot->span_count, 1U) - 1];

    if (snapshot->span_count > snapshot->lasting_spans && last->end == page &&
        content == (last->content ? last->content + (page - last->start) : NULL))
        last->end += PAGE;
    else if (snapshot->span_count < SPAN_ROOM)
        snapshot->spans[snapshot->span_count++] = (struct span){page, page + PAGE, content};
    else
        snapshot->problem = "it writes to too many separate pages";
}

static bool is_written(uint64_t entry)
{
    return (entry & PAGE_SWAPPED) || (entry & (PAGE_EXCLUSIVE | PAGE_OF_FILE)) == PAGE_EXCLUSIVE;
}

static bool is_emptied(uintptr_t page, uint64_t entry, uint16_t telltale)
{
    return !(entry & PAGE_PRESENT) || (telltale < PAGE && !((const uint8_t *)page)[telltale]);
}

/* Each goes through the entries that have been read, which are those from the area's start on. */

static void save_pages(struct snapshot *snapshot, struct area *area, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (snapshot->entries[i] & (PAGE_PRESENT | PAGE_SWAPPED))
            save_page(snapshot, area, area->start + i * PAGE);
}

static void note_written_pages(struct snapshot *snapshot, struct area *area, size_t count)
{
    const uint64_t *entries = snapshot->entries;
    uintptr_t page = area->start, saved = area->addresses[area->next_saved];

    for (size_t i = 0; i < count; i++, page += PAGE) {
        while (saved < page)
            saved = area->addresses[++area->next_saved];
        if (page == saved && (is_written(entries[i]) ||
                              is_emptied(page, entries[i], area->telltales[area->next_saved])))
            add_to_spans(snapshot, page, area->pages[area->next_saved]);
        else if (is_written(entries[i]))
            add_to_spans(snapshot, page, NULL);
    }
}

/* Reads those of the first pages of a range. Returns how many, or 0 if it cannot. */
static size_t read_entries(struct snapshot *snapshot, uintptr_t start, size_t size)
{
    size_t count = MIN(size / PAGE, COUNT_OF(snapshot->entries));
    long got = bare_syscall(SYS_pread64, snapshot->files.pagemap, snapshot->entries,
                            count * sizeof(uint64_t), start / PAGE * sizeof(uint64_t));

    return got == (long)(count * sizeof(uint64_t)) ? count : 0;
}

static void visit_pages(struct snapshot *snapshot, struct area *area)
{
    while (area->start < area->end && !snapshot->problem) {
        size_t count = read_entries(snapshot, area->start, area->end - area->start);

        if (!count)
            snapshot->problem = "/proc/self/pagemap cannot be read";
        else if (snapshot->is_taken)
            note_written_pages(snapshot, area, count);
        else
            save_pages(snapshot, area, count);
        area->start += count * PAGE;
    }
}

/* Each page of anonymous memory has taken a fault, but one fault maps many pages of a file. */
static void count_passing_faults(struct snapshot *snapshot, uintptr_t start, size_t size)
{
    size_t count = read_entries(snapshot, start, size);
    uint64_t anonymous = 0, of_file = 0;

    for (size_t i = 0; i < count; i++) {
        uint64_t kind = snapshot->entries[i] & (PAGE_PRESENT | PAGE_OF_FILE);

        anonymous += kind == PAGE_PRESENT;
        of_file |= kind == (PAGE_PRESENT | PAGE_OF_FILE);
    }
    snapshot->passing_faults += MAX(anonymous, of_file);
}

static void add_to_area(struct snapshot *snapshot, struct area *area, uintptr_t start,
                        uintptr_t end)
{
    if (end - start > LARGEST_MAPPING)
        snapshot->problem = "it maps more than 16 GB at once";
    if (start > area->end) {
        visit_pages(snapshot, area);
        area->start = start;
    }
    area->end = end;
}

static bool is_accessible(const struct mapping *mapping)
{
    return mapping && mapping->protection != PROT_NONE;
}

static bool holds_data(const struct mapping *mapping)
{
    return mapping && (mapping->protection & PROT_WRITE) && !mapping->is_shared;
}

/* Either mapping may be NULL. */
static bool remap(const struct mapping *before, const struct mapping *now, uintptr_t start,
                  size_t size)
{
    bool is_same = before && now && before->inode == now->inode;

    if (is_same && before->protection == now->protection)
        return true;
    if (!before)
        return x86_syscall_unfiltered(SYS_munmap, start, size, 0) == 0;
    /* Address space that was only reserved must lose its content too. */
    if (is_same && (before->inode || is_accessible(before)))
        return x86_syscall_unfiltered(SYS_mprotect, start, size, before->protection) == 0;
    return !before->inode && (holds_data(before) || !is_accessible(before)) &&
           bare_syscall(SYS_mmap, start, size, before->protection,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1) == (long)start;
}

static void visit_piece(struct snapshot *snapshot, const struct mapping *before,
                        const struct mapping *now, uintptr_t start, uintptr_t end)
{
    if ((end > snapshot->shadow_start && start < snapshot->shadow_end) || start >= USER_SPACE_END)
        return;
    /* A stack keeps its size, but what it has gained is emptied. */
    if (now && now->is_stack)
        before = now;
    if (!snapshot->visits_old_memory && is_accessible(before))
        return;
    if (!snapshot->visits_old_memory && is_accessible(now))
        count_passing_faults(snapshot, start, end - start);
    if (!remap(before, now, start, end - start))
        snapshot->problem = "it changes mappings that were there before main()";
    if (holds_data(before))
        add_to_area(snapshot, &snapshot->data, start, end);
    if (snapshot->shadow_end && (is_accessible(before) ? !before->is_shared : is_accessible(now)))
        add_to_area(snapshot, &snapshot->shadow,
                    (snapshot->shadow_start + (start >> snapshot->shadow_scale)) / PAGE * PAGE,
                    (snapshot->shadow_start + (end >> snapshot->shadow_scale) + PAGE - 1) / PAGE *
                        PAGE);
}

/* Returns the mapping at an address, or NULL, and lowers `end` to where that stops holding. */
static const struct mapping *mapping_at(const struct mappings *mappings, uint32_t *next,
                                        uintptr_t address, uintptr_t *end)
{
    while (*next < mappings->count && mappings->items[*next].end <= address)
        ++*next;
    if (*next == mappings->count)
        return NULL;

    const struct mapping *mapping = &mappings->items[*next];

    *end = MIN(*end, mapping->start <= address ? mapping->end : mapping->start);
    return mapping->start <= address ? mapping : NULL;
}

/* Goes through the pieces of address space that each lie in one old and one present mapping. */
static void visit_all(struct snapshot *snapshot, const struct mappings *present,
                      bool with_old_memory)
{
    struct area *areas[] = {&snapshot->data, &snapshot->shadow};
    uint32_t next_before = 0, next_now = 0;

    for (size_t i = 0; i < COUNT_OF(areas); i++)
        areas[i]->start = areas[i]->end = areas[i]->next_saved = 0;
    snapshot->visits_old_memory = with_old_memory;
    for (uintptr_t at = 0, end; at != UINTPTR_MAX && !snapshot->problem; at = end) {
        end = UINTPTR_MAX;

        const struct mapping *before = mapping_at(&snapshot->before, &next_before, at, &end);
        const struct mapping *now = mapping_at(present, &next_now, at, &end);

        if (before || now)
            visit_piece(snapshot, before, now, at, end);
    }
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        visit_pages(snapshot, areas[i]);
}

static struct footprint measure_footprint(const struct snapshot *snapshot)
{
    struct vitals vitals = {0};

    vitals_read(&vitals, snapshot->files.stat);
    return vitals.footprint;
}

/* A file's page that has not been read yet is absent, like an empty one, and would not be saved. */
static void load_file_pages(const struct mappings *mappings)
{
    for (uint32_t i = 0; i < mappings->count; i++) {
        const struct mapping *mapping = &mappings->items[i];

        if (holds_data(mapping) && mapping->inode)
            for (uintptr_t page = mapping->start; page < mapping->end; page += PAGE)
                (void)*(const volatile uint8_t *)page;
    }
}

/* Some sandboxes have these files and counts, but leave them empty. */
static bool kernel_tracks_writes(const struct snapshot *snapshot)
{
    uint64_t entry = 0;

    bare_syscall(SYS_pread64, snapshot->files.pagemap, &entry, sizeof entry,
                 (uintptr_t)&entry / PAGE * sizeof entry);
    return (entry & PAGE_EXCLUSIVE) && measure_footprint(snapshot).faults;
}

const char *snapshot_take(struct snapshot *snapshot, struct memory_files files)
{
    snapshot->files = files;
    snapshot->is_taken = false;
    snapshot->problem = NULL;
    snapshot->footprint = (struct footprint){0};
    snapshot->data.saved_count = snapshot->shadow.saved_count = snapshot->span_count = 0;
    snapshot->passing_faults = snapshot->lasting_spans = 0;
    snapshot->heap_end = (uintptr_t)bare_syscall(SYS_brk, 0);
    if (!kernel_tracks_writes(snapshot) || !mappings_read(&snapshot->before, files.maps))
        return "this system does not say which pages a process has written";
    load_file_pages(&snapshot->before);
    visit_all(snapshot, &snapshot->before, true);
    snapshot->data.addresses[snapshot->data.saved_count] = UINTPTR_MAX;
    snapshot->shadow.addresses[snapshot->shadow.saved_count] = UINTPTR_MAX;
    snapshot->is_taken = true;
    return snapshot->problem;
}

bool snapshot_has_memory_in(const struct snapshot *snapshot, uintptr_t start, size_t size)
{
    for (uint32_t i = 0; i < snapshot->before.count; i++) {
        const struct mapping *mapping = &snapshot->before.items[i];

        if (is_accessible(mapping) && mapping->start < start + size && start < mapping->end)
            return true;
    }
    return false;
}

void snapshot_note_unmapping(struct snapshot *snapshot, uintptr_t start, size_t size)
{
    if (start % PAGE == 0 && !snapshot_has_memory_in(snapshot, start, size))
        count_passing_faults(snapshot, start, size + PAGE - 1);
}

static void restore_spans(struct snapshot *snapshot, bool releases)
{
    uint32_t kept = 0;

    if (releases)
        snapshot->pages_restored = 0;
    for (uint32_t i = 0; i < snapshot->span_count; i++) {
        struct span span = snapshot->spans[i];
        size_t size = span.end - span.start;

        if (span.content)
            x86_copy((void *)span.start, span.content, size);
        else if (releases && bare_syscall(SYS_madvise, span.start, size, MADV_DONTNEED) == 0)
            continue;
        else
            x86_zero((void *)span.start, size);
        snapshot->pages_restored += size / PAGE;
        if (i < snapshot->lasting_spans)
            snapshot->spans[kept++] = span;
    }
    snapshot->span_count = snapshot->lasting_spans = kept;
}

/* Whether the spans still hold every page of the old memory that differs from the snapshot. */
static bool is_explained(const struct snapshot *snapshot, uint64_t faults, struct footprint now)
{
    return faults == snapshot->footprint.faults + snapshot->passing_faults &&
           now.size == snapshot->footprint.size && now.resident == snapshot->footprint.resident;
}

/* The search of old memory takes longest, and is spared if new mappings account for every fault. */
static void find_changes(struct snapshot *snapshot, uint64_t faults)
{
    uintptr_t heap_end = (uintptr_t)bare_syscall(SYS_brk, 0);

    if (heap_end > snapshot->heap_end)
        snapshot_note_unmapping(snapshot, snapshot->heap_end, heap_end - snapshot->heap_end);
    bare_syscall(SYS_brk, snapshot->heap_end);
    if (!mappings_read(&snapshot->now, snapshot->files.maps)) {
        snapshot->problem = "it makes more than 4096 mappings";
        return;
    }
    visit_all(snapshot, &snapshot->now, false);
    if (is_explained(snapshot, faults, measure_footprint(snapshot)))
        return;
    snapshot->span_count = snapshot->lasting_spans = 0;
    visit_all(snapshot, &snapshot->now, true);
    snapshot->lasting_spans = snapshot->span_count;
}

const char *snapshot_restore(struct snapshot *snapshot, struct footprint footprint)
{
    bool releases = snapshot->pages_restored >= PAGES_PER_RELEASE;
    bool has_changed = !is_explained(snapshot, footprint.faults, footprint);

    if (has_changed)
        find_changes(snapshot, footprint.faults);
    if (snapshot->problem)
        return snapshot->problem;
    restore_spans(snapshot, releases);
    snapshot->footprint = has_changed || releases ? measure_footprint(snapshot) : footprint;
    snapshot->passing_faults = 0;
    return NULL;
}
