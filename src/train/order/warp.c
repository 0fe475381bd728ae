#include "train/order/warp.h"

#include "base/numeric.h"

#include <string.h>

/* The frame stays where it is, and the middle moves by a quarter of each of these. */
typedef struct {
    double across, down, lean, tilt;
} Warp;

static void *warp_cells(Warp warp, const void *cells, Size size, size_t cell_size, Arena *arena) {
    char *result = arena_alloc(arena, PIXELS(size), cell_size), *out = result;
    for (int row = 0; row < size.height; row++)
        for (int column = 0; column < size.width; column++, out += cell_size) {
            double x = (column + 0.5) / size.width, y = (row + 0.5) / size.height;
            double from_x = x + x * (1 - x) * (warp.across + warp.lean * (y - 0.5));
            double from_y = y + y * (1 - y) * (warp.down + warp.tilt * (x - 0.5));
            size_t from =
                (size_t)(from_y * size.height) * size.width + (size_t)(from_x * size.width);
            memcpy(out, (const char *)cells + from * cell_size, cell_size);
        }
    return result;
}

Example example_warped(const Example *plain, Random *random, Arena *arena) {
    Warp warp;
    warp.across = random_between(random, -0.5, 0.5);
    warp.down = random_between(random, -0.3, 0.3);
    warp.lean = random_between(random, -0.6, 0.6);
    warp.tilt = random_between(random, -0.3, 0.3);
    const SegmentGraph *original = &plain->view->graph;
    Image photo = plain->query.photo;
    LabelMap map = original->map;
    photo.rgb = warp_cells(warp, photo.rgb, (Size){photo.width, photo.height}, 3, arena);
    map.ids = warp_cells(warp, map.ids, (Size){map.width, map.height}, sizeof *map.ids, arena);
    /* Its ids are the original's indices, with void after them. */
    for (size_t i = 0; i < PIXELS(map); i++)
        map.ids[i] = map.ids[i] == NO_SEGMENT ? original->segment_count : map.ids[i];
    View *view = view_new(photo, (Mask){map, original->segment_count, plain->view->kind}, arena);
    const SegmentGraph *graph = &view->graph;
    Label *labels = NEW_ZERO(arena, Label, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++) {
        int before = graph_find_contact(original, graph->segments[graph->contacts[i].first].id,
                                        graph->segments[graph->contacts[i].second].id);
        if (before >= 0)
            labels[i] = plain->labels[before];
    }
    Query query = plain->query;
    query.photo = photo;
    query.shared = NULL;
    return (Example){view, labels, query};
}
