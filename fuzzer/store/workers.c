#include "fuzzer/store/workers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"

#define BEFORE "before.json"

char *workers_create(const struct store *store, struct error *error)
{
    char *name = string_format("%016" PRIx64, hash_combine(clock_now(), (uint64_t)getpid()));
    char *folder = string_format("%s/teams/%s", store->root, name);
    char *path = path_join(folder, BEFORE);
    struct stats stats;
    bool failed = stats_load(&stats, store, error) < 0 || folder_create(folder, error) < 0 ||
                  json_save(path, store->staging, stats_to_json(&stats), error) < 0;

    free(path);
    free(folder);
    if (!failed)
        return name;
    free(name);
    return NULL;
}

int workers_open(struct workers *team, const struct store *store, const char *name,
                 struct error *error)
{
    *team = (struct workers){.folder = string_format("%s/teams/%s", store->root, name)};

    char *path = path_join(team->folder, BEFORE);
    json_t *before =
        json_load_versioned(path, "a file of a Gimlet campaign", CAMPAIGN_FORMAT, error);

    free(path);
    if (!before)
        return error_set(error, "%s\nEvery worker must see the campaign's folder at the same path.",
                         error->message);
    stats_from_json(&team->before, before);
    team->totals = team->before;
    json_decref(before);
    return 0;
}

static int take_once(void *context, enum record_kind kind, const char *text, struct error *error)
{
    struct workers *team = context;
    struct finding_note note;

    if (kind == RECORD_FINDING &&
        !(workers_read_finding(text, &note) && table_add(&team->findings, hash_text(note.id))))
        return 0;
    if (kind == RECORD_NOTICE && !table_add(&team->notices, hash_text(text)))
        return 0;
    return team->listener.take(team->listener.context, kind, text, error);
}

/* Workers share their inputs, so the one that covers most stands for what they all cover. */
static void add_up(struct workers *team)
{
    const struct stats *before = &team->before;
    struct stats totals = {.patch.distance = NONE};

    array_each(worker, &team->reader.workers)
        if (worker->figures.edges_covered >= totals.edges_covered)
            totals = worker->figures;
    totals.execs = totals.earlier_execs = before->execs;
    totals.seconds = totals.earlier_seconds = before->seconds;
    totals.last_edge_seconds += before->seconds;
    totals.patch_hits = before->patch_hits;
    totals.failures = totals.incomplete_runs = 0;
    totals.findings = team->findings.count;
    totals.first_finding_seconds = before->first_finding_seconds;
    array_each(worker, &team->reader.workers) {
        const struct stats *own = &worker->figures;
        double found = before->seconds + own->first_finding_seconds;

        totals.execs += own->execs;
        totals.patch_hits += own->patch_hits;
        totals.failures += own->failures;
        totals.incomplete_runs += own->incomplete_runs;
        totals.seconds = MAX(totals.seconds, before->seconds + own->seconds);
        totals.patch.reached = MAX(totals.patch.reached, own->patch.reached);
        if (own->first_finding_seconds >= 0 &&
            (totals.first_finding_seconds < 0 || found < totals.first_finding_seconds))
            totals.first_finding_seconds = found;
    }
    team->totals = totals;
}

int workers_sync(struct workers *team, struct record_listener listener, struct error *error)
{
    team->listener = listener;

    int status = journals_read(&team->reader, team->folder,
                               (struct record_listener){take_once, team}, error);

    add_up(team);
    return status;
}

int workers_save_totals(const struct workers *team, const struct store *store, struct error *error)
{
    struct stats saved;

    if (stats_load(&saved, store, error) < 0)
        return -1;
    return saved.execs > team->totals.execs || !team->totals.edges_total
               ? 0
               : stats_save(&team->totals, store, error);
}

void workers_close(struct workers *team)
{
    free(team->folder);
    journal_reader_free(&team->reader);
    table_free(&team->findings);
    table_free(&team->notices);
    *team = (struct workers){0};
}

char *workers_describe_finding(const struct finding *finding, bool is_new)
{
    const struct fault *fault = finding->fault;
    json_t *value =
        json_pack("[i, I, I, b, b, o, o]", (int)fault->outcome, (json_int_t)fault->bug,
                  (json_int_t)fault->former_bug, is_new, finding->reproduced,
                  json_text(fault->kind), json_text(fault->culprit ? fault->culprit : ""));
    char *text = json_dumps(value, JSON_COMPACT);

    json_decref(value);
    return text;
}

bool workers_read_finding(const char *text, struct finding_note *note)
{
    json_t *value = json_loads(text, 0, NULL);
    const char *kind, *culprit;
    int outcome, is_new, reproduced;
    json_int_t bug, former_bug;
    bool valid = json_unpack(value, "[i, I, I, b, b, s, s]", &outcome, &bug, &former_bug, &is_new,
                             &reproduced, &kind, &culprit) == 0 &&
                 outcome >= OUTCOME_CRASH && outcome < OUTCOME_KINDS;

    if (valid) {
        *note = (struct finding_note){
            .fault = {(enum outcome)outcome, .site = NONE, .bug = (uint64_t)bug,
                      .former_bug = (uint64_t)former_bug, .variant = (uint64_t)bug},
            .is_new = is_new,
            .reproduced = reproduced,
        };
        snprintf(note->fault.kind, sizeof note->fault.kind, "%s", kind);
        snprintf(note->culprit, sizeof note->culprit, "%s", culprit);
        note->fault.culprit = *culprit ? note->culprit : NULL;

        char *id = finding_id(&note->fault);

        snprintf(note->id, sizeof note->id, "%s", id);
        free(id);
    }
    json_decref(value);
    return valid;
}
