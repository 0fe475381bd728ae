#include "tasks/depth/anchors.h"

#include "base/numeric.h"
#include "image/resize.h"
#include "solve/cholesky.h"
#include "tasks/depth/enlarge.h"

enum { CORRECTED_PIXELS = 160 * 120, SIGMA_PIXELS = 40 * 30 };

/* The parts of the error that fade with unlikeness: each one's variance in ln(depth), and the
 * differences in place (in diagonals), ln(depth) and colour over which it fades. */
static const struct {
    float variance, place, depth, colour;
} LOCAL_PARTS[] = {{0.035f, 0.30f, 0.6f, 300}, {0.020f, 0.10f, 0.25f, 70}};
static const float SLOPE_VARIANCE = 0.06f, TILT_VARIANCE = 0.5f, ANCHOR_VARIANCE = 1e-4f;
/* The scale is left free, since a model can be off by any factor. The usual variance is the share
 * that it has in a model's sigma. */
static const double FREE_SCALE_VARIANCE = 1e5, USUAL_SCALE_VARIANCE = 0.05;

typedef struct {
    float x, y, log_depth, colour[3];
} Site;

/* The estimate and the photograph at one size. */
typedef struct {
    Plane log_depth;
    Image colours;
    float level;          /* the mean log depth */
    float step_x, step_y; /* a pixel, in diagonals */
} Canvas;

typedef struct {
    int count;
    Site *sites;
    double *factor, *weights;
} Process;

static Site site_at(const Canvas *canvas, int x, int y) {
    size_t i = (size_t)y * canvas->log_depth.width + x;
    const uint8_t *rgb = canvas->colours.rgb + 3 * i;
    return (Site){((float)x - (float)canvas->log_depth.width / 2) * canvas->step_x,
                  ((float)y - (float)canvas->log_depth.height / 2) * canvas->step_y,
                  canvas->log_depth.values[i] - canvas->level,
                  {rgb[0], rgb[1], rgb[2]}};
}

static float shape_covariance(const Site *a, const Site *b) {
    float place = (float)(square(a->x - b->x) + square(a->y - b->y));
    float depth = (float)square(a->log_depth - b->log_depth), colour = 0;
    for (int channel = 0; channel < 3; channel++)
        colour += (float)square(a->colour[channel] - b->colour[channel]);
    /* Bounded, so that an anchor on a far hill does not rescale the foreground many times over. */
    float sum = SLOPE_VARIANCE * CLAMP(a->log_depth, -1, 1) * CLAMP(b->log_depth, -1, 1);
    sum += TILT_VARIANCE * (a->x * b->x + a->y * b->y);
    for (size_t i = 0; i < COUNT_OF(LOCAL_PARTS); i++) {
        float apart = sqrtf(3 * (place / (float)square(LOCAL_PARTS[i].place) +
                                 depth / (float)square(LOCAL_PARTS[i].depth) +
                                 colour / (float)square(LOCAL_PARTS[i].colour)));
        sum += LOCAL_PARTS[i].variance * (1 + apart) * expf(-apart); /* Matern's 3/2 */
    }
    return sum;
}

static double covariance(const Site *a, const Site *b) {
    return FREE_SCALE_VARIANCE + shape_covariance(a, b);
}

static float depth_at(Plane depth, Anchor anchor) {
    return depth.values[(size_t)pixel_in(anchor.y, depth.height, depth.height) * depth.width +
                        pixel_in(anchor.x, depth.width, depth.width)];
}

static bool check_anchor(Anchor anchor, const Query *query, Plane unanchored, Error *error) {
    double x = query->left + anchor.x, y = query->top + anchor.y;
    if (!(anchor.metres >= DEPTH_NEAREST && anchor.metres <= DEPTH_FARTHEST))
        return fail(error, "the anchor at %g,%g is %g m away; it must be from %g to %g m", x, y,
                    anchor.metres, DEPTH_NEAREST, DEPTH_FARTHEST);
    if (depth_at(unanchored, anchor) == INFINITY)
        return fail(error, "the anchor at %g,%g lies in what the model takes for sky", x, y);
    return true;
}

/* A coarse map is refined first, so that the correction can pass through each of several anchors.
 * That would blur the jump between two surfaces. */
static Canvas canvas_of(const DepthEstimate *estimate, const Query *query, Arena *arena) {
    Plane logs = estimate->log_depth;
    LabelMap regions = estimate->facets.regions;
    if (regions.ids) {
        logs = facets_render(&estimate->facets, query, regions.width, regions.height, arena);
        for (size_t i = 0; i < PIXELS(logs); i++)
            logs.values[i] = logf(logs.values[i]);
    } else if (query->anchor_count > 1 && !estimate->gap.values &&
               PIXELS(logs) < CORRECTED_PIXELS / 4) {
        Size size = size_within(query->width, query->height, CORRECTED_PIXELS);
        logs = plane_resize(logs, size.width, size.height, arena);
    }
    double sum = 0, diagonal = hypot(query->width, query->height);
    for (size_t i = 0; i < PIXELS(logs); i++)
        sum += logs.values[i];
    return (Canvas){logs, image_resize(query->photo, logs.width, logs.height, arena),
                    (float)(sum / (double)PIXELS(logs)),
                    (float)(query->width / diagonal / logs.width),
                    (float)(query->height / diagonal / logs.height)};
}

static bool condition(const Canvas *canvas, const Query *query, Plane unanchored, Arena *arena,
                      Process *process) {
    int count = (int)query->anchor_count;
    *process = (Process){count, NEW(arena, Site, count), NEW(arena, double, count *count),
                         NEW(arena, double, count)};
    for (int i = 0; i < count; i++) {
        Anchor anchor = query->anchors[i];
        Site *site = &process->sites[i];
        *site = site_at(canvas, pixel_in(anchor.x, query->width, canvas->log_depth.width),
                        pixel_in(anchor.y, query->height, canvas->log_depth.height));
        /* Beside a jump, the canvas may hold the other side's depth. */
        float log_depth = logf(depth_at(unanchored, anchor));
        site->log_depth = log_depth - canvas->level;
        process->weights[i] = log(anchor.metres) - log_depth;
        for (int j = 0; j <= i; j++)
            process->factor[i * count + j] = covariance(site, &process->sites[j]);
        process->factor[i * count + i] += ANCHOR_VARIANCE;
    }
    if (!cholesky_factor(process->factor, count))
        return false;
    cholesky_solve(process->factor, count, process->weights);
    return true;
}

static float correction_at(const Process *process, Site site) {
    double sum = 0;
    for (int i = 0; i < process->count; i++)
        sum += process->weights[i] * covariance(&site, &process->sites[i]);
    return (float)sum;
}

static void shrink_sigma(const Process *process, const Canvas *canvas, Plane sigma, Arena *arena) {
    Plane logs = canvas->log_depth;
    Size size = size_within(logs.width, logs.height, SIGMA_PIXELS);
    Plane shares = plane_new(arena, size.width, size.height);
    for (int i = 0; i < size.width * size.height; i++) {
        int x = i % size.width, y = i / size.width;
        Site site = site_at(canvas, pixel_in(x, size.width, logs.width),
                            pixel_in(y, size.height, logs.height));
        double links[MOST_ANCHORS], solved[MOST_ANCHORS], explained = 0;
        for (int j = 0; j < process->count; j++)
            solved[j] = links[j] = covariance(&site, &process->sites[j]);
        cholesky_solve(process->factor, process->count, solved);
        for (int j = 0; j < process->count; j++)
            explained += links[j] * solved[j];
        double share = (covariance(&site, &site) - explained) /
                       (USUAL_SCALE_VARIANCE + shape_covariance(&site, &site));
        shares.values[i] = (float)sqrt(CLAMP(share, 0.01, 1));
    }
    shares = plane_resize(shares, sigma.width, sigma.height, arena);
    for (size_t i = 0; i < PIXELS(sigma); i++)
        sigma.values[i] *= shares.values[i];
}

/* Two surfaces get a correction each, so the jump between them stays whole. */
static void correct_gaps(const Process *process, const Canvas *canvas, DepthEstimate *estimate,
                         Arena *arena) {
    const float least_gap = 0.05F;
    Plane gaps = estimate->gap, sides = estimate->side;
    size_t width = gaps.width;
    gaps.values = NEW_COPY(arena, float, gaps.values, PIXELS(gaps));
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < PIXELS(gaps); i++) {
        float gap = gaps.values[i];
        if (fabsf(gap) < least_gap)
            continue;
        Site near = site_at(canvas, (int)(i % width), (int)(i / width)), far = near;
        near.log_depth -= gap * (side_share(sides.values[i], gap) + 0.5F);
        far.log_depth = near.log_depth + gap;
        gaps.values[i] += correction_at(process, far) - correction_at(process, near);
    }
    estimate->gap = gaps;
}

/* A facet takes the mean correction at its own anchors, or else over its pixels. */
static void correct_facets(const Facets *facets, Plane corrections, const Query *query,
                           Arena *arena) {
    const double anchor_weight = 1e9;
    double *sums = NEW_ZERO(arena, double, facets->count);
    double *weights = NEW_ZERO(arena, double, facets->count);
    for (size_t i = 0; i < PIXELS(corrections); i++) {
        sums[facets->regions.ids[i]] += corrections.values[i];
        weights[facets->regions.ids[i]]++;
    }
    for (size_t k = 0; k < query->anchor_count; k++) {
        Anchor anchor = query->anchors[k];
        size_t i =
            (size_t)pixel_in(anchor.y, query->height, corrections.height) * corrections.width +
            pixel_in(anchor.x, query->width, corrections.width);
        sums[facets->regions.ids[i]] += anchor_weight * corrections.values[i];
        weights[facets->regions.ids[i]] += anchor_weight;
    }
    for (int region = 0; region < facets->count; region++)
        for (int axis = 0; axis < 3; axis++)
            facets->alpha[region][axis] *= (float)exp(-sums[region] / MAX(weights[region], 1));
}

bool anchors_apply(const Query *query, Arena *arena, DepthEstimate *estimate, Error *error) {
    if (query->anchor_count > MOST_ANCHORS)
        return fail_usage(error, "%zu anchors are too many; the most is %d", query->anchor_count,
                          MOST_ANCHORS);
    Plane unanchored = depth_enlarge(estimate, query, arena);
    for (size_t i = 0; i < query->anchor_count; i++)
        if (!check_anchor(query->anchors[i], query, unanchored, error))
            return false;
    Canvas canvas = canvas_of(estimate, query, arena);
    Process process;
    if (!condition(&canvas, query, unanchored, arena, &process))
        return fail(error, "the model's depths cannot be fitted to the anchors");
    Plane corrected = plane_new(arena, canvas.log_depth.width, canvas.log_depth.height);
#pragma omp parallel for schedule(static)
    for (int y = 0; y < corrected.height; y++)
        for (int x = 0; x < corrected.width; x++)
            corrected.values[(size_t)y * corrected.width + x] =
                correction_at(&process, site_at(&canvas, x, y));
    if (estimate->sigma.values)
        shrink_sigma(&process, &canvas, estimate->sigma, arena);
    if (estimate->facets.regions.ids) {
        correct_facets(&estimate->facets, corrected, query, arena);
        return true;
    }
    if (estimate->gap.values)
        correct_gaps(&process, &canvas, estimate, arena);
    for (size_t i = 0; i < PIXELS(corrected); i++)
        corrected.values[i] += canvas.log_depth.values[i];
    estimate->log_depth = corrected;
    return true;
}
