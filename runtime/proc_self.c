#include "runtime/proc_self.h"

#include <sys/mman.h>

#include "runtime/x86_bare.h"

/* Moves past the number, and the character that ends it. */
static uint64_t take_number(const char **text, unsigned base)
{
    uint64_t value = 0;

    for (char digit; (digit = *(*text)++) >= '0' && digit != ':';)
        value = value * base + (unsigned)(digit >= 'a' ? digit - 'a' + 10 : digit - '0');
    return value;
}

static bool starts_with(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return !*start;
}

/* A line reads "7ffc5000-7ffc7000 rw-p 00000000 00:00 0    [stack]". Returns the next one. */
static const char *read_line(const char *text, struct mapping *mapping)
{
    mapping->start = take_number(&text, 16);
    mapping->end = take_number(&text, 16);
    mapping->protection = (text[0] == 'r' ? PROT_READ : 0) | (text[1] == 'w' ? PROT_WRITE : 0) |
                          (text[2] == 'x' ? PROT_EXEC : 0);
    mapping->is_shared = text[3] == 's';
    text += sizeof "rw-p";
    for (int offset_and_device = 0; offset_and_device < 3; offset_and_device++)
        take_number(&text, 16);
    mapping->inode = take_number(&text, 10);
    for (text--; *text == ' ';)
        text++;
    mapping->is_stack = starts_with(text, "[stack]");
    mapping->is_nameless = starts_with(text, "/dev/zero (deleted)");
    while (*text++ != '\n')
        continue;
    return text;
}

bool mappings_read(struct mappings *mappings, int fd)
{
    long size = 0, room = sizeof mappings->text, got;

    while ((got = bare_syscall(SYS_pread64, fd, mappings->text + size, room - size, size)) > 0)
        size += got;
    if (got < 0 || size == room)
        return false;
    mappings->count = 0;
    for (const char *line = mappings->text; line < mappings->text + size;) {
        if (mappings->count == MAPPING_LIMIT)
            return false;
        line = read_line(line, &mappings->items[mappings->count++]);
    }
    return true;
}

bool vitals_read(struct vitals *vitals, int fd)
{
    /* Numbered as in proc(5). */
    enum {
        STATE = 3,
        MINOR = 10,
        MAJOR = 12,
        SIZE = 23,
        RESIDENT = 24,
        IGNORED = 33,
        CAUGHT = 34
    };
    uint64_t fields[CAUGHT + 1];
    char text[1024];
    long size = bare_syscall(SYS_pread64, fd, text, sizeof text);
    const char *at = text + MAX(size, 0L);

    /* The program's name, which comes before the state, may hold any character. */
    while (at > text && at[-1] != ')') /* NOLINT(clang-analyzer-core.*): the kernel filled it. */
        at--;
    if (at == text)
        return false;
    at += sizeof " R";
    for (int field = STATE + 1; field <= CAUGHT; field++) {
        at += *at == '-';
        fields[field] = take_number(&at, 10);
    }
    vitals->footprint =
        (struct footprint){fields[MINOR] + fields[MAJOR], fields[SIZE], fields[RESIDENT]};
    vitals->handled_signals = (uint32_t)(fields[IGNORED] | fields[CAUGHT]);
    return true;
}
