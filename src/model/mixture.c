#include "model/mixture.h"

#include "model/softmax.h"

bool mixture_load(Section section, int dims, Mixture *mixture, Error *error) {
    Array shares = {ARRAY_F64, 1, {ANY_SIZE}, NULL};
    if (!section_get(section, "shares", &shares, error))
        return false;
    size_t clusters = shares.shape[0], side = (size_t)dims + 1;
    if (clusters < 1 || clusters > MIXTURE_MOST_CLUSTERS || dims > MIXTURE_MOST_DIMS)
        return fail(error, "a mixture cannot have %zu clusters in %d dimensions", clusters, dims);
    Array means = {ARRAY_F64, 2, {clusters, side}, NULL};
    Array factors = {ARRAY_F64, 3, {clusters, side, side}, NULL};
    if (!section_get(section, "means", &means, error) ||
        !section_get(section, "factors", &factors, error))
        return false;
    *mixture = (Mixture){(int)clusters, dims, shares.data, means.data, factors.data};
    for (size_t row = 0; row < clusters * side; row++)
        if (mixture->shares[row / side] <= 0 || mixture->factors[row * side + row % side] <= 0)
            return fail(error, "cluster %zu has no weight or no width", row / side);
    return true;
}

void mixture_save(const Mixture *mixture, Section section) {
    size_t clusters = mixture->clusters, side = (size_t)mixture->dims + 1;
    section_put(section, "shares", (Array){ARRAY_F64, 1, {clusters}, mixture->shares});
    section_put(section, "means", (Array){ARRAY_F64, 2, {clusters, side}, mixture->means});
    section_put(section, "factors",
                (Array){ARRAY_F64, 3, {clusters, side, side}, mixture->factors});
}

Conditional mixture_cluster(const Mixture *mixture, int cluster, const float *features) {
    size_t dims = mixture->dims, side = dims + 1;
    const double *mean = mixture->means + cluster * side;
    const double *row = mixture->factors + cluster * side * side;
    double whitened[MIXTURE_MOST_DIMS], log_density = log(mixture->shares[cluster]);
    for (size_t i = 0;; i++, row += side) {
        double expected = mean[i];
        for (size_t j = 0; j < i; j++)
            expected += row[j] * whitened[j];
        if (i == dims)
            return (Conditional){expected, row[i], log_density};
        whitened[i] = (features[i] - expected) / row[i];
        log_density -= log(row[i]) + square(whitened[i]) / 2;
    }
}

Conditional conditionals_blend(const Conditional *parts, const double *chances, int count) {
    double mean = 0, variance = 0;
    for (int i = 0; i < count; i++)
        mean += chances[i] * parts[i].mean;
    for (int i = 0; i < count; i++)
        variance += chances[i] * (square(parts[i].sigma) + square(parts[i].mean - mean));
    return (Conditional){.mean = mean, .sigma = sqrt(variance)};
}

Conditional mixture_predict(const Mixture *mixture, const float *features) {
    Conditional parts[MIXTURE_MOST_CLUSTERS];
    double chances[MIXTURE_MOST_CLUSTERS] = {0};
    for (int i = 0; i < mixture->clusters; i++) {
        parts[i] = mixture_cluster(mixture, i, features);
        chances[i] = parts[i].log_density;
    }
    double log_density = softmax(chances, mixture->clusters);
    Conditional blend = conditionals_blend(parts, chances, mixture->clusters);
    blend.log_density = log_density;
    return blend;
}
