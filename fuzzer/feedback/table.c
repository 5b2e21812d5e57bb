#include "fuzzer/feedback/feedback.h"

#define FEEDBACK(name) extern const struct feedback feedback_##name;
#include "fuzzer/feedback/table.def"
#undef FEEDBACK

const struct feedback *const feedback_table[] = {
#define FEEDBACK(name) &feedback_##name,
#include "fuzzer/feedback/table.def"
    NULL,
};
