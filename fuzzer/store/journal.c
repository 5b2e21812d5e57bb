#include "fuzzer/store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"

#define SUFFIX ".journal"

enum {
    HEADER_SIZE = 1024,
    CHECKSUM_SIZE = 17,
    RECORD_LIMIT = 8192,
    READ_SIZE = 1 << 16,
};

void journal_init(struct journal *journal, const char *team)
{
    char host[64] = "";

    gethostname(host, sizeof host - 1);
    *journal = (struct journal){
        string_format("%s/%s-%d-%" PRIx64 SUFFIX, team, host, (int)getpid(), clock_now()),
        .size = HEADER_SIZE};
}

/* A record is a line, so a line break inside one is stored as a carriage return. */
void journal_add(struct journal *journal, enum record_kind kind, const char *text)
{
    buffer_append_byte(&journal->unwritten, (uint8_t)kind);
    for (size_t i = 0; text[i] && i < RECORD_LIMIT; i++)
        buffer_append_byte(&journal->unwritten, text[i] == '\n' ? '\r' : (uint8_t)text[i]);
    buffer_append_byte(&journal->unwritten, '\n');
}

static uint64_t checksum_of(const char header[HEADER_SIZE])
{
    return hash_bytes(header + CHECKSUM_SIZE, HEADER_SIZE - CHECKSUM_SIZE);
}

static void make_header(char header[HEADER_SIZE], const struct stats *figures)
{
    json_t *value = stats_to_json(figures);
    char checksum[CHECKSUM_SIZE];

    memset(header, ' ', HEADER_SIZE);
    json_dumpb(value, header + CHECKSUM_SIZE, HEADER_SIZE - CHECKSUM_SIZE - 1, JSON_COMPACT);
    json_decref(value);
    header[HEADER_SIZE - 1] = '\n';
    snprintf(checksum, sizeof checksum, "%016" PRIx64, checksum_of(header));
    memcpy(header, checksum, sizeof checksum - 1);
}

static bool write_at(int fd, const void *data, size_t size, uint64_t offset)
{
    /* A short write sets no errno, and means that the disk is full. */
    errno = ENOSPC;
    return !size || pwrite(fd, data, size, (off_t)offset) == (ssize_t)size;
}

int journal_flush(struct journal *journal, const struct stats *figures, struct error *error)
{
    char header[HEADER_SIZE];
    int fd = open(journal->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

    make_header(header, figures);

    bool written = fd >= 0 && write_at(fd, header, sizeof header, 0) &&
                   write_at(fd, journal->unwritten.data, journal->unwritten.size, journal->size);

    /* Over NFS, a failed write may show only here. */
    if ((fd >= 0 && close(fd) < 0) || !written)
        return error_errno(error, "cannot write %s", journal->path);
    journal->size += journal->unwritten.size;
    buffer_clear(&journal->unwritten);
    return 0;
}

void journal_free(struct journal *journal)
{
    free(journal->path);
    buffer_free(&journal->unwritten);
    *journal = (struct journal){0};
}

/* Figures that were read in the middle of a write are passed over until the next sync. */
static void read_figures(int fd, struct journal_place *place)
{
    char header[HEADER_SIZE + 1] = "";

    if (pread(fd, header, HEADER_SIZE, 0) != HEADER_SIZE)
        return;

    uint64_t checksum = strtoull(header, NULL, 16);

    if (checksum == place->checksum || checksum != checksum_of(header))
        return;

    json_t *value = json_loads(header + CHECKSUM_SIZE, 0, NULL);

    place->checksum = checksum;
    stats_from_json(&place->figures, value);
    json_decref(value);
}

/* Stops at a line that is not whole. Over NFS, bytes that have not arrived may read as zeros. */
static int read_records(int fd, struct journal_place *place, struct record_listener listener,
                        struct error *error)
{
    char text[READ_SIZE + 1];
    uint64_t start;

    do {
        ssize_t size = pread(fd, text, READ_SIZE, (off_t)(start = place->offset));

        text[MAX(size, 0)] = '\0';
        for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            place->offset += (uint64_t)(end + 1 - line);
            for (char *at = line; (at = strchr(at, '\r'));)
                *at = '\n';
            if (*line &&
                listener.take(listener.context, (enum record_kind)line[0], line + 1, error) < 0)
                return -1;
        }
    } while (place->offset - start > READ_SIZE / 2);
    return 0;
}

static struct journal_place *place_in(struct journal_reader *reader, const char *name)
{
    uint32_t index = table_get(&reader->by_name, hash_text(name));

    if (index == NONE) {
        table_put(&reader->by_name, hash_text(name), index = reader->workers.count);
        array_push(&reader->workers, {.offset = HEADER_SIZE, .figures.first_finding_seconds = -1});
    }
    return &reader->workers.items[index];
}

int journals_read(struct journal_reader *reader, const char *team, struct record_listener listener,
                  struct error *error)
{
    string_array names = {0};
    int status = folder_list(team, &names, error);

    for (uint32_t i = 0; i < names.count && status == 0; i++) {
        char *path = path_join(team, names.items[i]);
        int fd = text_ends_with(path, SUFFIX) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

        free(path);
        if (fd < 0)
            continue;

        struct journal_place *place = place_in(reader, names.items[i]);

        read_figures(fd, place);
        status = read_records(fd, place, listener, error);
        close(fd);
    }
    string_array_free(&names);
    return status;
}

void journal_reader_free(struct journal_reader *reader)
{
    table_free(&reader->by_name);
    array_free(&reader->workers);
}
