#include "patchmap/diff/hunks.h"

#include <git2.h>
#include <string.h>

#include "common/base/text.h"

static struct range side(int start, int count)
{
    return (struct range){(uint32_t)start + (count == 0), (uint32_t)count};
}

static int add_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *context)
{
    hunk_array *hunks = context;

    (void)delta;
    array_push(hunks,
               {side(hunk->old_start, hunk->old_lines), side(hunk->new_start, hunk->new_lines)});
    return 0;
}

static uint32_t count_lines(struct bytes text)
{
    uint32_t count = 0;

    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

void hunks_between(struct bytes old, struct bytes new, hunk_array *hunks)
{
    const git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                      .flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC};

    /* It is never shut down, since each start reads all the system's certificates. */
    git_libgit2_init();
    /* It fails only for want of memory, and then it is safe to say that everything differs. */
    if (git_diff_buffers(old.data, old.size, NULL, new.data, new.size, NULL, &options, NULL, NULL,
                         add_hunk, NULL, hunks) < 0) {
        hunks->count = 0;
        array_push(hunks, {{1, count_lines(old)}, {1, count_lines(new)}});
    }
}

/* The last hunk that starts at or before a new line, or NULL. */
static const struct hunk *hunk_before(const hunk_array *hunks, uint32_t line)
{
    uint32_t low = 0, high = hunks->count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (hunks->items[middle].added.first <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &hunks->items[low - 1] : NULL;
}

bool hunks_add_line(const hunk_array *hunks, uint32_t new_line)
{
    const struct hunk *hunk = hunk_before(hunks, new_line);

    return hunk && new_line - hunk->added.first < hunk->added.count;
}

struct range hunks_old_lines(const hunk_array *hunks, uint32_t new_line)
{
    const struct hunk *hunk = hunk_before(hunks, new_line);

    if (!hunk)
        return (struct range){new_line, 1};

    uint32_t offset = new_line - hunk->added.first;

    if (offset < hunk->added.count)
        return hunk->removed;
    return (struct range){hunk->removed.first + hunk->removed.count + offset - hunk->added.count,
                          1};
}

void lines_normalise(struct buffer *text)
{
    size_t kept = 0;

    text_decode(text);
    if (!text->size)
        return;

    bool has_lf = memchr(text->data, '\n', text->size) != NULL;

    for (size_t i = 0; i < text->size; i++) {
        uint8_t byte = !has_lf && text->data[i] == '\r' ? '\n' : text->data[i];

        while (byte == '\n' && kept && text->data[kept - 1] == '\r')
            kept--;
        text->data[kept++] = byte;
    }
    text->size = kept;
    buffer_append_text(text, text->data[kept - 1] == '\n' ? "" : "\n");
}

void lines_split(struct bytes text, line_array *lines)
{
    const uint8_t *end;

    while (text.size && (end = memchr(text.data, '\n', text.size))) {
        size_t size = (size_t)(end - text.data);

        array_push(lines, {text.data, size});
        text = (struct bytes){end + 1, text.size - size - 1};
    }
}

bool lines_equal(struct bytes a, struct bytes b)
{
    a = text_trim(a);
    b = text_trim(b);
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}
