#include "cli/gimlet/errors.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "classifier/train/train.h"
#include "classifier/train/wordnet.h"
#include "cli/gimlet/flags.h"
#include "cli/home.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/text.h"

struct request {
    struct training training;
    const char *output, *start;
    string_array rule_files, label_files;
    unsigned kind, split;
    uint64_t rule_limit, epochs, threads;
};

static void print_report(const struct training *training, const struct training_report *report)
{
    const char *rules = training->use_heuristics ? "against the heuristics" : "against the rules";

    if (training->split == SPLIT_NONE)
        return;
    if (!report->by_labels.count && !report->by_rules.count) {
        say("there is too little source to hold some out, so the model has no score");
        return;
    }
    array_each(name, &report->held_out) {
        char *shown = text_printable(*name);

        printf("held out: %s\n", shown);
        free(shown);
    }
    errors_print_score("validation", report->validation);
    errors_print_score(rules, report->by_rules);
    errors_print_score("against the label files", report->by_labels);
    errors_print_score("the model that it started from", report->of_start);
    if (!report->by_labels.count)
        say("that is agreement with the rules, which label only the clear cases\n"
            "For the model's accuracy, run gimlet errors eval with labels of your own.");
}

static int train_and_save(const struct request *request, struct error *error)
{
    struct training_report report;
    struct buffer file = {0};
    struct model model;
    int status = train(&request->training, &model, &report, error);

    if (status == 0) {
        model_write(&model, &file);
        print_report(&request->training, &report);
        status = file_replace(request->output, NULL, buffer_bytes(&file), error);
    }
    if (status == 0)
        say("wrote %s, %zu bytes", request->output, file.size);
    string_array_free(&report.held_out);
    buffer_free(&file);
    model_free(&model);
    return status;
}

/* Before the training, and not after it. */
static int check_output(const char *path, struct error *error)
{
    char *folder = path_parent(path);
    int status = 0;

    if (folder_exists(path))
        status = error_set(error, "%s is a folder\nName a file for the model with -o.", path);
    else if (!file_exists(path) && access(folder, W_OK) < 0)
        status = error_errno(error, "cannot write %s", path);
    free(folder);
    return status;
}

static const char *choose_wordnet(const char *wanted)
{
    if (wanted)
        return strcmp(wanted, "none") == 0 ? NULL : wanted;
    if (folder_exists(DEFAULT_WORDNET))
        return DEFAULT_WORDNET;
    say("WordNet is missing, so the vocabulary gets no synonyms\n"
        "Install wordnet-base, or name its folder with --wordnet.");
    return NULL;
}

static int carry_out(struct request *request)
{
    struct training *training = &request->training;
    struct labels labels = {0};
    struct rules rules = {0};
    struct error error;
    int status = check_output(request->output, &error);
    char *home = home_path(""), *start = request->start ? model_path(request->start, home) : NULL;

    training->start = start;
    training->insists_on_kind = request->kind != NONE;
    training->kind = training->insists_on_kind ? request->kind : MODEL_SVM;
    training->split = request->split;
    training->rule_limit = (uint32_t)request->rule_limit;
    training->epochs = (uint32_t)request->epochs;
    training->threads = (uint32_t)request->threads;
    training->wordnet = choose_wordnet(training->wordnet);
    training->rules = &rules;
    training->labels = &labels;
    if (status == 0)
        status = errors_load_rules(&rules, &request->rule_files, &error);
    array_each(path, &request->label_files)
        status = status < 0 ? status : labels_load(&labels, *path, &error);
    if (status == 0)
        status = train_and_save(request, &error);
    training->rules = NULL;
    training->labels = NULL;
    training->start = NULL;
    free(start);
    free(home);
    labels_free(&labels);
    rules_free(&rules);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}

static uint64_t usable_cores(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

int errors_train(char **argv)
{
    struct request request = {.training = {.seed = 1, .progress = say_notices},
                              .kind = NONE,
                              .rule_limit = 6000,
                              .epochs = 6,
                              .threads = usable_cores()};
    struct training *training = &request.training;
    const struct flag flags[] = {
        {"--kind", "svm|lstm", "the kind of model (default svm)", .choice = &request.kind},
        {"-o", "FILE", "where to write the model", .text = &request.output},
        {"--from", "MODEL", "adapt a file, or the shipped svm or lstm, and keep its kind",
         .text = &request.start},
        {"--labels", "FILE", "labels that outrank the rules; may be repeated",
         .texts = &request.label_files},
        {"--rules", "FILE", "words and rules to try before the shipped ones; may be repeated",
         .texts = &request.rule_files},
        {"--heuristics", NULL, "label by the published heuristics, not by the rules",
         .is_set = &training->use_heuristics},
        {"--rule-labels", "N", "how many branches the rules label (default 6000)",
         .number = &request.rule_limit, .most = 1000000},
        {"--split", "projects|branches|none", "what to hold out for the score (default projects)",
         .choice = &request.split},
        {"--hold-out", "NAME", "a project to score on; may be repeated (default: a quarter)",
         .texts = &training->held_out},
        {"--wordnet", "DIR", "WordNet's database, or none (default " DEFAULT_WORDNET ")",
         .text = &training->wordnet},
        {"--epochs", "N", "passes of an LSTM's training (default 6)", .number = &request.epochs,
         .least = 1, .most = 1000},
        {"--seed", "N", "seed for the random choices (default 1)", .number = &training->seed},
        {"-j", "N", "threads for an LSTM; the model is the same for any number",
         .number = &request.threads, .least = 1, .most = 1024},
        {0},
    };
    const struct syntax syntax = {
        "errors train",
        "--kind svm|lstm -o FILE [OPTION]... SOURCE_DIR...",
        "Trains a classifier of error branches. Each folder is a project. It holds some out, and\n"
        "scores the model that it writes on those. For a small code base, start --from svm.",
        {flags},
        .least_operands = 1,
        .most_operands = UINT32_MAX,
    };

    training->folders = flags_parse(&syntax, argv).operands;
    if (!request.output)
        flags_refuse(&syntax, "-o is missing: name a file for the model");
    if (training->held_out.count && request.split != SPLIT_PROJECTS)
        flags_refuse(&syntax, "--hold-out names projects, so it goes only with --split projects");

    int status = carry_out(&request);

    array_free(&training->folders);
    array_free(&training->held_out);
    array_free(&request.rule_files);
    array_free(&request.label_files);
    return status;
}
