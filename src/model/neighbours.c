#include "model/neighbours.h"

#include "base/simd.h"

#include <math.h>

static const double UNSEEN_VOTES = 0.5, NEARNESS_BONUS = 1e-3;

bool neighbours_load(Section section, int dims, int classes, Neighbours *examples, Error *error) {
    Array labels = {ARRAY_U8, 1, {ANY_SIZE}, NULL};
    int k;
    if (!json_fields(section.json, error, "{s:i}", "neighbours", &k) ||
        !section_get(section, "labels", &labels, error))
        return false;
    Array features = {ARRAY_F32, 2, {labels.shape[0], dims}, NULL};
    if (!section_get(section, "features", &features, error))
        return false;
    if (k < 1 || k > MOST_NEIGHBOURS)
        return fail(error, "`neighbours` must be from 1 to %d", MOST_NEIGHBOURS);
    *examples = (Neighbours){labels.shape[0], dims, classes, k, features.data, labels.data};
    for (size_t i = 0; i < examples->count; i++)
        if (examples->labels[i] >= classes)
            return fail(error, "example %zu has no class", i);
    return true;
}

void neighbours_save(const Neighbours *examples, Section section) {
    section_set(section, "{s:i}", "neighbours", examples->k);
    section_put(section, "labels", (Array){ARRAY_U8, 1, {examples->count}, examples->labels});
    section_put(section, "features",
                (Array){ARRAY_F32, 2, {examples->count, examples->dims}, examples->features});
}

int neighbours_nearest(const Neighbours *examples, const float *features, const bool *barred,
                       uint8_t *labels) {
    float distances[MOST_NEIGHBOURS]; /* squared, less that of `features` from zero */
    size_t dims = examples->dims;
    int found = 0;
    for (size_t i = 0; i < examples->count; i++) {
        if (barred && barred[i])
            continue;
        const float *example = examples->features + i * dims;
        float distance = dot(example, example, dims) - 2 * dot(example, features, dims);
        if (found < examples->k)
            found++;
        else if (found == 0 || distance >= distances[found - 1])
            continue;
        int place = found - 1;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            labels[place] = labels[place - 1];
        }
        distances[place] = distance;
        labels[place] = examples->labels[i];
    }
    return found;
}

void vote_scores(const uint8_t *labels, int count, int classes, double *scores) {
    for (int c = 0; c < classes; c++)
        scores[c] = UNSEEN_VOTES;
    for (int i = 0; i < count; i++)
        scores[labels[i]] += 1 + ldexp(NEARNESS_BONUS, -i);
    for (int c = 0; c < classes; c++)
        scores[c] = log(scores[c]);
}
