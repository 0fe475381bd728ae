#include "tasks/edges/light/contours.h"

#include "base/numeric.h"
#include "image/resize.h"
#include "model/graph.h"

#include <string.h>

/* clang-format off */
static const Layer LAYERS[] = {
    {16, 16, ENTRY_SAME, 0},                                                      /* cells of 2 */
    {16, 32, ENTRY_HALVED, 0},  {32, 32, ENTRY_SAME, 0},                          /* 4 */
    {32, 48, ENTRY_HALVED, 0},  {48, 48, ENTRY_SAME, 0},                          /* 8 */
    {48, 64, ENTRY_HALVED, 0},  {64, 64, ENTRY_SAME, 0}, {64, 48, ENTRY_SAME, 0}, /* 16 */
    {48, 48, ENTRY_DOUBLED, 4}, {48, 32, ENTRY_SAME, 0},                          /* 8 */
    {32, 32, ENTRY_DOUBLED, 2}, {32, 16, ENTRY_SAME, 0},                          /* 4 */
    {16, 16, ENTRY_DOUBLED, 0}, {16, 16, ENTRY_SAME, 0},                          /* 2 */
};
/* clang-format on */

Network contour_network(void) {
    return (Network){COUNT_OF(LAYERS), LAYERS, NULL};
}

/* The network looks several times, and the log odds are averaged. */
typedef struct {
    float scale;
    bool mirrored;
    float share;
} View;

static const View VIEWS[] = {{1, false, 0.36F}, {1, true, 0.36F}, {0.6F, false, 0.28F}};

static Tensor add_view(const Network *network, Image photo, View view, Contours *sums,
                       Arena *arena) {
    int width = (int)ceilf(view.scale * (float)photo.width);
    int height = (int)ceilf(view.scale * (float)photo.height);
    Image seen = image_resize(photo, width, height, arena);
    Tensor input = contour_input(view.mirrored ? image_mirror(seen, arena) : seen, arena);
    Tensor cells = unet_forward(network, input, arena);
    for (int near = 0; near < 2; near++) {
        Plane plane = contour_channel(cells, near ? CHANNEL_NEAR_BOUNDARY : CHANNEL_ON_BOUNDARY,
                                      width, height, arena);
        plane = plane_resize(view.mirrored ? plane_mirror(plane, arena) : plane, photo.width,
                             photo.height, arena);
        add_scaled((near ? sums->near_boundary : sums->on_boundary).values, plane.values,
                   view.share, PIXELS(photo));
    }
    return cells;
}

Contours find_contours(const Network *network, Image photo, Arena *arena) {
    Contours contours = {
        .on_boundary = {photo.width, photo.height, NEW_ZERO(arena, float, PIXELS(photo))},
        .near_boundary = {photo.width, photo.height, NEW_ZERO(arena, float, PIXELS(photo))},
        .cells = cells_over(photo, arena)};
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        ArenaMark mark = arena_mark(arena);
        Tensor cells = add_view(network, photo, VIEWS[i], &contours, arena);
        if (i == 0)
            memcpy(contours.cells.values, cells.values, tensor_size(cells) * sizeof(float));
        arena_rewind(arena, mark);
    }
    return contours_from_log_odds(contours, arena);
}
