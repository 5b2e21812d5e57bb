/* Input-to-state for operands that the program has converted: real numbers, and decoded text. */
#ifndef GIMLET_FUZZER_STAGES_ENCODINGS_H
#define GIMLET_FUZZER_STAGES_ENCODINGS_H

#include "fuzzer/stages/edits.h"

/* Where `seen` stands in the input as a float, a double or decimal text, proposes `wanted`. */
void encodings_replace_real(struct editor *editor, double seen, double wanted);
/*
 * Where `seen` stands in another letter case, in hexadecimal or in base64, proposes `wanted` in the
 * same form. Returns whether it does.
 */
bool encodings_replace_bytes(struct editor *editor, struct bytes seen, struct bytes wanted);
/* For a number that stands in hexadecimal digits, as many as it needs. */
void encodings_replace_hexadecimal(struct editor *editor, uint64_t seen, uint64_t wanted);
/* For bytes that the program has xored with one key byte, or raised by one amount. */
void encodings_replace_masked(struct editor *editor, struct bytes seen, struct bytes wanted);

#endif
