/* Monotonic time, in nanoseconds. */
#ifndef GIMLET_COMMON_BASE_CLOCK_H
#define GIMLET_COMMON_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

static inline uint64_t clock_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static inline double clock_seconds(uint64_t duration)
{
    return (double)duration / (double)SECOND;
}

static inline struct timespec clock_timespec(uint64_t duration)
{
    struct timespec result = {(time_t)(duration / SECOND), (long)(duration % SECOND)};

    return result;
}

/* For what is done now and then: if its time has come, sets the next. */
static inline bool clock_is_due(uint64_t *next, uint64_t now, uint64_t period)
{
    if (now < *next)
        return false;
    *next = now + period;
    return true;
}

#endif
