/* Keeping an input's length fields right as bytes come and go. */
#ifndef GIMLET_RUNTIME_MUTATE_LENGTH_FIELDS_H
#define GIMLET_RUNTIME_MUTATE_LENGTH_FIELDS_H

#include "common/base/buffer.h"
#include "common/formats/protocol.h"

/* An unsigned number of up to eight bytes. */
uint64_t number_read(const uint8_t *bytes, uint32_t width, bool big_endian);
void number_write(uint8_t *bytes, uint32_t width, bool big_endian, uint64_t value);

/*
 * Follows the replacement of some bytes with `added` others. A field is dropped if it was replaced
 * itself, or if one end of its span was. Unless `data` is NULL, the fields there are rewritten.
 */
void length_fields_mend(struct length_fields *layout, struct range replaced, uint32_t added,
                        uint8_t *data);
/* Drops the fields that are not true of the input. */
void length_fields_check(struct length_fields *layout, struct bytes input);

#endif
