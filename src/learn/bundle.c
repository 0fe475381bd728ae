#include "learn/bundle.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

enum { MOST_PLANES = 192, LEAST_PLANES = 64, ROOM_FOR_NORMALS = 1 << 20, MOST_IDLE = 40, RUN = 8 };

/* A constant added to every product of normals leaves the dual's solution as it is, and makes the
 * matrix positive definite for planes that are affinely independent. */
static const double LIFT = 1e-3;

struct Bundle {
    size_t dims;
    int capacity, active_count;
    int active[MOST_PLANES]; /* the planes with a share, in the order of the factor's rows */
    struct {
        bool held, active;
        int idle;
        double offset, share;
    } planes[MOST_PLANES];
    double products[MOST_PLANES][MOST_PLANES];
    double factor[MOST_PLANES][MOST_PLANES]; /* lower triangular, of the lifted active products */
    float normals[];
};

static float *normal_of(Bundle *bundle, int plane) {
    return bundle->normals + plane * bundle->dims;
}

KERNEL static double product(const float *a, const float *b, size_t count) {
    double lanes[RUN] = {0}, sum = 0;
    for (size_t start = 0; start < count; start += RUN) {
#pragma omp simd
        for (int lane = 0; lane < RUN; lane++)
            lanes[lane] += (double)a[start + lane] * b[start + lane];
    }
    for (int lane = 0; lane < RUN; lane++)
        sum += lanes[lane];
    return sum;
}

KERNEL static void add_normal(double *restrict sum, const float *normal, double factor,
                              size_t count) {
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * normal[i];
}

static void solve_lower(const Bundle *bundle, double *values) {
    for (int i = 0; i < bundle->active_count; i++) {
        double rest = values[i];
        for (int j = 0; j < i; j++)
            rest -= bundle->factor[i][j] * values[j];
        values[i] = rest / bundle->factor[i][i];
    }
}

static void solve_active(const Bundle *bundle, double *values) {
    solve_lower(bundle, values);
    for (int i = bundle->active_count - 1; i >= 0; i--) {
        double value = values[i] /= bundle->factor[i][i];
        for (int j = 0; j < i; j++)
            values[j] -= bundle->factor[i][j] * value;
    }
}

static void activate(Bundle *bundle, int plane) {
    int count = bundle->active_count;
    double *row = bundle->factor[count], diagonal = bundle->products[plane][plane] + LIFT;
    for (int i = 0; i < count; i++)
        row[i] = bundle->products[plane][bundle->active[i]] + LIFT;
    solve_lower(bundle, row);
    double rest = diagonal;
    for (int i = 0; i < count; i++)
        rest -= square(row[i]);
    /* A plane that depends on the others gets a tiny pivot, and the long step then expels one. */
    row[count] = sqrt(MAX(rest, 1e-13 * diagonal));
    bundle->active[bundle->active_count++] = plane;
    bundle->planes[plane].active = true;
}

/* Takes a row out of the factor, and rotates the later rows back to a triangle. */
static void deactivate(Bundle *bundle, int place) {
    bundle->planes[bundle->active[place]].active = false;
    bundle->planes[bundle->active[place]].share = 0;
    int count = --bundle->active_count;
    for (int i = place; i < count; i++) {
        bundle->active[i] = bundle->active[i + 1];
        memcpy(bundle->factor[i], bundle->factor[i + 1], (i + 2) * sizeof(double));
    }
    for (int j = place; j < count; j++) {
        double length = sqrt(square(bundle->factor[j][j]) + square(bundle->factor[j][j + 1]));
        double cosine = bundle->factor[j][j] / length, sine = bundle->factor[j][j + 1] / length;
        for (int i = j; i < count; i++) {
            double *pair = &bundle->factor[i][j], left = pair[0], right = pair[1];
            pair[0] = cosine * left + sine * right;
            pair[1] = cosine * right - sine * left;
        }
    }
}

/* Takes in a plane whose normal is in its place. */
static void hold(Bundle *bundle, int plane, double offset) {
    bundle->planes[plane].held = true;
    bundle->planes[plane].idle = 0;
    bundle->planes[plane].offset = offset;
    for (int other = 0; other < bundle->capacity; other++) {
        if (bundle->planes[other].held)
            bundle->products[plane][other] = bundle->products[other][plane] =
                product(normal_of(bundle, plane), normal_of(bundle, other), bundle->dims);
    }
}

size_t bundle_bytes(const Bundle *bundle) {
    return sizeof *bundle + bundle->capacity * bundle->dims * sizeof(float);
}

Bundle *bundle_new(size_t dims, Arena *arena) {
    size_t capacity = CLAMP(ROOM_FOR_NORMALS / dims, LEAST_PLANES, MOST_PLANES);
    Bundle *bundle = arena_zeroed(arena, 1, sizeof *bundle + capacity * dims * sizeof(float));
    bundle->dims = dims;
    bundle->capacity = (int)capacity;
    bundle_clear(bundle);
    return bundle;
}

void bundle_clear(Bundle *bundle) {
    memset(bundle->planes, 0, sizeof bundle->planes);
    memset(bundle->normals, 0, bundle->dims * sizeof(float));
    bundle->active_count = 0;
    hold(bundle, 0, 0);
    activate(bundle, 0);
    bundle->planes[0].share = 1;
}

static int expel_least_used(Bundle *bundle, double *share) {
    int least = 0;
    for (int i = 1; i < bundle->active_count; i++) {
        if (bundle->planes[bundle->active[i]].share < bundle->planes[bundle->active[least]].share)
            least = i;
    }
    int plane = bundle->active[least];
    *share = bundle->planes[plane].share;
    deactivate(bundle, least);
    return plane;
}

/* Their weighted mean keeps the present solution, so the bound does not fall. Returns the place
 * that is now free. */
static int merge_least_used(Bundle *bundle) {
    double freed_share, kept_share;
    int freed = expel_least_used(bundle, &freed_share),
        kept = expel_least_used(bundle, &kept_share);
    double part = freed_share > 0 ? freed_share / (freed_share + kept_share) : 0;
    float *normal = normal_of(bundle, kept), *other = normal_of(bundle, freed);
    for (size_t i = 0; i < bundle->dims; i++)
        normal[i] = (float)((1 - part) * normal[i] + part * other[i]);
    hold(bundle, kept,
         (1 - part) * bundle->planes[kept].offset + part * bundle->planes[freed].offset);
    activate(bundle, kept);
    bundle->planes[kept].share = freed_share + kept_share;
    return freed;
}

static int free_place(Bundle *bundle) {
    int idlest = -1;
    for (int plane = 0; plane < bundle->capacity; plane++) {
        if (!bundle->planes[plane].held)
            return plane;
        if (!bundle->planes[plane].active &&
            (idlest < 0 || bundle->planes[plane].idle > bundle->planes[idlest].idle))
            idlest = plane;
    }
    return idlest >= 0 ? idlest : merge_least_used(bundle);
}

void bundle_add(Bundle *bundle, const double *normal, double offset) {
    int plane = free_place(bundle);
    float *kept = normal_of(bundle, plane);
    for (size_t i = 0; i < bundle->dims; i++)
        kept[i] = (float)normal[i];
    hold(bundle, plane, offset);
}

/* Each plane's value at the w of the present shares. */
static void find_heights(const Bundle *bundle, double c, double *heights) {
    for (int plane = 0; plane < MOST_PLANES; plane++)
        heights[plane] = bundle->planes[plane].offset;
    for (int i = 0; i < bundle->active_count; i++) {
        const double *products = bundle->products[bundle->active[i]];
        double factor = c * bundle->planes[bundle->active[i]].share;
        for (int plane = 0; plane < MOST_PLANES; plane++)
            heights[plane] -= factor * products[plane];
    }
}

/* Moves the shares toward where all active planes are equally high. False if a share reached 0
 * first, and its plane left. */
static bool level_active(Bundle *bundle, double c) {
    double heights[MOST_PLANES], change[MOST_PLANES], uniform[MOST_PLANES];
    int count = bundle->active_count;
    find_heights(bundle, c, heights);
    for (int i = 0; i < count; i++) {
        change[i] = (heights[bundle->active[i]] - heights[bundle->active[0]]) / c;
        uniform[i] = 1;
    }
    solve_active(bundle, change);
    solve_active(bundle, uniform);
    double change_sum = 0, uniform_sum = 0, length = 1, total = 0;
    for (int i = 0; i < count; i++) {
        change_sum += change[i];
        uniform_sum += uniform[i];
    }
    int leaving = -1;
    for (int i = 0; i < count; i++) {
        change[i] -= uniform[i] * change_sum / uniform_sum;
        double share = bundle->planes[bundle->active[i]].share;
        if (share + length * change[i] < 0) {
            length = share / -change[i];
            leaving = i;
        }
    }
    for (int i = 0; i < count; i++) {
        double *share = &bundle->planes[bundle->active[i]].share;
        *share = i == leaving ? 0 : fmax(*share + length * change[i], 0);
        total += *share;
    }
    for (int i = 0; i < count; i++)
        bundle->planes[bundle->active[i]].share /= total;
    if (leaving >= 0)
        deactivate(bundle, leaving);
    return leaving < 0;
}

/* The idle plane that is highest above the active ones, or -1. */
static int highest_idle(const Bundle *bundle, double c) {
    double heights[MOST_PLANES];
    find_heights(bundle, c, heights);
    double level = heights[bundle->active[0]];
    level += 1e-9 * fabs(level) + 1e-13;
    int highest = -1;
    for (int plane = 0; plane < bundle->capacity; plane++) {
        if (bundle->planes[plane].held && !bundle->planes[plane].active && heights[plane] > level) {
            level = heights[plane];
            highest = plane;
        }
    }
    return highest;
}

double bundle_solve(Bundle *bundle, double c, double *weights) {
    for (int round = 0; round < MOST_PLANES; round++) {
        while (!level_active(bundle, c))
            continue;
        int entering = highest_idle(bundle, c);
        if (entering < 0)
            break;
        activate(bundle, entering);
    }
    memset(weights, 0, bundle->dims * sizeof *weights);
    double bound = 0;
    for (int plane = 0; plane < bundle->capacity; plane++) {
        if (bundle->planes[plane].active) {
            double multiplier = c * bundle->planes[plane].share;
            add_normal(weights, normal_of(bundle, plane), -multiplier, bundle->dims);
            bound += multiplier * bundle->planes[plane].offset;
            bundle->planes[plane].idle = 0;
        } else if (++bundle->planes[plane].idle > MOST_IDLE) {
            bundle->planes[plane].held = false;
        }
    }
    for (size_t i = 0; i < bundle->dims; i++)
        bound -= square(weights[i]) / 2;
    return bound;
}
