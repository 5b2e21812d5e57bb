#include "fuzzer/search/lottery.h"

#include <math.h>
#include <stdlib.h>

void lottery_open(struct lottery *lottery, const struct corpus *corpus)
{
    lottery->tickets.count = 0;
    while (lottery->tickets.count < corpus->entries.count)
        array_push(&lottery->tickets, 0);
}

void lottery_close(struct lottery *lottery, const struct corpus *corpus)
{
    double total = 0;

    for (uint32_t i = 0; i < lottery->tickets.count; i++) {
        const struct entry *entry = &corpus->entries.items[i];

        /* The root keeps an input that owns a whole subsystem from starving the rest. */
        total += sqrt(lottery->tickets.items[i]) * (1 + entry->finds) / (2 + entry->spent);
        lottery->tickets.items[i] = total;
    }
}

uint32_t lottery_draw(const struct lottery *lottery, struct rng *rng)
{
    const double *totals = lottery->tickets.items;
    uint32_t low = 0, high = lottery->tickets.count;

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

void lottery_free(struct lottery *lottery)
{
    array_free(&lottery->tickets);
}
