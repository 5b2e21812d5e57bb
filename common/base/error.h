/*
 * How libraries report failure: they fill the caller's struct error and return -1 (or NULL).
 * A message names the thing and the cause; a second line, if any, gives the way out.
 */
#ifndef GIMLET_COMMON_BASE_ERROR_H
#define GIMLET_COMMON_BASE_ERROR_H

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

struct error {
    char message[4096];
};

void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2);
void error_format_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Both yield -1, so that a function can end with `return error_set(...)`. */
#define error_set(...) (error_format(__VA_ARGS__), -1)
/* Appends ": " and the text for errno. */
#define error_errno(...) (error_format_errno(__VA_ARGS__), -1)

/* Where a library sends what the user should know but that stops nothing. */
struct notices {
    void (*say)(void *context, const char *text);
    void *context;
};

/* `notices` may be NULL, or have no function. */
void notice(const struct notices *notices, const char *format, ...) PRINTF_LIKE(2);

#endif
