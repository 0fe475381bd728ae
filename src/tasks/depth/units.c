#include "tasks/depth/units.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "tasks/depth/enlarge.h"
#include "tasks/median.h"

#include <stdlib.h>
#include <strings.h>

DepthComparison depth_compare(Plane truth, Plane guess, Arena *scratch) {
    enum { MOST_PIXELS = 1 << 16, LEAST_PIXELS = 20 };
    static const double LEAST_SPREAD = 0.07; /* in octaves: a flat map runs neither way */
    size_t known = 0, count = 0;
    for (size_t i = 0; i < PIXELS(truth); i++)
        known += truth.values[i] > 0;
    size_t stride = known / MOST_PIXELS + 1;
    float *excesses = NEW(scratch, float, known / stride + 1);
    double t = 0, g = 0, tt = 0, gg = 0, tg = 0;
    for (size_t i = 0, seen = 0; i < PIXELS(truth); i++) {
        if (!(truth.values[i] > 0) || seen++ % stride)
            continue;
        int row = (int)(i / truth.width), column = (int)(i % truth.width);
        size_t at = (size_t)pixel_in(row, truth.height, guess.height) * guess.width +
                    pixel_in(column, truth.width, guess.width);
        double real = log2f(truth.values[i]), guessed = log2f(guess.values[at]);
        if (!isfinite(guessed))
            continue;
        excesses[count++] = (float)(real - guessed);
        t += real, g += guessed;
        tt += real * real, gg += guessed * guessed, tg += real * guessed;
    }
    if (count < LEAST_PIXELS)
        return (DepthComparison){NAN, NAN};
    double n = (double)count, true_variance = tt / n - square(t / n);
    double guessed_variance = gg / n - square(g / n), covariance = (tg - t * g / n) / n;
    bool varies = MIN(true_variance, guessed_variance) > square(LEAST_SPREAD);
    return (DepthComparison){(float)median_of(excesses, count, scratch),
                             varies ? (float)(covariance / sqrt(true_variance * guessed_variance))
                                    : NAN};
}

/* The maps that are off by more than `factor`, which is under 1 for those that are too near. */
static Evidence maps_beyond(const DepthComparison *comparisons, size_t count, double factor,
                            Arena *scratch) {
    float *excesses = NEW(scratch, float, count);
    Evidence evidence = {0};
    for (size_t i = 0; i < count; i++)
        if (comparisons[i].excess / log2(factor) > 1)
            excesses[evidence.count++] = comparisons[i].excess;
    double typical = evidence.count ? median_of(excesses, evidence.count, scratch) : 0;
    double nearest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (fabs(comparisons[i].excess - typical) < nearest) {
            nearest = fabs(comparisons[i].excess - typical);
            evidence.example = i;
        }
    }
    return evidence;
}

Evidence evidence_of_wrong_unit(const DepthComparison *comparisons, size_t count, Arena *scratch) {
    /* The model is mostly within a factor of 1.5, and now and then 3 off.
     * The nearest wrong units put maps 3.9 times too near (KITTI's) and 5 times too far (TUM's).
     * So the fewer the maps that agree, the farther off they must be. */
    static const struct {
        double farther, nearer, share;
        size_t least;
    } RULES[] = {{2.5, 2.5, 0.6, 6}, {4, 2.5, 0.6, 1}, {3.3, 3.3, 0.3, 4}, {30, 30, 0, 1}};
    size_t judged = 0;
    for (size_t i = 0; i < count; i++)
        judged += !isnan(comparisons[i].excess);
    for (size_t i = 0; i < 2 * COUNT_OF(RULES); i++) {
        double factor = i % 2 ? 1 / RULES[i / 2].nearer : RULES[i / 2].farther;
        Evidence evidence = maps_beyond(comparisons, count, factor, scratch);
        if (evidence.count >= RULES[i / 2].least &&
            (double)evidence.count >= RULES[i / 2].share * (double)judged)
            return evidence;
    }
    return (Evidence){0};
}

Evidence evidence_of_inversion(const DepthComparison *comparisons, size_t count) {
    static const float CLEARLY_OPPOSED = -0.5f;
    Evidence evidence = {0};
    for (size_t i = 0; i < count; i++)
        if (comparisons[i].correlation < CLEARLY_OPPOSED && !evidence.count++)
            evidence.example = i;
    return 2 * evidence.count > count ? evidence : (Evidence){0};
}

enum { BINS_AN_OCTAVE = 2, LOWEST_LEVEL = -40 };

static int bin_of(float level) {
    return (int)CLAMP((level - LOWEST_LEVEL) * BINS_AN_OCTAVE, 0, LEVEL_BINS - 1);
}

void levels_add(LevelCounts *counts, float level, bool declared) {
    counts->all[bin_of(level)]++;
    counts->declared[bin_of(level)] += declared;
}

/* Levels with no wide gap between them. */
typedef struct {
    int first, last;
    double median;
    bool declared;
} LevelRun;

static LevelRun run_from(const LevelCounts *counts, int first) {
    enum { GAP_BINS = 8 }; /* a factor of 16 or more */
    LevelRun run = {.first = first, .last = first};
    uint64_t maps = 0, below = 0;
    for (int bin = first; bin < LEVEL_BINS && bin <= run.last + GAP_BINS; bin++) {
        run.last = counts->all[bin] ? bin : run.last;
        run.declared |= counts->declared[bin] > 0;
        maps += counts->all[bin];
    }
    int middle = first;
    while (2 * (below += counts->all[middle]) < maps)
        middle++;
    run.median = (middle + 0.5) / BINS_AN_OCTAVE + LOWEST_LEVEL;
    return run;
}

float excess_over_set(const LevelCounts *counts, float level) {
    /* A table top and a street are 40 times apart, and the nearest common unit is 100. */
    static const double USUAL_METRES = 5, LEAST_FACTOR = 55;
    /* The wrong maps may be the majority, so the bulk is the run that is likeliest to be right. */
    LevelRun bulk = {.median = INFINITY}, run;
    for (int bin = 0; bin < LEVEL_BINS; bin++) {
        if (!counts->all[bin])
            continue;
        run = run_from(counts, bin);
        bin = run.last;
        if (bin_of(level) >= run.first && bin_of(level) <= run.last && run.declared)
            return 0;
        bool likelier =
            fabs(run.median - log2(USUAL_METRES)) < fabs(bulk.median - log2(USUAL_METRES));
        if (run.declared != bulk.declared ? run.declared : likelier)
            bulk = run;
    }
    bool apart = bin_of(level) < bulk.first || bin_of(level) > bulk.last;
    double excess = level - bulk.median;
    return apart && isfinite(excess) && fabs(excess) > log2(LEAST_FACTOR) ? (float)excess : 0;
}

const char *likely_unit(double read_at, float excess, bool is_png, Arena *arena,
                        const char **option) {
    static const struct {
        double scale;
        const char *value, *words;
    } UNITS[] = {{1, "m", "metres"},
                 {100, "cm", "centimetres"},
                 {1000, "mm", "millimetres"},
                 /* The rest are found in PNGs alone. */
                 {256, "256", "KITTI's 256 units a metre"},
                 {5000, "5000", "TUM's 5000 units a metre"},
                 {10000, "10000", "tenths of a millimetre"}};
    enum { NAMED_UNITS = 3 };
    static const double FARTHEST = 4, AS_LIKELY = 2.1;
    double scale = read_at * exp2f(excess), limit = log(FARTHEST);
    Buffer text = {.arena = arena};
    bool told[COUNT_OF(UNITS)];
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        told[i] = UNITS[i].scale == read_at;
    for (*option = NULL;;) {
        size_t best = SIZE_MAX;
        double least = limit;
        for (size_t i = 0; i < (is_png ? COUNT_OF(UNITS) : NAMED_UNITS); i++) {
            if (!told[i] && fabs(log(scale / UNITS[i].scale)) < least) {
                least = fabs(log(scale / UNITS[i].scale));
                best = i;
            }
        }
        if (best == SIZE_MAX)
            break;
        told[best] = true;
        limit = MIN(limit, least + log(AS_LIKELY));
        *option = *option ? *option : UNITS[best].value;
        buffer_printf(&text, "%sin %s (", text.size ? " or " : "", UNITS[best].words);
        buffer_printf(&text,
                      best < NAMED_UNITS ? "\"depth_unit\": \"%s\")" : "\"depth_scale\": %s)",
                      UNITS[best].value);
    }
    if (text.size)
        return text.data;
    *option = "UNIT";
    return arena_printf(arena, "at about %.2g units a metre", scale);
}

bool depth_unit_parse(const char *text, void *field, Arena *arena, Error *error) {
    static const struct {
        const char *name;
        double scale;
    } UNITS[] = {{"m", 1},     {"cm", 100},        {"mm", 1000},      {"um", 1e6},
                 {"km", 1e-3}, {"in", 1 / 0.0254}, {"ft", 1 / 0.3048}};
    (void)arena;
    char *end;
    double scale = strtod(text, &end);
    scale = *end ? NAN : scale;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (!strcasecmp(text, UNITS[i].name))
            scale = UNITS[i].scale;
    *(double *)field = scale;
    return (scale >= 1e-12 && scale <= 1e12) ||
           fail(error, "\"%s\" is not m, cm, mm, um, km, in, ft or a number of units a metre",
                text);
}
