#include "tasks/order/view.h"

#include "base/numeric.h"
#include "image/resize.h"
#include "regions/void_band.h"

/* At 640x480 or less. A band 6 pixels wide is up to 12 across where it slants. */
enum { WIDEST_GAP = 4, WIDEST_BAND = 16 };

static float mask_unit(LabelMap mask) {
    return graph_unit(&(SegmentGraph){.map = mask});
}

static int scaled(int pixels, LabelMap mask) {
    return (int)(pixels * fmaxf(mask_unit(mask), 1));
}

static LabelMap without_band(LabelMap mask, int32_t void_id, Arena *arena) {
    int eighth = MIN(mask.width, mask.height) / 8;
    return mask_close_band(mask, void_id, MIN(scaled(WIDEST_BAND, mask), eighth), arena);
}

SegmentGraph mask_graph(LabelMap mask, int32_t void_id, Arena *arena) {
    return segment_graph(without_band(mask, void_id, arena), void_id, arena);
}

View *view_new(Image photo, Mask mask, Arena *arena) {
    View *view = NEW_ZERO(arena, View, 1);
    view->kind = mask.kind;
    view->unit = mask_unit(mask.map);
    LabelMap map = without_band(mask.map, mask.void_id, arena);
    map = mask_close_gaps(map, mask.void_id, scaled(WIDEST_GAP, map), arena);
    view->graph = segment_graph(map, mask.void_id, arena);
    Size size = size_within(photo.width, photo.height, ORDER_WORKING_PIXELS);
    view->lab = image_lab(image_resize(photo, size.width, size.height, arena), arena);
    return view;
}
