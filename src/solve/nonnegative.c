#include "solve/nonnegative.h"

#include "base/numeric.h"
#include "solve/cholesky.h"

#include <string.h>

typedef struct {
    const double *gram, *load;
    size_t stride;
    int size, count;
    int *free; /* the `count` unknowns that may be positive */
    double *factor, *wish, *x;
} ActiveSet;

/* The unknown at zero that most lowers the objective by rising; -1 at the optimum. */
static int most_promising(const ActiveSet *set, double least_gain) {
    int best = -1;
    for (int i = 0; i < set->size; i++) {
        const double *row = set->gram + i * set->stride;
        double slope = set->load[i];
        for (int k = 0; k < set->count; k++)
            slope -= row[set->free[k]] * set->x[set->free[k]];
        if (set->x[i] == 0 && slope > 0 && slope * slope > least_gain * row[i]) {
            least_gain = slope * slope / row[i];
            best = i;
        }
    }
    return best;
}

/* Moves toward the optimum over the free unknowns until one reaches zero, and drops that one.
 * Returns whether it has to move again. */
static bool move_within_bounds(ActiveSet *set) {
    int count = set->count, blocking = -1;
    for (int a = 0; a < count; a++) {
        for (int b = 0; b <= a; b++)
            set->factor[a * count + b] = set->gram[set->free[a] * set->stride + set->free[b]];
        set->factor[a * count + a] *= 1 + 1e-10; /* columns may repeat */
        set->wish[a] = set->load[set->free[a]];
    }
    if (!cholesky_factor(set->factor, count))
        return false;
    cholesky_solve(set->factor, count, set->wish);
    double length = 1;
    for (int k = 0; k < count; k++) {
        double now = set->x[set->free[k]];
        if (set->wish[k] < 0 && now < length * (now - set->wish[k])) {
            length = now / (now - set->wish[k]);
            blocking = k;
        }
    }
    set->count = 0;
    for (int k = 0; k < count; k++) {
        double *value = &set->x[set->free[k]];
        *value = k == blocking ? 0 : MAX(*value + length * (set->wish[k] - *value), 0);
        if (*value > 0)
            set->free[set->count++] = set->free[k];
    }
    return blocking >= 0;
}

void nonnegative_solve(const double *gram, int stride, const double *load, int size, Arena *arena,
                       double *x) {
    ArenaMark mark = arena_mark(arena);
    ActiveSet set = {gram, load, stride, size, .x = x};
    set.free = NEW(arena, int, size + 1);
    set.factor = NEW(arena, double, (size_t)size *size);
    set.wish = NEW(arena, double, size);
    memset(x, 0, size * sizeof *x);
    for (int round = 0; round < 3 * size; round++) {
        double gained = 0;
        for (int k = 0; k < set.count; k++)
            gained += load[set.free[k]] * x[set.free[k]];
        int chosen = most_promising(&set, 1e-12 * gained);
        if (chosen < 0)
            break;
        set.free[set.count++] = chosen;
        while (move_within_bounds(&set))
            continue;
        if (x[chosen] == 0) /* rounding has ended the progress */
            break;
    }
    arena_rewind(arena, mark);
}
