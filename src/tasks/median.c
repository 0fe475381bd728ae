#include "tasks/median.h"

/* The median's rank in a sample of 1024 has a standard deviation of 16. */
enum { SAMPLE = 1024, SAMPLE_MARGIN = 56, LEAST_TO_SAMPLE = 8 * SAMPLE };

/* Hoare's selection: the value of that rank. It reorders the values. */
static float select_rank(float *values, ptrdiff_t count, ptrdiff_t rank) {
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        float pivot = values[rank];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                float kept = values[i];
                values[i++] = values[j];
                values[j--] = kept;
            }
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
    return values[rank];
}

static double mean_of_ranks(float *values, size_t count, size_t lower, size_t upper) {
    double first = select_rank(values, (ptrdiff_t)count, (ptrdiff_t)lower);
    return (first + select_rank(values, (ptrdiff_t)count, (ptrdiff_t)upper)) / 2;
}

/* After Floyd and Rivest: a sample brackets the median, and few values lie in the bracket. */
double median_of(float *values, size_t count, Arena *scratch) {
    size_t lower = (count - 1) / 2, upper = count / 2;
    if (count < LEAST_TO_SAMPLE)
        return mean_of_ranks(values, count, lower, upper);
    const uint32_t golden_ratio = 0x9e3779b9; /* an even step could keep to one column of a map */
    float sample[SAMPLE];
    for (uint32_t i = 0; i < SAMPLE; i++)
        sample[i] = values[(uint64_t)(i * golden_ratio) * count >> 32];
    float least = select_rank(sample, SAMPLE, SAMPLE / 2 - SAMPLE_MARGIN);
    float most = select_rank(sample, SAMPLE, SAMPLE / 2 + SAMPLE_MARGIN);
    ArenaMark mark = arena_mark(scratch);
    float *bracketed = NEW(scratch, float, count);
    size_t below = 0, inside = 0;
    for (size_t i = 0; i < count; i++) {
        float value = bracketed[inside] = values[i];
        below += value < least;
        inside += (value >= least) & (value <= most);
    }
    double median = below <= lower && upper < below + inside
                        ? mean_of_ranks(bracketed, inside, lower - below, upper - below)
                        : mean_of_ranks(values, count, lower, upper);
    arena_rewind(scratch, mark);
    return median;
}
