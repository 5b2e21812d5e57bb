#include "fuzzer/oracles/oracle.h"

#define ORACLE(name) extern const struct oracle oracle_##name;
#include "fuzzer/oracles/table.def"
#undef ORACLE

const struct oracle *const oracle_table[] = {
#define ORACLE(name) &oracle_##name,
#include "fuzzer/oracles/table.def"
    NULL,
};
