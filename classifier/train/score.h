/* How well classifications agree with labels. Error branches are the positives. */
#ifndef GIMLET_CLASSIFIER_TRAIN_SCORE_H
#define GIMLET_CLASSIFIER_TRAIN_SCORE_H

#include <stdbool.h>
#include <stdint.h>

struct score {
    uint32_t count;
    uint32_t found, false_alarms, missed;
};

static inline void score_add(struct score *score, bool label, bool classification)
{
    score->count++;
    score->found += label && classification;
    score->false_alarms += !label && classification;
    score->missed += label && !classification;
}

/* Each is 0 where it would divide by zero. */

static inline double score_precision(struct score score)
{
    return score.found ? score.found / ((double)score.found + score.false_alarms) : 0;
}

static inline double score_recall(struct score score)
{
    return score.found ? score.found / ((double)score.found + score.missed) : 0;
}

static inline double score_f1(struct score score)
{
    return score.found ? score.found / (score.found + (score.false_alarms + score.missed) / 2.0)
                       : 0;
}

#endif
