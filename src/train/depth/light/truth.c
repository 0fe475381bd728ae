#include "train/depth/light/truth.h"

#include "base/numeric.h"
#include "train/depth/light/popup.h"

#include <string.h>

/* In metres. A man-made scene without sky that is nearer than this, on average, is a room. */
static const double LARGEST_ROOM = 7;

static float is_listed(IdList list, int32_t id, int32_t void_id) {
    if (!list.given || id == void_id)
        return NAN;
    for (size_t i = 0; i < list.count; i++)
        if (list.ids[i] == id)
            return 1;
    return 0;
}

/* What a stage says of the sky, for want of a mask: it is never at the bottom, and it fills the top
 * of a picture that has only sky and ground. */
static float sky_by_stage(const char *stage, int row, int rows) {
    if (row >= rows * 3 / 4)
        return 0;
    return row < rows / 7 && strcmp(stage, "sky+ground") == 0 ? 1 : NAN;
}

/* `depth` and `mask` have the view's size, or are zeroed. */
static void read_points(const Notes *notes, Size grid, Plane depth, LabelMap mask, Arena *scratch,
                        ViewTruth *truth) {
    LabelMap segments = label_map_new(scratch, grid.width, grid.height);
    for (int row = 0, cell = 0; row < grid.height; row++)
        for (int column = 0; column < grid.width; column++, cell++) {
            size_t point = cell_point(grid, column, row);
            int32_t id = segments.ids[cell] = mask.ids ? mask.ids[point] : notes->void_id;
            bool known = depth.values && depth.values[point] > 0;
            truth->log_depth[cell] = known ? logf(depth.values[point]) : NAN;
            truth->sky[cell] = known ? 0 : is_listed(notes->sky, id, notes->void_id);
            if (notes->stage && !notes->sky.given && !depth.values)
                truth->sky[cell] = sky_by_stage(notes->stage, row, grid.height);
            truth->below_horizon[cell] =
                CLAMP((float)row + 1 - truth->horizon * (float)grid.height, 0, 1);
            truth->ground[cell] = is_listed(notes->ground, id, notes->void_id);
        }
    if (!truth->measured && !isnan(truth->horizon))
        popup_depth(segments, truth->ground, truth->sky, truth->horizon, scratch, truth->log_depth);
    float sum = 0, count = 0;
    for (size_t cell = 0; cell < PIXELS(grid); cell++)
        if (!isnan(truth->log_depth[cell]))
            sum += truth->log_depth[cell], count++;
    truth->mean_log_depth = count > 0 ? sum / count : NAN;
}

static float is_room(const Notes *notes, double mean_depth) {
    if (notes->kind == KIND_NATURAL || notes->sky.count)
        return 0;
    if (isnan(mean_depth))
        return notes->ground.count && notes->sky.given ? 0 : NAN;
    return mean_depth < LARGEST_ROOM;
}

bool truth_read(const Sample *sample, Size grid, Arena *scratch, ViewTruth *truth, Error *error) {
    const Notes *notes = &sample->notes;
    int width = CELL * grid.width, height = CELL * grid.height;
    Plane depth = {0};
    LabelMap mask = {0};
    double mean_depth;
    if (!sample_mean_depth(sample, scratch, &mean_depth, error))
        return false;
    if (sample_has(sample, PART_DEPTH)) {
        if (!sample_depth(sample, scratch, &depth, error))
            return false;
        depth = plane_resize_nearest(depth, width, height, scratch);
    }
    if (sample_has(sample, PART_SEGMENTS) && (notes->sky.given || notes->ground.given)) {
        if (!sample_segments(sample, scratch, &mask, error))
            return false;
        mask = label_map_resize(mask, width, height, scratch);
    }
    *truth = (ViewTruth){.horizon = (float)((notes->horizon + 0.5) / sample->height),
                         .level = (float)log(mean_depth),
                         .room = is_room(notes, mean_depth),
                         .measured = depth.values};
    read_points(notes, grid, depth, mask, scratch, truth);
    return true;
}
