#include "fuzzer/stages/share.h"

#include <math.h>

#include "common/base/memory.h"
#include "fuzzer/tuning.h"

/* How much of the running mean is left after the finds since it was settled. */
static double fading(const struct share *share, struct progress now)
{
    return now.finds == share->settled.finds
               ? 1
               : pow(1 - 1.0 / SHARE_MEMORY, now.finds - share->settled.finds);
}

bool share_earn(struct share *share, double least, struct progress now)
{
    double part = MIN(least + share->recent, LARGEST_SHARE);

    share->credit += part * (double)(now.effort - share->settled.effort);
    share->recent *= fading(share, now);
    share->settled = now;
    return share->credit >= 0;
}

void share_spend(struct share *share, struct progress now)
{
    share->credit -= (double)(now.effort - share->settled.effort);
    share->recent = 1 - (1 - share->recent) * fading(share, now);
    share->settled = now;
}
