#include "tasks/order/view.h"

#include "base/numeric.h"
#include "image/resize.h"

const View *view_new(Image photo, Mask mask, Arena *arena) {
    enum { WIDEST_GAP = 4 };
    View *view = NEW(arena, View, 1);
    view->kind = mask.kind;
    view->unit = graph_unit(&(SegmentGraph){.map = mask.map});
    int widest = (int)(WIDEST_GAP * fmaxf(view->unit, 1));
    view->graph =
        segment_graph(mask_close_gaps(mask.map, mask.void_id, widest, arena), mask.void_id, arena);
    Size size = size_within(photo.width, photo.height, ORDER_WORKING_PIXELS);
    view->lab = image_lab(image_resize(photo, size.width, size.height, arena), arena);
    return view;
}
