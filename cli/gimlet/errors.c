#include "cli/gimlet/errors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/gimlet/commands.h"
#include "cli/home.h"
#include "cli/say.h"
#include "common/base/json.h"

static const char usage[] = "Usage: gimlet errors scan|sites|train|eval [OPTION]... ARGUMENT...\n\n"
                            "  scan    list the branches of C and C++ source that handle errors\n"
                            "  sites   list where a built program enters error handling\n"
                            "  train   train a classifier on source trees\n"
                            "  eval    score a classifier against a label file\n\n"
                            "See gimlet errors COMMAND --help.\n";

int command_errors(char **argv)
{
    const char *name = *argv ? *argv : "";

    if (strcmp(name, "scan") == 0)
        return errors_scan(argv + 1);
    if (strcmp(name, "sites") == 0)
        return errors_sites(argv + 1);
    if (strcmp(name, "train") == 0)
        return errors_train(argv + 1);
    if (strcmp(name, "eval") == 0)
        return errors_eval(argv + 1);
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        fputs(usage, stdout);
        return EXIT_CLEAN;
    }
    if (*name)
        say("unknown command 'errors %s'", name);
    fputs(usage, stderr);
    return EXIT_TROUBLE;
}

int errors_load_model(struct model *model, const char *path, struct error *error)
{
    char *home = home_path(""), *found = model_path(path, home);
    int status = model_load(model, found, error);

    free(found);
    free(home);
    return status;
}

int errors_load_rules(struct rules *rules, const string_array *paths, struct error *error)
{
    char *shipped = home_path(DEFAULT_RULES);
    int status = 0;

    array_each(path, paths)
        status = status < 0 ? status : rules_load(rules, *path, error);
    if (status == 0)
        status = rules_load(rules, shipped, error);
    free(shipped);
    return status;
}

void errors_print_score(const char *title, struct score score)
{
    if (score.count)
        printf("%s: precision %.3f, recall %.3f, F1 %.3f (%u branches, %u of them errors)\n", title,
               score_precision(score), score_recall(score), score_f1(score), score.count,
               score.found + score.missed);
}

json_t *errors_score_json(struct score score)
{
    return json_pack("{sIsIsIsIsfsfsf}", "branches", (json_int_t)score.count, "true_positives",
                     (json_int_t)score.found, "false_positives", (json_int_t)score.false_alarms,
                     "false_negatives", (json_int_t)score.missed, "precision",
                     score_precision(score), "recall", score_recall(score), "f1", score_f1(score));
}

void errors_print_json(json_t *value)
{
    struct buffer text = {0};

    json_append(&text, value);
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}
