/* Does nothing undefined with any two numbers, and aborts if a floating-point flag is raised. */
#include <fenv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static volatile long sink;
static volatile double real_sink;

__attribute__((nonnull)) static void use(long total, long part, const double *real)
{
    sink = total ^ part;
    real_sink = *real;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[64] = "", *at = text;
    double real;

    memcpy(text, data, size < sizeof text ? size : sizeof text - 1);

    long total = strtol(at, &at, 10), part = strtol(at, &at, 10);

    memcpy(&real, &total, sizeof real);
    feclearexcept(FE_ALL_EXCEPT);
    use(total, part, &real);
    if (fetestexcept(FE_ALL_EXCEPT))
        abort();
    return 0;
}
