#include "fuzzer/store/seed_archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/text.h"

/* Walks leave out a file of such a name. */
#define WHOLE_MARK ".gimlet-whole"

enum {
    UNPACKED_LIMIT = 1 << 30, /* bytes of one archive */
    BLOCK_SIZE = 1 << 16,
};

struct unpacker {
    struct archive *archive;
    const char *path, *folder;
    size_t bytes;
    uint32_t members;
};

static int damaged(const struct unpacker *unpacker, struct error *error)
{
    const char *cause = archive_error_string(unpacker->archive);

    return error_set(error, "cannot read the archive %s: %s", unpacker->path,
                     cause ? cause : "it is cut short");
}

static int read_member(struct unpacker *unpacker, struct buffer *content, struct error *error)
{
    uint8_t block[BLOCK_SIZE];

    buffer_clear(content);
    for (la_ssize_t got; (got = archive_read_data(unpacker->archive, block, sizeof block));) {
        if (got < 0)
            return damaged(unpacker, error);
        unpacker->bytes += (size_t)got;
        if (unpacker->bytes > UNPACKED_LIMIT)
            return error_set(error, "%s unpacks to more than the limit of %d bytes", unpacker->path,
                             UNPACKED_LIMIT);
        buffer_append(content, block, MIN((size_t)got, INPUT_LIMIT - content->size));
    }
    return 0;
}

/* It is named after its content, so that no path in an archive is ever followed. */
static int save_member(struct unpacker *unpacker, struct error *error)
{
    struct buffer content = {0};
    char name[HASH_NAME_SIZE];
    int status = ++unpacker->members > CORPUS_LIMIT
                     ? error_set(error, "%s has more than the limit of %d files", unpacker->path,
                                 CORPUS_LIMIT)
                     : read_member(unpacker, &content, error);

    hash_name(buffer_text(&content), content.size, name);

    char *path = path_join(unpacker->folder, name);

    if (status == 0)
        status = file_replace(path, NULL, buffer_bytes(&content), error);
    buffer_free(&content);
    free(path);
    return status;
}

static int unpack(const char *path, const char *folder, struct error *error)
{
    struct unpacker unpacker = {archive_read_new(), path, .folder = folder};
    struct archive_entry *entry;

    archive_read_support_format_zip(unpacker.archive);
    archive_read_support_format_tar(unpacker.archive);
    archive_read_support_filter_gzip(unpacker.archive);
    archive_read_support_filter_xz(unpacker.archive);

    int status = archive_read_open_filename(unpacker.archive, path, BLOCK_SIZE) == ARCHIVE_OK
                     ? folder_create(folder, error)
                     : damaged(&unpacker, error);

    /* A warning is about a name's encoding, and names do not matter here. */
    for (int code;
         status == 0 && (code = archive_read_next_header(unpacker.archive, &entry)) != ARCHIVE_EOF;)
        if (code < ARCHIVE_WARN)
            status = damaged(&unpacker, error);
        else if (archive_entry_filetype(entry) == AE_IFREG)
            status = save_member(&unpacker, error);
    archive_read_free(unpacker.archive);
    return status;
}

static int add_members(struct input_files *list, const char *path, const struct stat *file,
                       const char *campaign_folder, struct error *error)
{
    uint64_t key = hash_combine(hash_combine(hash_text(path), (uint64_t)file->st_size),
                                (uint64_t)(file->st_mtim.tv_sec ^ file->st_mtim.tv_nsec));
    char *folder = string_format("%s/unpacked/%016" PRIx64, campaign_folder, key);
    char *mark = path_join(folder, WHOLE_MARK);
    bool failed = !file_exists(mark) && (unpack(path, folder, error) < 0 ||
                                         file_replace(mark, NULL, text_bytes(""), error) < 0);

    failed = failed || input_files_add(list, folder, error) < 0;
    free(mark);
    free(folder);
    return failed ? -1 : 0;
}

static bool has_archive_name(const char *path)
{
    static const char *const endings[] = {".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz"};
    bool has = false;

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        has |= text_ends_with(path, endings[i]);
    return has;
}

int seeds_list(struct input_files *list, const string_array *paths, const char *campaign_folder,
               struct error *error)
{
    array_each(path, paths) {
        struct stat file;
        bool is_archive =
            has_archive_name(*path) && stat(*path, &file) == 0 && S_ISREG(file.st_mode);
        bool is_corpus = is_archive && strstr(path_base(*path), "corpus");

        /* A damaged archive is a fine seed for a program that reads archives. */
        if (is_archive && add_members(list, *path, &file, campaign_folder, error) < 0 && is_corpus)
            return -1;
        if (!is_corpus && input_files_add(list, *path, error) < 0)
            return -1;
    }
    return 0;
}
