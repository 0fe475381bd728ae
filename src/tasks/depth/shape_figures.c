#include "tasks/depth/shape_figures.h"

#include "base/logarithm.h"
#include "base/numeric.h"
#include "tasks/depth/method.h"
#include "tasks/median.h"

static const float JUMP_RATIO = 1.0512711f; /* exp(0.05) */
enum { REACH = 2, TRUE_JUMP = 1, GUESSED_JUMP = 2 };

static INLINE int is_known(float truth, float limit) {
    return (truth > 0) & (truth < limit);
}

KERNEL static size_t count_within(const float *values, size_t count, float centre, float reach) {
    size_t within = 0;
    for (size_t i = 0; i < count; i++)
        within += fabsf(values[i] - centre) < reach;
    return within;
}

double aligned_share(float *log_ratios, size_t count, Arena *scratch) {
    float median = (float)median_of(log_ratios, count, scratch);
    return (double)count_within(log_ratios, count, median, logf(1.25f)) / (double)count;
}

/* Returns how many it kept. `log_ratios` has room for the whole row. */
KERNEL static size_t known_log_ratios(const MapPair *maps, int y, float *restrict log_ratios) {
    const float *truths = maps->truths + y * maps->stride;
    const float *guesses = maps->guesses + y * maps->stride;
    float cap = maps->cap, limit = maps->truth_limit;
    int width = maps->width, known = 0;
    for (int x = 0; x < width; x++) {
        log_ratios[x] = quick_log(CLAMP(guesses[x], DEPTH_NEAREST, cap) / truths[x]);
        known += is_known(truths[x], limit);
    }
    for (int x = 0, kept = 0; known < width && x < width; x++) {
        log_ratios[kept] = log_ratios[x];
        kept += is_known(truths[x], limit);
    }
    return (size_t)known;
}

double aligned_delta1(const MapPair *maps, Arena *scratch) {
    float *log_ratios = NEW(scratch, float, PIXELS(*maps));
    size_t count = 0;
    for (int y = 0; y < maps->height; y++)
        count += known_log_ratios(maps, y, log_ratios + count);
    return aligned_share(log_ratios, count, scratch);
}

static INLINE bool is_jump(float a, float b) {
    return MAX(a, b) > JUMP_RATIO * MIN(a, b);
}

/* Compares `count` pixels of row y with those `step` further on. */
KERNEL static void mark_jumps(const MapPair *maps, int y, size_t step, int count,
                              uint8_t *restrict marks) {
    const float *truths = maps->truths + y * maps->stride;
    const float *guesses = maps->guesses + y * maps->stride;
    float cap = maps->cap, limit = maps->truth_limit;
    for (int x = 0; x < count; x++) {
        float here = CLAMP(guesses[x], DEPTH_NEAREST, cap);
        float there = CLAMP(guesses[x + step], DEPTH_NEAREST, cap);
        int known = is_known(truths[x], limit) & is_known(truths[x + step], limit);
        int jumps =
            is_jump(truths[x], truths[x + step]) * TRUE_JUMP | is_jump(here, there) * GUESSED_JUMP;
        marks[x] |= (uint8_t)(-known & jumps);
    }
}

typedef struct {
    double true_jumps, guessed, found, confirmed;
} Matches;

/* `marks` is a row of a map with a margin of REACH all round, and `columns` is room for one. */
KERNEL static void match_row(const uint8_t *marks, ptrdiff_t stride, uint8_t *restrict columns,
                             Matches *matches) {
    for (ptrdiff_t x = 0; x < stride; x++) {
        uint8_t any = 0;
        for (ptrdiff_t down = -REACH; down <= REACH; down++)
            any |= marks[down * stride + x];
        columns[x] = any;
    }
    int true_jumps = 0, guessed = 0, found = 0, confirmed = 0;
    for (ptrdiff_t x = REACH; x < stride - REACH; x++) {
        uint8_t near = 0;
        for (ptrdiff_t right = -REACH; right <= REACH; right++)
            near |= columns[x + right];
        int is_true = (marks[x] & TRUE_JUMP) != 0, is_guessed = (marks[x] & GUESSED_JUMP) != 0;
        true_jumps += is_true;
        guessed += is_guessed;
        found += is_true & ((near & GUESSED_JUMP) != 0);
        confirmed += is_guessed & ((near & TRUE_JUMP) != 0);
    }
    *matches = (Matches){matches->true_jumps + true_jumps, matches->guessed + guessed,
                         matches->found + found, matches->confirmed + confirmed};
}

double jump_f1(const MapPair *maps, Arena *scratch) {
    ptrdiff_t stride = maps->width + 2 * REACH;
    uint8_t *marks = NEW_ZERO(scratch, uint8_t, stride * (maps->height + 2 * REACH));
    uint8_t *top = marks + REACH * stride, *columns = NEW(scratch, uint8_t, stride);
    for (int y = 0; y < maps->height; y++) {
        mark_jumps(maps, y, 1, maps->width - 1, top + y * stride + REACH);
        if (y + 1 < maps->height)
            mark_jumps(maps, y, maps->stride, maps->width, top + y * stride + REACH);
    }
    Matches matches = {0};
    for (int y = 0; y < maps->height; y++)
        match_row(top + y * stride, stride, columns, &matches);
    if (matches.true_jumps == 0 || matches.guessed == 0)
        return matches.true_jumps == matches.guessed;
    double precision = matches.confirmed / matches.guessed;
    double recall = matches.found / matches.true_jumps;
    return 2 * precision * recall / MAX(precision + recall, 1e-9);
}
