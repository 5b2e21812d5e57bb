/* Connects each instrumented executable or shared library to the fuzzer as it is loaded. */
#ifndef GIMLET_RUNTIME_MODULES_H
#define GIMLET_RUNTIME_MODULES_H

#include <stdint.h>

/* Maps shared slots over the counters and arms the module's sites, or reports it as unknown. */
void module_connect(uint8_t *start, const uint8_t *stop, const uint8_t *guard);

/* The address at which to read and clear a slot. */
uint8_t *module_slot_address(uint32_t slot);

#endif
