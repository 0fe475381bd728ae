#include "tasks/depth/conform.h"

#include "base/numeric.h"
#include "tasks/depth/protocol.h"
#include "tasks/median.h"

/* A fit can put a pixel behind the camera. */
static const double NEAREST_METRES = 1e-3;

/* Interpolating would spread an infinite sky over its neighbours. */
static Plane at_photo_size(Plane map, const Sample *sample, Arena *arena) {
    if (map.width == sample->width && map.height == sample->height)
        return map;
    bool finite = true;
    for (size_t i = 0; i < PIXELS(map); i++)
        finite &= isfinite(map.values[i]) != 0;
    return (finite ? plane_resize : plane_resize_nearest)(map, sample->width, sample->height,
                                                          arena);
}

static bool is_positive(Plane map) {
    bool positive = true;
    for (size_t i = 0; i < PIXELS(map); i++)
        positive &= map.values[i] > 0;
    return positive;
}

bool relative_map_conform(const Sample *sample, Arena *arena, Prediction *prediction,
                          Error *error) {
    bool numbers = true;
    for (size_t i = 0; i < PIXELS(prediction->depth); i++)
        numbers &= prediction->depth.values[i] > -INFINITY;
    if (!numbers)
        return fail(error, "%s: a predicted depth is not a number", prediction->source);
    prediction->depth = at_photo_size(prediction->depth, sample, arena);
    return true;
}

/* Finite guesses beside the truths that are scored. */
typedef struct {
    float *guesses, *truths;
    size_t count;
} Matches;

static void match(Matches *matches, float guess, float truth, float limit) {
    if (truth > 0 && truth < limit && isfinite(guess)) {
        matches->guesses[matches->count] = guess;
        matches->truths[matches->count++] = truth;
    }
}

static bool find_matches(const Protocol *protocol, const Sample *sample, Plane guess, Arena *arena,
                         Matches *matches, Error *error) {
    bool has_map = sample_has(sample, PART_DEPTH);
    size_t most = has_map ? PIXELS(guess) : sample->notes.point_count;
    *matches = (Matches){NEW(arena, float, most), NEW(arena, float, most), 0};
    if (!has_map) {
        for (size_t i = 0; i < most; i++) {
            KnownPoint point = sample->notes.points[i];
            match(matches, guess.values[lrint(point.y) * guess.width + lrint(point.x)],
                  (float)point.metres, NO_CAP);
        }
        return true;
    }
    Plane truth;
    if (!sample_depth(sample, arena, &truth, error))
        return false;
    truth = plane_resize_nearest(truth, guess.width, guess.height, arena);
    ScoredArea area = protocol_area(protocol, (Size){guess.width, guess.height});
    for (long y = area.top; y < area.bottom; y++)
        for (long i = y * guess.width + area.left; i < y * guess.width + area.right; i++)
            match(matches, guess.values[i], truth.values[i], protocol->truth_limit);
    return true;
}

typedef struct {
    double scale, shift;
} Line;

static Line least_squares(Matches matches, bool inverse) {
    double x = 0, y = 0, xx = 0, xy = 0, n = (double)matches.count, origin = matches.guesses[0];
    for (size_t i = 0; i < matches.count; i++) {
        double guess = matches.guesses[i] - origin;
        double truth = inverse ? 1.0 / matches.truths[i] : matches.truths[i];
        x += guess, y += truth, xx += guess * guess, xy += guess * truth;
    }
    /* A map that runs backwards gets no credit for it. */
    double spread = xx - x * x / n, scale = spread > 0 ? fmax((xy - x * y / n) / spread, 0) : 0;
    return (Line){scale, y / n - scale * (x / n + origin)};
}

/* With nothing to fit, only the order is scored, and any rising line that stays positive serves. */
static Line keep_order(Plane guess) {
    float least = 1;
    for (size_t i = 0; i < PIXELS(guess); i++)
        least = MIN(least, guess.values[i]);
    return (Line){1, least > 0 ? 0 : 0.01 - least};
}

static bool align(const ScoreSettings *settings, const Sample *sample, Arena *arena, Plane *depth,
                  Error *error) {
    const Protocol *protocol = protocol_of(settings);
    bool inverse = settings->alignment == ALIGN_INVERSE;
    Plane aligned = plane_new(arena, depth->width, depth->height);
    ArenaMark mark = arena_mark(arena);
    Matches matches;
    if (!find_matches(protocol, sample, *depth, arena, &matches, error))
        return false;
    /* Without a cap, a few inverse depths fitted to about 0 would outweigh all other pixels. */
    float cap = protocol->cap == NO_CAP && matches.count ? 0 : protocol->cap;
    for (size_t i = 0; protocol->cap == NO_CAP && i < matches.count; i++)
        cap = MAX(cap, matches.truths[i]);
    Line line = !matches.count ? keep_order(*depth)
                : settings->alignment != ALIGN_MEDIAN
                    ? least_squares(matches, inverse)
                    : (Line){median_of(matches.truths, matches.count, arena) /
                                 median_of(matches.guesses, matches.count, arena),
                             0};
    for (size_t i = 0; i < PIXELS(aligned); i++) {
        double guess = depth->values[i];
        double fitted = isfinite(guess) ? line.scale * guess + line.shift : guess;
        fitted = inverse ? 1 / MAX(fitted, 1.0 / cap) : fitted;
        aligned.values[i] = (float)MAX(fitted, matches.count ? NEAREST_METRES : 1e-30);
    }
    arena_rewind(arena, mark);
    *depth = aligned;
    return true;
}

static Plane inverted(Plane depth, Arena *arena) {
    Plane inverse = plane_new(arena, depth.width, depth.height);
    for (size_t i = 0; i < PIXELS(depth); i++)
        inverse.values[i] = 1 / depth.values[i];
    return inverse;
}

bool depth_conform(const void *predictor, const Sample *sample, const ScoreSettings *settings,
                   Arena *arena, Prediction *prediction, Error *error) {
    bool shifts = settings->alignment == ALIGN_AFFINE || settings->alignment == ALIGN_INVERSE;
    if (shifts) /* sigma is a ratio of depths, which a shift changes */
        prediction->uncertainty = (Plane){0};
    if (!predictor) {
        if (!shifts && !is_positive(prediction->depth))
            return fail(error,
                        "%s: a predicted depth is not positive. For a map that is right only up "
                        "to a scale and a shift, give --align affine or inverse",
                        prediction->source);
        if (!is_positive(prediction->uncertainty))
            return fail(error, "%s: a value in its uncertainty.npy is not positive",
                        prediction->source);
        if (!relative_map_conform(sample, arena, prediction, error))
            return false;
        if (prediction->uncertainty.values)
            prediction->uncertainty = at_photo_size(prediction->uncertainty, sample, arena);
    } else if (settings->alignment == ALIGN_INVERSE) {
        prediction->depth = inverted(prediction->depth, arena);
    }
    return settings->alignment == ALIGN_NONE ||
           align(settings, sample, arena, &prediction->depth, error);
}
