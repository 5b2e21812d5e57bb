#include "classifier/classification.h"

#include <math.h>
#include <stdlib.h>

#include "classifier/describe.h"
#include "common/base/file.h"

static void ask_model(const struct model *model, const struct survey *survey,
                      struct classification *classifications)
{
    struct context context;
    struct buffer description = {0};
    index_array terms = {0};

    context_init(&context, survey, &model->lexicon);
    for (uint32_t i = 0; i < survey->branches.count; i++) {
        describe_branch(&context, i, &description);
        terms_encode(model->kind, &model->terms, buffer_bytes(&description), &terms);

        float margin = model_margin(model, &terms);

        classifications[i] = (struct classification){1 / (1 + expf(-margin)), margin > 0, BY_MODEL};
    }
    array_free(&terms);
    buffer_free(&description);
    context_free(&context);
}

static void overrule(struct classification *classification, bool is_error,
                     enum classification_origin origin)
{
    classification->is_error = is_error;
    classification->origin = origin;
}

/* The branch that starts at a lexeme, or else the innermost one around it. May be NONE. */
static uint32_t branch_at(const struct survey *survey, uint32_t lexeme)
{
    const struct branch *branches = survey->branches.items;
    uint32_t low = 0, high = survey->branches.count;

    if (code_kind(&survey->code, lexeme) == LEX_ELSE &&
        code_kind(&survey->code, lexeme + 1) == LEX_IF)
        lexeme++;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (branches[middle].keyword <= lexeme)
            low = middle + 1;
        else
            high = middle;
    }

    uint32_t branch = low ? low - 1 : NONE;

    while (branch != NONE && branches[branch].body.end <= lexeme)
        branch = branches[branch].outer;
    return branch;
}

static void apply_pragmas(const struct classifier *classifier, const struct survey *survey,
                          const char *path, struct classification *classifications)
{
    array_each(pragma, &survey->code.pragmas) {
        bool is_error = code_spells(&survey->code, &pragma->word, "error");
        uint32_t branch = branch_at(survey, pragma->next), line = pragma->word.position.line;

        if (!is_error && !code_spells(&survey->code, &pragma->word, "normal"))
            notice(&classifier->notices, "%s:%u: #pragma gimlet takes error or normal", path, line);
        else if (branch == NONE)
            notice(&classifier->notices,
                   "%s:%u: #pragma gimlet is neither before a branch nor in one", path, line);
        else
            overrule(&classifications[branch], is_error, BY_PRAGMA);
    }
}

static bool entry_covers(const struct override_entry *entry, const struct survey *survey,
                         const struct branch *branch)
{
    if (!entry->is_function)
        return !entry->line || entry->line == branch_position(survey, branch).line;
    return branch->routine != NONE &&
           code_is(&survey->code, survey->routines.items[branch->routine].name, entry->name);
}

static void apply_list(const struct classifier *classifier, const struct survey *survey,
                       const char *path, struct classification *classifications)
{
    char *absolute = path_absolute(path);

    array_each(entry, &classifier->overrides.entries) {
        bool used = false;

        if (!entry->is_function && !override_names_file(entry, absolute) &&
            !override_names_file(entry, path))
            continue;
        for (uint32_t i = 0; i < survey->branches.count; i++)
            if (entry_covers(entry, survey, &survey->branches.items[i])) {
                overrule(&classifications[i], entry->is_error, BY_LIST);
                used = true;
            }
        if (entry->line && !used)
            notice(&classifier->notices,
                   "%s:%u: the list of overrides names a line with no if or else", path,
                   entry->line);
    }
    free(absolute);
}

struct classification *classifications_reach(const struct classifier *classifier,
                                             const struct survey *survey, const char *path)
{
    struct classification *classifications =
        memory_zeroed(survey->branches.count, sizeof *classifications);

    if (classifier->model.parameters && survey->branches.count)
        ask_model(&classifier->model, survey, classifications);
    apply_pragmas(classifier, survey, path, classifications);
    apply_list(classifier, survey, path, classifications);
    return classifications;
}
