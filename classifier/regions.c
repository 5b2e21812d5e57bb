#include "classifier/regions.h"

#include <stdlib.h>

#include "classifier/classification.h"
#include "classifier/source.h"

static struct position end_of(const struct code *code, uint32_t at)
{
    const struct lexeme *lexeme = &code->lexemes.items[at];

    return (struct position){lexeme->position.line, lexeme->position.column + lexeme->size};
}

static int by_start(const void *a, const void *b)
{
    return position_order(((const struct region *)a)->from, ((const struct region *)b)->from);
}

/* The innermost of a region and those around it that reaches past a position. */
static uint32_t reaching(const struct regions *regions, uint32_t index, struct position position)
{
    while (index != NONE && position_order(regions->by_start.items[index].to, position) <= 0)
        index = regions->by_start.items[index].outer;
    return index;
}

static bool is_bare_jump(const struct code *code, struct span body)
{
    uint8_t kind = code_kind(code, body.first + (code_kind(code, body.first) == '{'));

    return kind == LEX_BREAK || kind == LEX_CONTINUE;
}

static void add_branch(struct regions *regions, const struct survey *survey,
                       const struct branch *branch, bool is_error)
{
    /* Right after the condition, so that the region holds a position that has only a line. */
    struct position start = end_of(&survey->code, branch->body.first - 1);

    if (is_error && branch->kind != BRANCH_ELSE && is_bare_jump(&survey->code, branch->body))
        array_push(&regions->by_start,
                   {branch_position(survey, branch), start, NONE, HANDLING_BARE_GUARD});
    array_push(&regions->by_start, {start, end_of(&survey->code, branch->body.end - 1), NONE,
                                    is_error ? HANDLING_ERROR : HANDLING_VOUCHED});
}

static void add_regions(struct regions *regions, const struct survey *survey,
                        const struct classification *classifications)
{
    for (uint32_t i = 0; i < survey->branches.count; i++)
        if (classifications[i].is_error || classifications[i].origin != BY_MODEL)
            add_branch(regions, survey, &survey->branches.items[i], classifications[i].is_error);
    array_sort(&regions->by_start, by_start);
    for (uint32_t i = 1; i < regions->by_start.count; i++)
        regions->by_start.items[i].outer =
            reaching(regions, i - 1, regions->by_start.items[i].from);
}

int regions_read(struct regions *regions, const struct classifier *classifier, const char *path,
                 struct error *error)
{
    struct source_file source;
    int status = source_file_read(&source, path, error);

    if (status == 0) {
        struct classification *classifications =
            classifications_reach(classifier, &source.survey, path);

        add_regions(regions, &source.survey, classifications);
        free(classifications);
    }
    source_file_free(&source);
    return status;
}

enum handling regions_handling(const struct regions *regions, struct position position)
{
    uint32_t low = 0, high = regions->by_start.count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (position_order(regions->by_start.items[middle].from, position) <= 0)
            low = middle + 1;
        else
            high = middle;
    }

    uint32_t index = reaching(regions, low ? low - 1 : NONE, position);

    return index == NONE ? HANDLING_ORDINARY : regions->by_start.items[index].handling;
}
