#include "tasks/depth/mesh.h"

#include "base/numeric.h"
#include "image/resize.h"
#include "tasks/depth/gltf.h"

#include <stdlib.h>

enum {
    MOST_VERTICES = 320 * 240,
    MOST_TEXELS = 2048 * 1536,
    LONGEST_TEXTURE_SIDE = 4096, /* that every viewer takes */
    TEXTURE_QUALITY = 90,
    /* A step this many times as deep as it is wide, 84 degrees, may be an occlusion. */
    STEEP = 10,
    /* Grid cells over which a steep slope must go on to count as a surface. A predicted occlusion
     * is blurred over fewer. */
    BASELINE = 12,
};

static const double SLOPE_TOLERANCE = 0.4;

/* A row or a column of the grid. */
typedef struct {
    const SpacePoint *points;
    ptrdiff_t stride;
    int count;
    const int *pixels;
    double focal;
} Line;

static double nearness(const Line *line, int place) {
    float z = line->points[place * line->stride].z;
    return z < 0 ? -1 / z : 0;
}

static double slope(const Line *line, int from, int to) {
    return (nearness(line, to) - nearness(line, from)) / (line->pixels[to] - line->pixels[from]);
}

/* Whether a point and the next are on one surface. Far ground is steep too, but on a plane inverse
 * depth is linear in the pixels, so its slope goes on as it was. */
static bool joined(const Line *line, int place) {
    double here = nearness(line, place), next = nearness(line, place + 1);
    if (here == 0 || next == 0)
        return false;
    double step = slope(line, place, place + 1);
    if (fabs(step) * line->focal <= STEEP * MIN(here, next))
        return true;
    int end = step > 0 ? MIN(place + 1 + BASELINE, line->count - 1) : MAX(place - BASELINE, 0);
    int nearer = step > 0 ? place + 1 : place, middle = (nearer + end) / 2;
    return abs(end - nearer) >= 2 &&
           fabs(slope(line, nearer, middle) / step - 1) < SLOPE_TOLERANCE &&
           fabs(slope(line, middle, end) / step - 1) < SLOPE_TOLERANCE;
}

typedef struct {
    Arena *arena;
    Plane depth;
    PointGrid grid;
    uint32_t *numbers; /* one more than each point's vertex, or 0 */
    TexturedMesh mesh;
} Weaver;

static uint32_t vertex_at(Weaver *weaver, int x, int y) {
    const PointGrid *grid = &weaver->grid;
    size_t place = (size_t)y * grid->width + x;
    if (!weaver->numbers[place]) {
        TexturePoint texel = {(grid->columns[x] + 0.5F) / weaver->depth.width,
                              (grid->rows[y] + 0.5F) / weaver->depth.height};
        PUSH(weaver->arena, weaver->mesh.vertices, grid->points[place]);
        PUSH(weaver->arena, weaver->mesh.texture_points, texel);
        weaver->numbers[place] = (uint32_t)weaver->mesh.vertices.count;
    }
    return weaver->numbers[place] - 1;
}

/* Corners go anticlockwise from the top left, and side k leads from corner k to the next. The
 * triangle at a corner needs both of its sides; the diagonal is the one that keeps more. */
static void weave_cell(Weaver *weaver, int x, int y, const bool *sides) {
    static const int RIGHT[] = {0, 0, 1, 1}, DOWN[] = {0, 1, 1, 0};
    bool whole[4];
    for (int corner = 0; corner < 4; corner++)
        whole[corner] = sides[corner] && sides[(corner + 3) % 4];
    for (int corner = whole[1] + whole[3] > whole[0] + whole[2]; corner < 4; corner += 2) {
        if (!whole[corner])
            continue;
        Triangle triangle;
        for (int i = 0; i < 3; i++) {
            int at = (corner + 3 + i) % 4;
            triangle.corners[i] = vertex_at(weaver, x + RIGHT[at], y + DOWN[at]);
        }
        PUSH(weaver->arena, weaver->mesh.triangles, triangle);
    }
}

static bool joined_right(const PointGrid *grid, Camera camera, int x, int y) {
    const SpacePoint *row = grid->points + (size_t)y * grid->width;
    return joined(&(Line){row, 1, grid->width, grid->columns, camera.fx}, x);
}

static bool joined_down(const PointGrid *grid, Camera camera, int x, int y) {
    return joined(&(Line){grid->points + x, grid->width, grid->height, grid->rows, camera.fy}, y);
}

bool encode_mesh(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                 Error *error) {
    (void)error;
    Camera camera = query->camera;
    PointGrid grid = point_grid_new(prediction->depth, camera, MOST_VERTICES, arena);
    Weaver weaver = {arena, prediction->depth, grid,
                     .numbers = NEW_ZERO(arena, uint32_t, PIXELS(grid))};
    for (int y = 0; y + 1 < grid.height; y++) {
        for (int x = 0; x + 1 < grid.width; x++) {
            bool sides[] = {joined_down(&grid, camera, x, y), joined_right(&grid, camera, x, y + 1),
                            joined_down(&grid, camera, x + 1, y),
                            joined_right(&grid, camera, x, y)};
            weave_cell(&weaver, x, y, sides);
        }
    }
    Size size = size_within(query->photo.width, query->photo.height, MOST_TEXELS);
    Image texture = image_resize(query->photo, MIN(size.width, LONGEST_TEXTURE_SIDE),
                                 MIN(size.height, LONGEST_TEXTURE_SIDE), arena);
    weaver.mesh.jpeg = jpeg_from_image(texture, TEXTURE_QUALITY, arena);
    *file = gltf_encode(&weaver.mesh, arena);
    return true;
}
