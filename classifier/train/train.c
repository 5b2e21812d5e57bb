#include "classifier/train/train.h"

#include <stdlib.h>
#include <string.h>

#include "classifier/train/examples.h"
#include "classifier/train/fit.h"
#include "classifier/train/vocabulary.h"
#include "common/base/file.h"

enum part {
    PART_TRAINING,
    PART_VALIDATION,
    PART_TEST,
    PARTS,
};

struct course {
    const struct training *training;
    struct collection collection;
    exercise_array all, parts[PARTS];
    index_array files; /* by exercise */
};

static index_array shuffled(uint32_t count, uint64_t seed)
{
    index_array order = {0};

    for (uint32_t i = 0; i < count; i++)
        array_push(&order, i);
    shuffle(order.items, order.count, &(struct rng){seed});
    return order;
}

static enum label label_by_rules(const struct training *training, const char *description)
{
    return (training->use_heuristics ? rules_guess : rules_label)(training->rules, description);
}

/* The projects share the rules' allowance equally, so that a large one does not set the style. */
static void choose_exercises(struct course *course)
{
    const struct training *training = course->training;
    const struct collection *collection = &course->collection;
    uint32_t share = (training->rule_limit + training->folders.count - 1) / training->folders.count;
    uint32_t *taken = memory_zeroed(training->folders.count, sizeof *taken);
    index_array order = shuffled(collection->examples.count, training->seed);

    array_each(index, &order) {
        const struct example *example = &collection->examples.items[*index];
        uint32_t project = collection->projects.items[example->file];
        bool is_trusted = example->given != LABEL_UNKNOWN;
        enum label label = is_trusted || taken[project] == share
                               ? example->given
                               : label_by_rules(training, example->description);

        if (label == LABEL_UNKNOWN)
            continue;
        taken[project] += !is_trusted;
        array_push(&course->all, {example->description, project, label == LABEL_ERROR, is_trusted});
        array_push(&course->files, example->file);
    }
    array_free(&order);
    free(taken);
}

/* A project goes by its package's name, or by its folder. */
static bool names_project(const char *name, const char *folder)
{
    char *one = path_absolute(name), *other = path_absolute(folder);
    bool is_it = strcmp(one, other) == 0 || folder_is_package(folder, name);

    free(other);
    free(one);
    return is_it;
}

static int hold_out_named(const struct training *training, bool *is_held, struct error *error)
{
    array_each(name, &training->held_out) {
        uint32_t i = 0;

        while (i < training->folders.count && !names_project(*name, training->folders.items[i]))
            i++;
        if (i == training->folders.count)
            return error_set(error, "no source folder is named %s or %s-VERSION, to be held out",
                             *name, *name);
        is_held[i] = true;
    }
    return 0;
}

/* Labels from a file are too few to spare, so the groups that have none go first. */
static void hold_out_quarter(const struct course *course, bool by_file, uint32_t count,
                             bool *is_held)
{
    bool *has_labels = memory_zeroed(count, sizeof *has_labels);
    index_array order = shuffled(count, course->training->seed);
    uint32_t wanted = (count + 2) / 4;

    for (uint32_t i = 0; i < course->all.count; i++)
        has_labels[by_file ? course->files.items[i] : course->all.items[i].project] |=
            course->all.items[i].is_trusted;
    for (int labelled = 0; labelled <= 1; labelled++) {
        array_each(group, &order) {
            if (wanted && has_labels[*group] == labelled) {
                is_held[*group] = true;
                wanted--;
            }
        }
    }
    array_free(&order);
    free(has_labels);
}

static int split_by_project(struct course *course, struct training_report *report,
                            struct error *error)
{
    const struct training *training = course->training;
    bool by_file = training->folders.count == 1 && !training->held_out.count;
    uint32_t count = by_file ? course->collection.projects.count : training->folders.count;
    bool *is_held = memory_zeroed(count, sizeof *is_held);
    int status = hold_out_named(training, is_held, error);

    if (!training->held_out.count)
        hold_out_quarter(course, by_file, count, is_held);
    for (uint32_t i = 0; i < course->all.count; i++) {
        uint32_t group = by_file ? course->files.items[i] : course->all.items[i].project;

        array_push(&course->parts[is_held[group] ? PART_TEST : PART_TRAINING],
                   course->all.items[i]);
    }
    for (uint32_t i = 0; i < count && !by_file; i++)
        if (is_held[i])
            array_push(&report->held_out, string_copy(training->folders.items[i]));
    if (by_file)
        array_push(&report->held_out, string_copy("a quarter of the files"));
    free(is_held);
    return status;
}

/* The exercises are already in random order. */
static void split_by_branch(struct course *course, struct training_report *report)
{
    static const enum part fifths[] = {PART_TRAINING, PART_TRAINING, PART_TRAINING, PART_VALIDATION,
                                       PART_TEST};

    for (uint32_t i = 0; i < course->all.count; i++)
        array_push(&course->parts[fifths[i % COUNT_OF(fifths)]], course->all.items[i]);
    array_push(&report->held_out, string_copy("a fifth of the branches"));
}

static struct lesson settings_of(const struct training *training)
{
    return (struct lesson){.seed = training->seed,
                           .threads = training->threads,
                           .epochs = training->epochs,
                           .adapts = training->start != NULL,
                           .progress = &training->progress};
}

static int fit_and_score(const struct course *course, struct model *model,
                         struct training_report *report, struct error *error)
{
    struct lesson settings = settings_of(course->training);

    if (settings.adapts)
        array_each(exercise, &course->parts[PART_TEST])
            score_add(&report->of_start, exercise->is_error,
                      model_says_error(model, exercise->description));
    /* What is left after holding out may be too little to learn from. */
    if (!course->parts[PART_TEST].count ||
        model_fit(model, &course->parts[PART_TRAINING], settings, error) < 0)
        return model_fit(model, &course->all, settings, error);
    array_each(exercise, &course->parts[PART_VALIDATION])
        score_add(&report->validation, exercise->is_error,
                  model_says_error(model, exercise->description));
    array_each(exercise, &course->parts[PART_TEST])
        score_add(exercise->is_trusted ? &report->by_labels : &report->by_rules, exercise->is_error,
                  model_says_error(model, exercise->description));
    return 0;
}

static int gather(struct course *course, struct lexicon *lexicon, struct error *error)
{
    const struct training *training = course->training;
    struct collection *collection = &course->collection;

    if (collection_add_folders(collection, &training->folders, &training->progress, error) < 0)
        return -1;
    collection_add_labels(collection, training->labels, &training->folders);
    notice(&training->progress, "reading %u files", collection->projects.count);
    if (vocabulary_build(lexicon, training->rules, &collection->paths, training->wordnet, error) <
        0)
        return -1;
    collection_describe(collection, lexicon, true, &training->progress);
    notice(&training->progress, "found %u distinct branches, with %u words in the vocabulary",
           collection->examples.count, lexicon->classes.count);
    if (collection->lost_labels)
        notice(&training->progress, "%u of the labels name no branch in these folders",
               collection->lost_labels);
    choose_exercises(course);
    return 0;
}

static int load_start(const struct training *training, struct model *model, struct error *error)
{
    if (model_load(model, training->start, error) < 0)
        return -1;
    if (training->insists_on_kind && model->kind != training->kind)
        return error_set(error,
                         "%s is not of the kind that --kind names\n"
                         "A model keeps its kind, so leave out --kind or start from another.",
                         training->start);
    return 0;
}

int train(const struct training *training, struct model *model, struct training_report *report,
          struct error *error)
{
    struct course course = {.training = training};

    *model = (struct model){.kind = training->kind};
    *report = (struct training_report){0};

    int status = training->start ? load_start(training, model, error) : 0;

    if (status == 0)
        status = gather(&course, &model->lexicon, error);
    if (status == 0 && training->split == SPLIT_BRANCHES)
        split_by_branch(&course, report);
    else if (status == 0 && training->split == SPLIT_PROJECTS)
        status = split_by_project(&course, report, error);
    if (status == 0)
        status = fit_and_score(&course, model, report, error);
    for (size_t part = 0; part < PARTS; part++)
        array_free(&course.parts[part]);
    array_free(&course.all);
    array_free(&course.files);
    collection_free(&course.collection);
    return status;
}
