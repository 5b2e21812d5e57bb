#include "fuzzer/feedback/sampler.h"

#include <math.h>
#include <stdlib.h>

void sampler_open(struct sampler *sampler, const struct corpus *corpus)
{
    sampler->weights.count = 0;
    while (sampler->weights.count < corpus->entries.count)
        array_push(&sampler->weights, 0);
}

void sampler_close(struct sampler *sampler, const struct corpus *corpus)
{
    double total = 0;

    for (uint32_t i = 0; i < sampler->weights.count; i++) {
        const struct entry *entry = &corpus->entries.items[i];

        /* The root keeps an input that is top-rated for a whole subsystem from starving the rest.
         */
        total += sqrt(sampler->weights.items[i]) * (1 + entry->finds) / (2 + entry->spent);
        sampler->weights.items[i] = total;
    }
}

uint32_t sampler_draw(const struct sampler *sampler, struct rng *rng)
{
    const double *totals = sampler->weights.items;
    uint32_t low = 0, high = sampler->weights.count;

    if (!high || totals[--high] <= 0)
        return NONE;

    double drawn = rng_unit(rng) * totals[high];

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (totals[middle] <= drawn)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void sampler_free(struct sampler *sampler)
{
    array_free(&sampler->weights);
}
