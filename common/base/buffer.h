/* Growable bytes. A zeroed buffer is empty; once written to, it always ends in a zero byte. */
#ifndef GIMLET_COMMON_BASE_BUFFER_H
#define GIMLET_COMMON_BASE_BUFFER_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Bytes that someone else owns. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_byte(struct buffer *buffer, uint8_t byte);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* `bytes` may lie in the buffer itself. */
void buffer_assign(struct buffer *buffer, struct bytes bytes);
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* Both stay valid until the buffer changes, and never hold NULL. */
const char *buffer_text(const struct buffer *buffer);
struct bytes buffer_bytes(const struct buffer *buffer);

#endif
