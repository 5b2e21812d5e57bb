#include "fuzzer/stages/stage.h"

#define STAGE(name) extern const struct stage stage_##name;
#include "fuzzer/stages/table.def"
#undef STAGE

const struct stage *const stage_table[] = {
#define STAGE(name) &stage_##name,
#include "fuzzer/stages/table.def"
    NULL,
};
