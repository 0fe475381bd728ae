#include "tasks/depth/steady.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/filter.h"
#include "image/resize.h"
#include "tasks/camera.h"
#include "tasks/depth/outputs.h"
#include "tasks/median.h"

#include <string.h>

/* In ln(depth). Beyond what looming explains, the scale follows a share of the model's change, and
 * at most a step a frame. Of a disagreement past the leash it follows that share in full. */
static const float FOLLOWED = 0.1F, LARGEST_STEP = 0.005F, LEASH = 0.5F;
/* A pixel keeps this share of its past, but half of that at these differences in ln(depth) and in
 * colour, and soon none beyond them. */
static const float KEPT = 0.75F, OTHER_DEPTH = 0.1F, OTHER_COLOUR = 30;
/* A model's flicker may be larger, but it is smooth, while what moves has an outline. These are the
 * size, and the roughness, at which a change counts half towards the broad correction. */
static const float LARGEST_FLICKER = 0.5F, ROUGH = 0.03F, KEPT_BROAD = 0.88F;
static const float NEAR_SIGMA = 1, BROAD_SIGMA = 3; /* in a thumbnail's pixels */
/* With fewer textured blocks a frame is blank, as in a fade, and tells little of the scene. */
enum { TELLING_BLOCKS = 8 };

typedef struct {
    Plane log_depth;
    Thumbnail thumbnail;
    Motion motion;
} Frame;

static Frame *frame_of(const Query *query, Plane depth, Arena *arena) {
    Frame *frame = NEW(arena, Frame, 1);
    Plane few = plane_resize_nearest(depth, THUMB_WIDTH, THUMB_HEIGHT, arena);
    bool *is_empty = NEW(arena, bool, THUMB_PIXELS);
    frame->log_depth = plane_new(arena, THUMB_WIDTH, THUMB_HEIGHT);
    for (size_t i = 0; i < THUMB_PIXELS; i++) {
        frame->log_depth.values[i] = logf(few.values[i]);
        is_empty[i] = isinf(few.values[i]);
    }
    /* Skylines and bars look alike on both sides of a cut. */
    thumbnail_make(query->photo, is_empty, arena, &frame->thumbnail);
    return frame;
}

/* Gives ln of the factor by which that changes the depth. */
static float share_camera(VideoPast *past, bool is_afresh, Camera *camera) {
    if (is_afresh)
        past->focal = camera->fx;
    if (camera->source != FOCAL_ESTIMATED)
        return 0;
    float change = (float)log(past->focal / camera->fx);
    camera->fx = camera->fy = past->focal;
    return change;
}

static float falloff(float ratio) {
    return 1 / (1 + ratio * ratio * ratio * ratio);
}

/* How much farther each pixel was in the last answer, and how surely it is the same thing. */
static void compare_with_past(const VideoPast *past, const Frame *frame, float *excess,
                              float *likeness) {
    for (int y = 0, i = 0; y < THUMB_HEIGHT; y++)
        for (int x = 0; x < THUMB_WIDTH; x++, i++) {
            Origin origin =
                motion_origin(&past->thumbnail, &frame->thumbnail, &frame->motion, x, y);
            excess[i] = likeness[i] = 0;
            if (origin.pixel < 0 || isinf(past->log_depth[origin.pixel]) ||
                isinf(frame->log_depth.values[i]))
                continue;
            excess[i] = past->log_depth[origin.pixel] - frame->log_depth.values[i];
            likeness[i] = falloff((float)origin.colour / OTHER_COLOUR);
        }
}

static float usual_excess(const float *excess, const float *likeness, Arena *arena) {
    float *known = NEW(arena, float, THUMB_PIXELS);
    size_t count = 0;
    for (size_t i = 0; i < THUMB_PIXELS; i++) {
        known[count] = excess[i];
        count += likeness[i] > 0;
    }
    return count ? (float)median_of(known, count, arena) : NAN;
}

static float scale_step(float disagreement) {
    float slack = disagreement - CLAMP(disagreement, -LEASH, LEASH);
    return CLAMP(FOLLOWED * disagreement, -LARGEST_STEP, LARGEST_STEP) + FOLLOWED * slack;
}

/* In ln(depth): one change for the whole frame, and what each thumbnail pixel adds to it. */
typedef struct {
    float whole;
    Plane local; /* optional */
} Correction;

static float minmod(float a, float b) {
    return a * b > 0 ? (fabsf(a) < fabsf(b) ? a : b) : 0;
}

/* The mean of the excess over a wide area, where it is smooth and the picture has not changed. */
static Plane broad_part(Plane excess, Plane likeness, Arena *arena) {
    const float least_support = 0.1F;
    const float *near_excess = plane_blur(excess, NEAR_SIGMA, arena).values;
    Plane weights = plane_blur(likeness, NEAR_SIGMA, arena);
    Plane sums = plane_new(arena, THUMB_WIDTH, THUMB_HEIGHT);
    for (size_t i = 0; i < THUMB_PIXELS; i++) {
        float own = excess.values[i];
        weights.values[i] *= weights.values[i] * likeness.values[i] *
                             falloff((own - near_excess[i]) / ROUGH) *
                             falloff(own / LARGEST_FLICKER);
        sums.values[i] = weights.values[i] * own;
    }
    sums = plane_blur(sums, BROAD_SIGMA, arena);
    weights = plane_blur(weights, BROAD_SIGMA, arena);
    for (size_t i = 0; i < THUMB_PIXELS; i++)
        sums.values[i] /= weights.values[i] + least_support;
    return sums;
}

static void follow_past(const VideoPast *past, const Frame *frame, Arena *arena,
                        Correction *correction) {
    Plane excess = plane_new(arena, THUMB_WIDTH, THUMB_HEIGHT);
    Plane likeness = plane_new(arena, THUMB_WIDTH, THUMB_HEIGHT);
    compare_with_past(past, frame, excess.values, likeness.values);
    float usual = usual_excess(excess.values, likeness.values, arena);
    if (isnan(usual))
        return;
    float expected = usual - frame->motion.looming;
    correction->whole = expected + scale_step(correction->whole - expected);
    /* A change is flicker only as far as it shows both along the motion and in place. So shifts of
     * whole pixels add nothing to a slope, and the ground does not lag as it passes. */
    for (size_t i = 0; i < THUMB_PIXELS; i++)
        excess.values[i] = likeness.values[i] > 0
                               ? minmod(excess.values[i] - usual,
                                        past->log_depth[i] - frame->log_depth.values[i] - usual)
                               : 0;
    const float *broad = broad_part(excess, likeness, arena).values;
    for (size_t i = 0; i < THUMB_PIXELS; i++) {
        float own = excess.values[i] - broad[i];
        excess.values[i] =
            KEPT_BROAD * broad[i] + KEPT * likeness.values[i] * falloff(own / OTHER_DEPTH) * own;
    }
    correction->local = plane_blur(excess, 0.6F, arena);
}

KERNEL static void multiply_depth(float *restrict depth, const float *factors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float metres = CLAMP(depth[i] * factors[i], DEPTH_NEAREST, DEPTH_FARTHEST);
        depth[i] = depth[i] < INFINITY ? metres : INFINITY;
    }
}

static void correct(Correction correction, Frame *frame, Facets facets, Plane depth, Arena *arena) {
    Plane factors = plane_new(arena, THUMB_WIDTH, THUMB_HEIGHT);
    bool bends = correction.local.values && !facets.count; /* planes stay planes */
    for (size_t i = 0; i < THUMB_PIXELS; i++) {
        float change = correction.whole + (bends ? correction.local.values[i] : 0);
        frame->log_depth.values[i] += change;
        factors.values[i] = expf(change);
    }
    multiply_depth(depth.values, plane_resize(factors, depth.width, depth.height, arena).values,
                   PIXELS(depth));
    for (int region = 0; region < facets.count; region++)
        for (int axis = 0; axis < 3; axis++)
            facets.alpha[region][axis] /= factors.values[0];
}

/* It starts with room at both ends, and creeps only while the depths leave it or use little of it.
 */
static DisparityRange hold_range(VideoPast *past, bool is_afresh, DepthExtremes extremes) {
    const double room = 1.25, least_use = 0.4, creep = 0.01;
    DisparityRange own = disparity_range(extremes);
    double white = 1 / own.near, black = 1 / own.far, span = past->white - past->black;
    double step = is_afresh ? INFINITY : creep * span;
    bool is_wasted = is_afresh || white - black < least_use * span;
    if (is_wasted || white > past->white)
        past->white += CLAMP(white * room - past->white, -step, step);
    if (is_wasted || black < past->black)
        past->black += CLAMP(black / room - past->black, -step, step);
    return (DisparityRange){1 / past->white, 1 / past->black};
}

void depth_steady(VideoPast *past, const Query *query, Arena *arena, Prediction *prediction) {
    DepthExtra *extra = NEW_COPY(arena, DepthExtra, prediction->extra, 1);
    prediction->extra = extra;
    ArenaMark mark = arena_mark(arena);
    Frame *frame = frame_of(query, prediction->depth, arena);
    bool begins_shot = query->width != past->width || query->height != past->height;
    if (!begins_shot) {
        motion_find(&past->thumbnail, &frame->thumbnail, &frame->motion);
        begins_shot = frame->motion.is_cut;
    }
    bool tells = frame->thumbnail.textured_count >= TELLING_BLOCKS;
    bool is_afresh = begins_shot || (tells && !past->has_told);
    past->has_told = tells || (!is_afresh && past->has_told);
    Correction correction = {.whole = share_camera(past, is_afresh, &extra->camera)};
    if (!is_afresh && !query->anchor_count) { /* the user's own distances stand */
        follow_past(past, frame, arena, &correction);
        correct(correction, frame, extra->facets, prediction->depth, arena);
    }
    past->shots += begins_shot;
    past->width = query->width;
    past->height = query->height;
    past->thumbnail = frame->thumbnail;
    memcpy(past->log_depth, frame->log_depth.values, sizeof past->log_depth);
    arena_rewind(arena, mark);
    extremes_update(&extra->extremes, prediction->depth);
    extra->shot_range = hold_range(past, is_afresh, extra->extremes);
    json_object_update_new(prediction->json, json_pack("{s:f, s:o, s:I, s:I}", "depth_scale",
                                                       depth_png_scale(extra->extremes), "camera",
                                                       camera_json(extra->camera), "frame",
                                                       (json_int_t)past->frames++, "shot",
                                                       (json_int_t)past->shots - 1));
}
