/*
 * Allocation that never returns NULL, and growable arrays.
 *
 * Every input has a stated size limit, so running out of memory is not a condition that callers
 * can mend. The program chooses what happens instead, with memory_on_exhaustion().
 */
#ifndef GIMLET_COMMON_BASE_MEMORY_H
#define GIMLET_COMMON_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Each argument is evaluated once. The counter keeps nested uses from shadowing each other. */
#define CHOOSE_NAMED(a, relation, b, n)                                                            \
    __extension__({                                                                                \
        __typeof__(1 ? (a) + 0 : (b) + 0) left_##n = (a), right_##n = (b);                         \
        left_##n relation right_##n ? left_##n : right_##n;                                        \
    })
#define CHOOSE(a, relation, b, n) CHOOSE_NAMED(a, relation, b, n)
/* In the plugin, GCC's own are in use. */
#ifndef MIN
#define MIN(a, b) CHOOSE(a, <, b, __COUNTER__)
#define MAX(a, b) CHOOSE(a, >, b, __COUNTER__)
#endif

/* The index that names nothing. */
#define NONE UINT32_MAX

/* `handler` must not return. Without one, exhaustion aborts. */
void memory_on_exhaustion(void (*handler)(void));

/* The caller frees what these return, with free(). */
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* The copy has a zero byte after its end. */
void *memory_copy(const void *data, size_t size) __attribute__((returns_nonnull));
char *string_copy(const char *text) __attribute__((returns_nonnull));
char *string_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* An array that starts out zeroed. Pushing may move the items. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

void *array_grow(void *items, uint32_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#define array_push(array, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                         \
        if ((array)->count == (array)->capacity)                                                   \
            (array)->items = (__typeof__((array)->items))array_grow(                               \
                (array)->items, &(array)->capacity, sizeof(__typeof__(pushed_)));                  \
        (array)->items[(array)->count++] = pushed_;                                                \
    } while (0)

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* `item` is a pointer to each item in turn. */
#define array_each(item, array)                                                                    \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)

#define array_sort(array, compare)                                                                 \
    ((array)->count                                                                                \
         ? qsort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare)     \
         : (void)0)

/* For comparison functions: -1, 0 or 1. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef ARRAY(uint32_t) index_array;
typedef ARRAY(char *) string_array;

/* Frees the strings as well. */
void string_array_free(string_array *strings);

/* Consecutive items of some array. */
struct range {
    uint32_t first, count;
};

#define range_each(index, range)                                                                   \
    for (uint32_t index = (range).first; index < (range).first + (range).count; index++)

#endif
