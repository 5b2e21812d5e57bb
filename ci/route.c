#include "ci/route.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/kinds.h"

enum {
    HELPER_DEPTH = 2 /* frames, as of xstrdup() and xmalloc() */
};

static bool is_added(const struct spot *now, const struct change *change)
{
    const struct changed_file *file = change_find(change, now->file);

    return file && hunks_add_line(&file->hunks, now->line);
}

static bool is_removed(const struct spot *then, const struct change *change)
{
    array_each(file, &change->files)
        if (strcmp(file->old_path, then->file) == 0)
            array_each(hunk, &file->hunks)
                if (then->line - hunk->removed.first < hunk->removed.count)
                    return true;
    return false;
}

/* The base may have got the head's harness: then it has that name, or that line after --carry. */
static bool is_carried(const struct spot *now, const struct spot *then,
                       const struct changed_file *file)
{
    bool is_in_place = now->line == then->line && strcmp(now->function, then->function) == 0;

    return strcmp(then->file, file->path) == 0 &&
           (strcmp(file->path, file->old_path) != 0 || !file->old_text.size ||
            (is_in_place && path_is_test(file->path)));
}

/* Whether the diff leads from one to the other. Without lines, only the function can be told. */
static bool is_mapped(const struct spot *now, const struct spot *then, const struct change *change)
{
    const struct changed_file *file = change_find(change, now->file);

    file = file && is_carried(now, then, file) ? NULL : file;

    struct range lines =
        file ? hunks_old_lines(&file->hunks, now->line) : (struct range){now->line, 1};

    if (strcmp(then->file, file ? file->old_path : now->file) != 0)
        return false;
    return now->line ? then->line - lines.first < lines.count
                     : strcmp(now->function, then->function) == 0;
}

static bool has_function(const struct symptom *symptom, const char *name)
{
    array_each(spot, &symptom->stack)
        if (strcmp(spot->function, name) == 0)
            return true;
    return false;
}

static bool has_removed_frame(const struct symptom *before, const struct change *change)
{
    array_each(spot, &before->stack)
        if (is_removed(spot, change))
            return true;
    return false;
}

/* A loop or a recursion is known by its function, unless the change renamed or split that. */
static bool same_loop(const struct symptom *after, const struct symptom *before)
{
    return strcmp(after->culprit, before->culprit) == 0 || has_function(before, after->culprit) ||
           has_function(after, before->culprit);
}

/* Whether the diff puts the one line, and no other, in the place of the other. */
static bool replaces_just(const struct spot *now, const struct spot *then,
                          const struct change *change)
{
    const struct changed_file *file = change_find(change, now->file);

    return is_mapped(now, then, change) &&
           (!file || hunks_old_lines(&file->hunks, now->line).count == 1);
}

static bool differ_in_shape(const struct symptom *after, const struct symptom *before)
{
    return after->shape && before->shape && after->shape != before->shape;
}

typedef bool spot_test(const struct spot *spot, const struct change *change);

/* The site or a near caller, or NULL. */
static const struct spot *find_near_site(const struct symptom *symptom, spot_test *test,
                                         const struct change *change)
{
    for (uint32_t i = symptom->site;
         i < MIN(symptom->stack.count, symptom->site + HELPER_DEPTH + 1); i++)
        if (test(&symptom->stack.items[i], change))
            return &symptom->stack.items[i];
    return NULL;
}

/* Whether an edit hands the faulty work to an old helper, or takes it from one. A leak's site is
   only its allocator, so there it may also go from one helper to another. */
static bool swaps_helper(const struct symptom *after, const struct symptom *before,
                         const struct change *change)
{
    const struct spot *now = find_near_site(after, is_added, change);
    const struct spot *then = find_near_site(before, is_removed, change);

    if (!now || !then || !is_mapped(now, then, change) || differ_in_shape(after, before))
        return false;
    return after->outcome == OUTCOME_LEAK || now == symptom_site(after) ||
           then == symptom_site(before);
}

bool same_failure(const struct symptom *after, const struct symptom *before,
                  const struct change *change)
{
    const struct spot *now = symptom_site(after), *then = symptom_site(before);
    bool has_same_kind = strcmp(after->kind, before->kind) == 0;

    if (before->is_recovered && !after->is_recovered)
        return false;
    if (!now || !then || symptom_wanders(after))
        return has_same_kind;
    /* What a stray access is called depends on where it lands. */
    if (!has_same_kind && (after->outcome != OUTCOME_CRASH || before->outcome != OUTCOME_CRASH ||
                           after->is_recovered || before->is_recovered))
        return false;
    /* Many leaks start in one allocating function, and one run may have several. */
    if (after->outcome == OUTCOME_LEAK && after->stack.count > 1 &&
        !has_removed_frame(before, change) && same_loop(after, before) &&
        is_mapped(now, then, change) && !is_added(now, change))
        return same_route(after, before, change);
    /* One change may mend a line and break another, which the diff alone cannot tell from a move.
     */
    if (is_added(now, change) && after->code != before->code && !replaces_just(now, then, change) &&
        differ_in_shape(after, before))
        return false;
    if (is_mapped(now, then, change) &&
        (has_same_kind || !is_added(now, change) || after->code == before->code))
        return true;
    if (has_same_kind && swaps_helper(after, before, change))
        return true;
    /* A diff shows moved code as removed and added, or pairs a line with another that is alike. */
    return (has_same_kind && is_added(now, change) && is_removed(then, change)) ||
           (after->code && after->code == before->code && change_find(change, now->file));
}

static bool leads_to_any(const struct spot *now, const struct symptom *before,
                         const struct change *change)
{
    array_each(then, &before->stack)
        if (is_mapped(now, then, change))
            return true;
    return false;
}

static bool comes_from_any(const struct spot *then, const struct symptom *after,
                           const struct change *change)
{
    array_each(now, &after->stack)
        if (is_mapped(now, then, change))
            return true;
    return false;
}

/* As sets, so that the depth of a recursion makes no difference. */
static bool same_callers(const struct symptom *after, const struct symptom *before,
                         const struct change *change, uint32_t depth)
{
    array_each(now, &after->stack)
        if (now - after->stack.items < depth && !is_added(now, change) &&
            !leads_to_any(now, before, change))
            return false;
    array_each(then, &before->stack)
        if (then - before->stack.items < depth && !is_removed(then, change) &&
            !comes_from_any(then, after, change))
            return false;
    return true;
}

bool same_inner_callers(const struct symptom *after, const struct symptom *before,
                        const struct change *change)
{
    return same_callers(after, before, change, CALLERS_LISTED / 2);
}

bool same_route(const struct symptom *after, const struct symptom *before,
                const struct change *change)
{
    const struct spot *now = symptom_site(after), *then = symptom_site(before);

    if (!now || !then || strcmp(after->kind, before->kind) != 0 ||
        (before->is_recovered && !after->is_recovered))
        return false;
    if (symptom_wanders(after))
        return same_loop(after, before) || (is_mapped(now, then, change) && !is_added(now, change));
    if (is_added(now, change) ? after->code != before->code || !is_removed(then, change)
                              : !is_mapped(now, then, change))
        return false;
    return same_callers(after, before, change, UINT32_MAX);
}

bool route_has_new_line(const struct symptom *after, const struct change *change)
{
    array_each(spot, &after->stack)
        if (is_added(spot, change))
            return true;
    return false;
}

static bool removes_code(const struct changed_file *file, uint64_t code)
{
    line_array lines = {0};
    bool found = false;

    lines_split(buffer_bytes(&file->old_text), &lines);
    array_each(hunk, &file->hunks)
        range_each(line, hunk->removed)
            found = found || (line - 1 < lines.count && line_hash(lines.items[line - 1]) == code);
    array_free(&lines);
    return found;
}

bool route_may_be_old(const struct symptom *after, const struct change *change)
{
    const struct spot *site = symptom_site(after);

    if (!site || symptom_wanders(after) || !is_added(site, change))
        return site != NULL;
    array_each(file, &change->files)
        if (removes_code(file, after->code))
            return true;
    return false;
}

bool route_has_grown(const struct symptom *after, const struct change *change)
{
    array_each(spot, &after->stack) {
        const struct changed_file *file = change_find(change, spot->file);

        if (file)
            array_each(hunk, &file->hunks)
                if (hunk->added.count > hunk->removed.count)
                    return true;
    }
    return false;
}
