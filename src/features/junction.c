#include "features/junction.h"

#include "base/numeric.h"
#include "features/boundary.h"
#include "image/resize.h"

static const float PI = (float)M_PI;

static void branch_headings(const SegmentGraph *graph, const Junction *junction,
                            float headings[3]) {
    int reach =
        MAX(8, (int)(13 * graph_unit(graph))); /* about 10 pixels, in steps along the grid */
    for (int i = 0; i < 3; i++)
        headings[i] = side_heading(graph, junction->branches[i], reach);
}

static void sectors_between(const float headings[3], float sectors[3]) {
    float sum = 0;
    int widest = 0;
    for (int i = 0; i < 3; i++) {
        sectors[i] = fmodf(headings[i] - headings[(i + 2) % 3] + 4 * PI, 2 * PI);
        sum += sectors[i];
        widest = sectors[i] > sectors[widest] ? i : widest;
    }
    /* The fits of two close branches can cross, which makes a sliver look like a whole turn. */
    if (sum > 3 * PI) {
        float rest = sum - sectors[widest];
        for (int i = 0; i < 3; i++)
            sectors[i] *= i == widest ? 0 : 2 * PI / rest;
    }
}

void junction_sectors(const SegmentGraph *graph, const Junction *junction, float sectors[3]) {
    float headings[3];
    branch_headings(graph, junction, headings);
    sectors_between(headings, sectors);
}

Plane boundary_image(const SegmentGraph *graph, Arena *arena) {
    LabelMap map = graph->map;
    Size size = size_within(map.width, map.height, (size_t)640 * 480);
    Plane image = {size.width, size.height, NEW_ZERO(arena, float, PIXELS(size))};
    double scale_x = (double)size.width / map.width, scale_y = (double)size.height / map.height;
    for (int i = 0; i < graph->boundary_count; i++)
        for (int step = 0; step < graph->boundaries[i].length; step++) {
            size_t pixels[2];
            boundary_pixels(graph, &graph->boundaries[i], step, &pixels[0], &pixels[1]);
            for (int k = 0; k < 2; k++) {
                size_t row = pixels[k] / map.width, column = pixels[k] % map.width;
                image.values[(size_t)((double)row * scale_y) * size.width +
                             (size_t)((double)column * scale_x)] = 100;
            }
        }
    return image;
}

void junction_features(const SegmentGraph *graph, const Junction *junction, Plane photo,
                       Plane boundaries, size_t stride, float *features) {
    enum { SMALLEST = 24 };
    float headings[3], sectors[3], descriptors[3 * SIFT_DIMS], unit = graph_unit(graph);
    float size = SIFT_LARGEST * unit;
    branch_headings(graph, junction, headings);
    sectors_between(headings, sectors);
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 2; k++)
            features[i * stride + k] = PI - fabsf(PI - sectors[(i + k) % 3]);
        float length = (float)side_boundary(graph, junction->branches[i])->length;
        size = CLAMP(2 * length, SMALLEST * unit, size);
    }
    for (size_t k = 0; k < 2; k++) {
        Plane image = k ? boundaries : photo;
        float scale_x = (float)image.width / (float)graph->map.width;
        float scale_y = (float)image.height / (float)graph->map.height;
        SiftPoint point = {(float)junction->corner.x * scale_x - 0.5F,
                           (float)junction->corner.y * scale_y - 0.5F,
                           CLAMP(size * scale_x, SIFT_CELLS, SIFT_LARGEST)};
        sift_oriented(image, point, headings, 3, descriptors);
        for (size_t i = 0; i < 3; i++)
            memcpy(features + i * stride + 2 + k * SIFT_DIMS, descriptors + i * SIFT_DIMS,
                   SIFT_DIMS * sizeof *features);
    }
}
