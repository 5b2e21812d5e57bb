#include "patchmap/marks/revised.h"

#include <inttypes.h>
#include <stdlib.h>

/* Lines are compared first, since a diff of single tokens lines up unrelated code. */
struct digest {
    struct buffer text; /* a hash for each line that has tokens */
    index_array starts; /* the first token of each, and then the number of tokens */
};

static void digest_make(struct digest *digest, const token_array *tokens)
{
    for (uint32_t first = 0, end = 0; first < tokens->count; first = end) {
        while (end < tokens->count && tokens->items[end].line == tokens->items[first].line)
            end++;
        buffer_printf(&digest->text, "%" PRIx64 "\n",
                      tokens_hash(tokens, (struct range){first, end - first}));
        array_push(&digest->starts, first);
    }
    array_push(&digest->starts, tokens->count);
}

static void digest_free(struct digest *digest)
{
    buffer_free(&digest->text);
    array_free(&digest->starts);
}

static struct range tokens_of(const struct digest *digest, struct range lines)
{
    const uint32_t *starts = digest->starts.items + lines.first - 1;

    return (struct range){starts[0], starts[lines.count] - starts[0]};
}

static uint32_t end_of(struct range range)
{
    return range.first + range.count;
}

/* How many hunks from `first` on only break the same tokens into other lines. */
static uint32_t count_relaid(const token_array *old, const token_array *new,
                             const hunk_array *hunks, uint32_t first)
{
    uint32_t from = hunks->items[first].removed.first, to = hunks->items[first].added.first;

    for (uint32_t last = first; last < hunks->count; last++) {
        const struct hunk *hunk = &hunks->items[last];

        for (; from < end_of(hunk->removed) && to < end_of(hunk->added); from++, to++)
            if (old->items[from].hash != new->items[to].hash)
                return 0;
        if (from == end_of(hunk->removed) && to == end_of(hunk->added))
            return last + 1 - first;
    }
    return 0;
}

static struct hunk trim(const token_array *old, const token_array *new, struct hunk hunk)
{
    while (hunk.removed.count && hunk.added.count &&
           old->items[hunk.removed.first].hash == new->items[hunk.added.first].hash) {
        hunk.removed = (struct range){hunk.removed.first + 1, hunk.removed.count - 1};
        hunk.added = (struct range){hunk.added.first + 1, hunk.added.count - 1};
    }
    while (hunk.removed.count && hunk.added.count &&
           old->items[end_of(hunk.removed) - 1].hash == new->items[end_of(hunk.added) - 1].hash) {
        hunk.removed.count--;
        hunk.added.count--;
    }
    return hunk;
}

void revised_tokens(const token_array *old, const token_array *new, hunk_array *revised)
{
    struct digest before = {0}, after = {0};
    hunk_array hunks = {0};

    digest_make(&before, old);
    digest_make(&after, new);
    hunks_between(buffer_bytes(&before.text), buffer_bytes(&after.text), &hunks);
    array_each(hunk, &hunks)
        *hunk = (struct hunk){tokens_of(&before, hunk->removed), tokens_of(&after, hunk->added)};
    for (uint32_t i = 0; i < hunks.count;) {
        uint32_t relaid = count_relaid(old, new, &hunks, i);

        if (!relaid)
            array_push(revised, trim(old, new, hunks.items[i]));
        i += MAX(relaid, 1);
    }
    array_free(&hunks);
    digest_free(&before);
    digest_free(&after);
}
