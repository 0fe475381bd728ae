#include "tasks/depth/point_figures.h"

#include "base/numeric.h"
#include "tasks/depth/shape_figures.h"

#include <stdlib.h>

/* The ratio by which two truths must differ for their order to count. */
static const double CLEAR_RATIO = 1.15;

typedef struct {
    double truth, guess;
    size_t nearer_guesses;
} Probe;

static int by_guess(const void *a, const void *b) {
    return COMPARE(((const Probe *)a)->guess, ((const Probe *)b)->guess);
}

static int by_truth(const void *a, const void *b) {
    return COMPARE(((const Probe *)a)->truth, ((const Probe *)b)->truth);
}

/* Structure from motion gives too many points to try each pair. So they are swept from near to far,
 * and a Fenwick tree counts the guesses of those left clearly behind. */
static void score_order(Probe *probes, size_t count, Tally *tally, Arena *scratch) {
    qsort(probes, count, sizeof *probes, by_guess);
    for (size_t i = 1; i < count; i++)
        probes[i].nearer_guesses =
            probes[i].guess > probes[i - 1].guess ? i : probes[i - 1].nearer_guesses;
    qsort(probes, count, sizeof *probes, by_truth);
    size_t *tree = NEW_ZERO(scratch, size_t, count + 1), pairs = 0, right = 0;
    for (size_t far = 0, near = 0; far < count; far++) {
        for (; probes[near].truth * CLEAR_RATIO < probes[far].truth; near++)
            for (size_t node = probes[near].nearer_guesses + 1; node <= count; node += node & -node)
                tree[node]++;
        pairs += near;
        for (size_t node = probes[far].nearer_guesses; node; node &= node - 1)
            right += tree[node];
    }
    if (pairs)
        tally_observe(tally, "points_order", (double)right / (double)pairs, 1);
}

void score_points(const Notes *notes, Plane guess, float far, Tally *tally, Arena *scratch) {
    Probe *probes = NEW(scratch, Probe, notes->point_count);
    float *log_ratios = NEW(scratch, float, notes->point_count);
    size_t solid = 0;
    double errors = 0;
    for (size_t i = 0; i < notes->point_count; i++) {
        KnownPoint point = notes->points[i];
        long x = CLAMP(lrint(point.x), 0, guess.width - 1);
        long y = CLAMP(lrint(point.y), 0, guess.height - 1);
        probes[i] = (Probe){MIN(point.metres, far), MIN(guess.values[y * guess.width + x], far), 0};
        if (point.metres < far) {
            double log_ratio = log(probes[i].guess) - log(probes[i].truth);
            log_ratios[solid++] = (float)log_ratio;
            errors += fabs(log_ratio) * M_LOG10E;
        }
    }
    score_order(probes, notes->point_count, tally, scratch);
    if (solid) {
        tally_observe(tally, "points_log10", errors / (double)solid, 1);
        tally_observe(tally, "points_aligned", aligned_share(log_ratios, solid, scratch), 1);
    }
}
