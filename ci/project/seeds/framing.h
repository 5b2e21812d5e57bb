/*
 * Which functions a harness hands its input to, and how it frames that input: with option bytes
 * before or after, or a length. Both are learnt by running it on marked inputs.
 */
#ifndef GIMLET_CI_PROJECT_SEEDS_FRAMING_H
#define GIMLET_CI_PROJECT_SEEDS_FRAMING_H

#include "ci/project/seeds/spy.h"

/* The input that hands a buffer on is: prefix, the buffer, the rest, suffix. */
struct input_frame {
    struct buffer prefix, suffix;
    bool has_rest;      /* the harness splits its input, as into a pattern and a subject */
    uint32_t length_at; /* the byte of prefix and suffix that is the buffer's length, or NONE */
};

/* A function that some of the input arrives at. */
struct sink {
    struct spy_watch watch;
    uint32_t offset, size; /* of what arrived, in the marked input */
};

/* A zeroed one hands nothing on. */
struct framing {
    ARRAY(struct sink) sinks; /* in the order of arrival */
    ARRAY(struct input_frame)
    frames;               /* all for the first sink; they differ in their option bytes */
    string_array callees; /* the first functions that the harness calls at all */
};

/* `job` gives all but the command. `argv` ends in NULL, and replays a file that follows it. */
int framing_learn(struct framing *framing, struct job job, char *const *argv, struct error *error);
void framing_free(struct framing *framing);

/* Whether the sink gets the part of the input that the frames are for. */
bool framing_leads_to(const struct framing *framing, const struct sink *sink);
/* Replaces `input`. `rest` is used only by a frame that has one. */
void frame_wrap(const struct input_frame *frame, struct bytes buffer, struct bytes rest,
                struct buffer *input);

#endif
