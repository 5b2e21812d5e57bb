/* The wording that the writers share. What it appends is not escaped for any format. */
#ifndef GIMLET_CI_PHRASES_H
#define GIMLET_CI_PHRASES_H

#include "ci/verdict.h"

/* Lines with code that follow one another in a function, and that fared alike. */
struct stretch {
    const struct verdict_line *first, *last;
};

typedef ARRAY(struct stretch) stretch_array;

/* Appends those that were not reached, the blocked ones first and those of one blocker together.
   Tests and examples that are not in the program are left out. */
void stretches_unreached(const struct verdict *verdict, stretch_array *stretches);

/* The names of the programs, with commas between. */
void phrase_programs(const struct verdict *verdict, struct buffer *out);
/* Warns of a program that was fuzzed without ASan. Returns false, and appends nothing, if none was.
 */
bool phrase_blindness(const struct verdict *verdict, struct buffer *out);
/* As "Failed: 1 new finding". */
void phrase_result(const struct verdict *verdict, struct buffer *out);
/* As "12 of 15 changed lines with code ran; 3 blocked". */
void phrase_reach(const struct verdict *verdict, struct buffer *out);
/* As "./fuzz against 1f0c9a3e: 81234 runs in 60 s". */
void phrase_effort(const struct verdict *verdict, struct buffer *out);
/* As "heap-buffer-overflow in parse_string at cJSON.c:88". */
void phrase_finding(const struct judged *finding, struct buffer *out);
/* As "changed behaviour in parse at cJSON.c:88, on a seed that the base accepts". */
void phrase_difference(const struct verdict *verdict, enum difference_kind kind,
                       const struct difference *difference, struct buffer *out);
/* As "no difference in behaviour on 5120 inputs that ran the change". Returns false, and appends
   nothing, if there is a difference or nothing was compared. */
bool phrase_agreement(const struct verdict *verdict, struct buffer *out);
/* The path of the input that shows it. */
void phrase_input(const struct verdict *verdict, const struct judged *finding, struct buffer *out);
/* As "cJSON.c:88-91". */
void phrase_stretch(struct stretch stretch, struct buffer *out);
/* Why it did not run, as "blocked at cJSON.c:80: never went to line 88". */
void phrase_cause(const struct verdict *verdict, struct stretch stretch, struct buffer *out);

#endif
