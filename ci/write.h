/* A verdict in each of its formats. docs/ci.md describes them. */
#ifndef GIMLET_CI_WRITE_H
#define GIMLET_CI_WRITE_H

#include "ci/verdict.h"

enum {
    VERDICT_FORMAT = 1,
};

/* Each appends a whole document. */
void verdict_write_text(const struct verdict *verdict, struct buffer *out);
void verdict_write_json(const struct verdict *verdict, struct buffer *out);
void verdict_write_markdown(const struct verdict *verdict, struct buffer *out);
void verdict_write_sarif(const struct verdict *verdict, struct buffer *out);
void verdict_write_junit(const struct verdict *verdict, struct buffer *out);

/* Writes all but the text into the verdict's folder. */
int verdict_save(const struct verdict *verdict, struct error *error);
/* Removes those files, so that a run which ends with no verdict does not leave an old one. */
void verdict_unsave(const char *folder);

#endif
