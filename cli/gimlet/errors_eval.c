#include "cli/gimlet/errors.h"

#include <stdio.h>
#include <stdlib.h>

#include "classifier/train/examples.h"
#include "classifier/train/fit.h"
#include "cli/gimlet/flags.h"
#include "cli/say.h"
#include "common/base/json.h"
#include "common/base/text.h"

enum judge {
    JUDGE_MODEL,
    JUDGE_RULES,
    JUDGE_HEURISTICS,
};

struct evaluation {
    const char *model_path;
    string_array rule_files, folders;
    unsigned judge;
    bool json, list_mistakes;
    struct model model;
    struct rules rules;
    struct labels labels;
    struct collection collection;
};

static bool says_error(const struct evaluation *evaluation, const char *description)
{
    if (evaluation->judge == JUDGE_MODEL)
        return model_says_error(&evaluation->model, description);
    return (evaluation->judge == JUDGE_RULES ? rules_label : rules_guess)(
               &evaluation->rules, description) == LABEL_ERROR;
}

static void note_mistake(const struct evaluation *evaluation, const struct example *example,
                         json_t *mistakes)
{
    const char *path = collection_path(&evaluation->collection, example->file);
    char *shown = text_printable(path);

    json_array_append_new(mistakes, json_pack("{sosIsi}", "file", json_text(path), "line",
                                              (json_int_t)example->line, "label", example->given));
    if (evaluation->list_mistakes && !evaluation->json)
        printf("%s:%u: note: %s\n", shown, example->line,
               example->given == LABEL_ERROR ? "missed an error branch"
                                             : "took an ordinary branch for an error");
    free(shown);
}

static void print_scores(const struct evaluation *evaluation)
{
    static const char *const titles[] = {"model", "rules", "heuristics"};
    json_t *mistakes = json_array();
    struct score score = {0};

    array_each(example, &evaluation->collection.examples) {
        bool classification = says_error(evaluation, example->description);

        score_add(&score, example->given == LABEL_ERROR, classification);
        if (classification != (example->given == LABEL_ERROR))
            note_mistake(evaluation, example, mistakes);
    }
    if (evaluation->json) {
        json_t *result = errors_score_json(score);

        json_object_set_new(result, "not_found", json_integer(evaluation->collection.lost_labels));
        json_object_set(result, "mistakes", mistakes);
        errors_print_json(result);
    } else {
        errors_print_score(titles[evaluation->judge], score);
    }
    json_decref(mistakes);
}

static int evaluate(struct evaluation *evaluation, const char *label_path, struct error *error)
{
    struct collection *collection = &evaluation->collection;

    if (errors_load_model(&evaluation->model, evaluation->model_path, error) < 0 ||
        labels_load(&evaluation->labels, label_path, error) < 0 ||
        (evaluation->judge != JUDGE_MODEL &&
         errors_load_rules(&evaluation->rules, &evaluation->rule_files, error) < 0))
        return -1;
    collection_add_labels(collection, &evaluation->labels, &evaluation->folders);
    collection_describe(collection, &evaluation->model.lexicon, false, &say_notices);
    if (!collection->examples.count)
        return error_set(error,
                         "none of the branches that %s labels is in these folders\n"
                         "Name each package's tree, PACKAGE or PACKAGE-VERSION, or their parent.",
                         label_path);
    if (collection->lost_labels)
        say("%u of the labels name no branch in these folders, and are left out",
            collection->lost_labels);
    print_scores(evaluation);
    return 0;
}

int errors_eval(char **argv)
{
    struct evaluation evaluation = {0};
    const struct flag flags[] = {
        {"--model", "FILE", "a model, or svm or lstm for a shipped one",
         .text = &evaluation.model_path},
        {"--judge", "model|rules|heuristics", "what to score (default model)",
         .choice = &evaluation.judge},
        {"--rules", "FILE", "rules to try before the shipped ones; may be repeated",
         .texts = &evaluation.rule_files},
        {"--mistakes", NULL, "list the branches that it gets wrong",
         .is_set = &evaluation.list_mistakes},
        {"--json", NULL, "print the score and the mistakes as JSON", .is_set = &evaluation.json},
        {0},
    };
    const struct syntax syntax = {
        "errors eval",
        "[OPTION]... LABEL_FILE [SOURCE_DIR]...",
        "Scores a classifier against labelled branches, whose files are in the folders given, or\n"
        "else in the current one.",
        {flags},
        .least_operands = 1,
        .most_operands = UINT32_MAX,
    };
    string_array operands = flags_parse(&syntax, argv).operands;
    struct error error;

    if (operands.count == 1)
        array_push(&operands, ".");
    evaluation.folders = (string_array){operands.items + 1, operands.count - 1, 0};

    int status = evaluate(&evaluation, operands.items[0], &error);

    collection_free(&evaluation.collection);
    labels_free(&evaluation.labels);
    rules_free(&evaluation.rules);
    model_free(&evaluation.model);
    array_free(&evaluation.rule_files);
    array_free(&operands);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}
