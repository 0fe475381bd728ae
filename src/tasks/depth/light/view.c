#include "tasks/depth/light/view.h"

#include "base/numeric.h"
#include "regions/superpixels.h"
#include "tasks/depth/light/figure.h"

#include <stdlib.h>
#include <string.h>

static Size working_size(Size full) {
    double aspect = CLAMP((double)full.width / full.height, 1 / 3.0, 3);
    int rows = (int)(sqrt(MOST_CELLS / aspect) + 1e-6);
    int columns = MIN((int)lround(rows * aspect), MOST_CELLS / rows);
    return (Size){CELL * columns, CELL * rows};
}

/* The lines of pixels parallel to one side of an image, from that side inward. */
typedef struct {
    uint8_t *first;
    ptrdiff_t inward, along;
    int length;
} Margin;

static bool is_frame_line(Margin margin, int line) {
    const uint8_t *colour = margin.first + margin.length / 2 * margin.along;
    int alike = 0;
    for (int i = 0; i < margin.length; i++)
        alike += abs(margin.first[line * margin.inward + i * margin.along + 1] - colour[1]) < 20;
    return (colour[1] > 235 || colour[1] < 20) && alike > margin.length * 3 / 4;
}

/* A thin white or black frame tells which set a picture is from, and nothing of its depth. It is
 * painted over with the reflection of what lies within. */
static void hide_frame(Margin margin) {
    const int widest = CELL;
    int width = 0;
    while (width <= widest && is_frame_line(margin, width))
        width++;
    if (width == 0 || width > widest)
        return;
    for (int line = 0; line <= width; line++)
        for (int i = 0; i < margin.length; i++) {
            uint8_t *edge = margin.first + i * margin.along;
            memcpy(edge + line * margin.inward, edge + (2 * width + 1 - line) * margin.inward, 3);
        }
}

static Image working_photo(Image photo, Size size, Arena *arena) {
    Image small = image_resize(photo, size.width, size.height, arena);
    if (small.rgb == photo.rgb)
        small.rgb = NEW_COPY(arena, uint8_t, photo.rgb, 3 * PIXELS(photo));
    ptrdiff_t row = 3 * size.width;
    hide_frame((Margin){small.rgb, row, 3, size.width});
    hide_frame((Margin){small.rgb + (size.height - 1) * row, -row, 3, size.width});
    hide_frame((Margin){small.rgb, 3, row, size.height});
    hide_frame((Margin){small.rgb + row - 3, -3, row, size.height});
    return small;
}

static void segment_by_edges(DepthView *view, const EdgeDetector *detector, Arena *arena) {
    static const double DETAIL[SEGMENT_LEVELS] = {0.9, 0};
    const Hierarchy *hierarchy = edge_detect(detector, view->photo, arena);
    view->belief = edge_belief(hierarchy, arena);
    for (int level = 0; level < SEGMENT_LEVELS; level++)
        view->segments[level] =
            edge_segments(hierarchy, DETAIL[level], arena, &view->segment_counts[level]);
}

static void segment_by_colour(DepthView *view, Arena *arena) {
    /* Hardly any blur, which would leave slivers along every edge. */
    static const SuperpixelSettings SETTINGS[SEGMENT_LEVELS] = {{0.3f, 150, 60}, {0.3f, 500, 300}};
    Superpixels found[SEGMENT_LEVELS];
    superpixels_find(view->photo, SETTINGS, SEGMENT_LEVELS, arena, found);
    int width = view->photo.width, height = view->photo.height;
    view->belief = (Plane){width, height, NEW_ZERO(arena, float, PIXELS(view->photo))};
    for (int level = 0; level < SEGMENT_LEVELS; level++) {
        const int32_t *ids = found[level].map.ids;
        view->segments[level] = found[level].map;
        view->segment_counts[level] = found[level].count;
        for (int y = 0, i = 0; y < height; y++)
            for (int x = 0; x < width; x++, i++)
                if (ids[i] != ids[i + (x + 1 < width)] ||
                    ids[i] != ids[i + (y + 1 < height) * width])
                    view->belief.values[i] += 0.15f + 0.2f * (float)level;
    }
}

/* Least squares on the steps between neighbours, by Gauss and Seidel's sweeps. */
static void fit_relief(const Ordering *ordering, float *relief) {
    const SegmentGraph *graph = &ordering->graph;
    for (int sweep = 0; sweep < 30; sweep++)
        for (int own = 0; own < graph->segment_count; own++) {
            const Segment *segment = &graph->segments[own];
            float sum = 0, weight = 0.05f * (float)segment->perimeter;
            for (int i = 0; i < segment->contact_count; i++) {
                const Contact *contact = &graph->contacts[segment->contacts[i]];
                int other = contact_other(contact, own);
                float step = 2 * ordering->confidences[segment->contacts[i]] - 1;
                if (ordering->layers[own] < ordering->layers[other])
                    step = -step;
                sum += (float)contact->length * (relief[graph->segments[other].id] + step);
                weight += (float)contact->length;
            }
            relief[segment->id] = sum / weight;
        }
}

DepthView depth_view_new(Segmenter segmenter, Image photo, Size full, Camera camera, Arena *arena) {
    Size size = working_size(full);
    double across = (double)size.width / full.width, down = (double)size.height / full.height;
    DepthView view = {.photo = working_photo(photo, size, arena),
                      .camera = {camera.fx * across, camera.fy * down,
                                 (camera.cx + 0.5) * across - 0.5, (camera.cy + 0.5) * down - 0.5,
                                 camera.source}};
    if (segmenter.detector)
        segment_by_edges(&view, segmenter.detector, arena);
    else
        segment_by_colour(&view, arena);
    float *relief = NEW_ZERO(arena, float, view.segment_counts[LEVEL_COARSE]);
    if (segmenter.orderer) {
        Ordering ordering =
            order_segments(segmenter.orderer, &(Query){.photo = view.photo},
                           (Mask){view.segments[LEVEL_COARSE], NO_VOID, MASK_AUTOMATIC}, arena);
        fit_relief(&ordering, relief);
    }
    view.relief = relief;
    view.figure = figure_scores(&view, arena);
    return view;
}
