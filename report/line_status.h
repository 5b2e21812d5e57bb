/* What a set of inputs made of each changed line. */
#ifndef GIMLET_REPORT_LINE_STATUS_H
#define GIMLET_REPORT_LINE_STATUS_H

#include "patchmap/marks/changed_code.h"
#include "report/frontier.h"

enum line_state {
    LINE_REACHED,
    LINE_BLOCKED,
    LINE_NOT_CALLED,
    LINE_NOT_COMPILED,
    LINE_NO_CODE,
    LINE_STATES,
};

struct line_status {
    enum line_state state;
    uint32_t function; /* in the map, or NONE if the line has no blocks */
    uint32_t witness;  /* if it was reached: one of the coverage's inputs, or WITNESS_STARTUP */
    uint32_t blocker;  /* if it is blocked: one of the frontier's */
    uint32_t crash;    /* if a failure is what blocks it: that input of the coverage; or NONE */
};

/* Adds the blocker, if there is one, to the frontier. */
struct line_status line_status_of(const struct changed_code *code, const struct changed_line *line,
                                  struct frontier *frontier);
/* As in ci.json: "reached", "blocked", "not-called", "not-compiled" or "no-code". */
const char *line_state_name(enum line_state state);

#endif
