#include "tasks/depth/enlarge.h"

#include "base/logarithm.h"
#include "image/bands.h"
#include "tasks/depth/jumps.h"
#include "tasks/depth/snap.h"

/* The most pixels of the photograph that guide an outline, for each of the estimate's. */
enum { GUIDE_PIXELS = 16 };

/* Writes NaN as the farthest depth. */
static INLINE float depth_of(float inverse) {
    inverse = inverse > 1 / DEPTH_FARTHEST ? inverse : 1 / DEPTH_FARTHEST;
    return 1 / MIN(inverse, 1 / DEPTH_NEAREST);
}

KERNEL static void invert(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = depth_of(values[i]);
}

static void draw_facets(const Facets *facets, const Query *query, Plane depth, Arena *arena) {
    int width = depth.width, height = depth.height;
    ArenaMark mark = arena_mark(arena);
    LabelMap regions = label_map_resize(facets->regions, width, height, arena);
    Camera camera = query->camera;
    float *ray_x = NEW(arena, float, width);
    for (int x = 0; x < width; x++)
        ray_x[x] = (float)((position_in(x, width, query->width) - camera.cx) / camera.fx);
#pragma omp parallel for schedule(static)
    for (int y = 0; y < height; y++) {
        float ray_y = (float)((position_in(y, height, query->height) - camera.cy) / camera.fy);
        float *row = depth.values + (size_t)y * width;
        for (int x = 0; x < width; x++) {
            const float *alpha = facets->alpha[regions.ids[(size_t)y * width + x]];
            row[x] = alpha[0] * ray_x[x] + alpha[1] * ray_y + alpha[2];
        }
        invert(row, width);
    }
    arena_rewind(arena, mark);
}

Plane facets_render(const Facets *facets, const Query *query, int width, int height, Arena *arena) {
    Plane depth = plane_new(arena, width, height);
    draw_facets(facets, query, depth, arena);
    return depth;
}

static void enlarge_inverse(Plane logs, Image photo, Plane large, Arena *arena) {
    Plane inverse = plane_new(arena, logs.width, logs.height);
    for (size_t i = 0; i < PIXELS(logs); i++)
        inverse.values[i] = 1 / depth_of(expf(-logs.values[i]));
    plane_resize_into(inverse, large, arena);
    sharpen_jumps(inverse, photo, large);
}

/* A row of each is made and used while it is in the cache. One that is absent is zeroed. */
enum { MIDDLE, GAP, SIDE, SKY, MAPS };

KERNEL static void remove_sides(const float *logs, const float *gaps, const float *sides,
                                size_t count, float *restrict middles) {
    for (size_t i = 0; i < count; i++)
        middles[i] = logs[i] - gaps[i] * side_share(sides[i], gaps[i]);
}

/* Both surfaces are smooth, so they enlarge well, and so do the odds that choose between them. */
static void part_surfaces(const DepthEstimate *estimate, Image photo, Plane *maps, Arena *arena) {
    Plane logs = estimate->log_depth, side = estimate->side;
    maps[GAP] = estimate->gap;
    maps[MIDDLE] = plane_new(arena, logs.width, logs.height);
    remove_sides(logs.values, maps[GAP].values, side.values, PIXELS(logs), maps[MIDDLE].values);
    Size guide = size_within(photo.width, photo.height, GUIDE_PIXELS * PIXELS(side)),
         cells = size_within(side.width, side.height, PIXELS(side) / 4);
    photo = image_resize(photo, guide.width, guide.height, arena);
    Plane gaps = plane_resize(estimate->gap, cells.width, cells.height, arena);
    maps[SIDE] =
        snap_outline(plane_resize(side, cells.width, cells.height, arena), &gaps, photo, arena);
    if (maps[SKY].values)
        maps[SKY] = snap_outline(maps[SKY], NULL, photo, arena);
}

KERNEL static void join_surfaces(const float *middles, const float *gaps, const float *sides,
                                 size_t count, float *restrict depths) {
    const float bound = 40; /* on ln(depth), also for NaN */
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float level = middles[i] + gaps[i] * side_share(sides[i], gaps[i]);
        depths[i] = fabsf(level) < bound ? level : copysignf(bound, level);
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float depth = quick_exp(depths[i]);
        depths[i] = CLAMP(depth, DEPTH_NEAREST, DEPTH_FARTHEST);
    }
}

KERNEL static void clear_sky(float *restrict depth, const float *sky, size_t count) {
    for (size_t i = 0; i < count; i++)
        depth[i] = sky[i] > 0 ? INFINITY : depth[i];
}

/* Without two surfaces, `depth` comes with inverse depths. */
static void finish_rows(const Plane *maps, Plane depth, Arena *arena) {
    Bands bands = bands_of(depth.height, PIXELS(depth));
    size_t width = depth.width;
    struct {
        RowResizer *resizers[MAPS];
        float *rows[MAPS];
    } *works = arena_zeroed(arena, bands.count, sizeof *works);
    for (int band = 0; band < bands.count; band++) {
        for (int map = 0; map < MAPS; map++) {
            if (maps[map].values)
                works[band].resizers[map] =
                    row_resizer_new(maps[map], depth.width, depth.height, arena);
            works[band].rows[map] = NEW(arena, float, width);
        }
    }
#pragma omp parallel for if (bands.count > 1)
    for (int band = 0; band < bands.count; band++) {
        float *const *rows = works[band].rows;
        for (int y = band_start(bands, band); y < band_start(bands, band + 1); y++) {
            float *row = depth.values + y * width;
            for (int map = 0; map < MAPS; map++)
                if (maps[map].values)
                    resize_row(works[band].resizers[map], y, rows[map]);
            if (maps[MIDDLE].values)
                join_surfaces(rows[MIDDLE], rows[GAP], rows[SIDE], width, row);
            else
                invert(row, width);
            if (maps[SKY].values)
                clear_sky(row, rows[SKY], width);
        }
    }
}

void depth_enlarge_into(const DepthEstimate *estimate, const Query *query, Plane depth,
                        Arena *arena) {
    if (estimate->facets.count) {
        draw_facets(&estimate->facets, query, depth, arena);
        return;
    }
    ArenaMark mark = arena_mark(arena);
    Plane maps[MAPS] = {[SKY] = estimate->sky};
    if (estimate->side.values)
        part_surfaces(estimate, query->photo, maps, arena);
    else
        enlarge_inverse(estimate->log_depth, query->photo, depth, arena);
    finish_rows(maps, depth, arena);
    arena_rewind(arena, mark);
}

Plane depth_enlarge(const DepthEstimate *estimate, const Query *query, Arena *arena) {
    Plane depth = plane_new(arena, query->width, query->height);
    depth_enlarge_into(estimate, query, depth, arena);
    return depth;
}
