/* One folder of a report: a campaign or a bare corpus, with the program that replays it. */
#ifndef GIMLET_REPORT_PART_H
#define GIMLET_REPORT_PART_H

#include "common/base/json.h"
#include "report/coverage.h"
#include "report/timeline.h"

/* Stands for a limit that is to be the campaign's, or else the default. */
#define AS_RECORDED UINT64_MAX

struct part_finding {
    char *id, *folder;
    json_t *description; /* its finding.json, or NULL */
};

struct part {
    const char *folder;
    bool is_campaign;
    bool was_rebuilt;
    json_t *record, *stats, *verdict; /* campaign.json, stats.json and ci.json, or NULL */
    struct timeline timeline;
    ARRAY(struct part_finding) findings;
    string_array argv; /* ends in NULL */
    string_array modules;
    struct target *target;
    struct coverage coverage;
    /* Where it lies in the whole report. */
    uint32_t *blocks;
    struct range inputs;
};

/*
 * Reads the folder and measures its coverage. `options` may have no argv, for the campaign's own.
 * Its strings and `folder` must outlive the part, which must be freed even if this fails.
 */
int part_load(struct part *part, const char *folder, struct target_options options,
              struct error *error);
void part_free(struct part *part);

/* Whether one of its inputs failed in the replay. */
bool part_finding_fails(const struct part *part, const struct part_finding *finding);
/* The list of ci.json that has it, such as "new", or NULL. */
const char *part_finding_standing(const struct part *part, const struct part_finding *finding);

/* A text field of campaign.json, or NULL. */
const char *part_recorded(const struct part *part, const char *key);

#endif
