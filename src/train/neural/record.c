#include "train/neural/record.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "image/masked.h"
#include "tasks/camera.h"
#include "tasks/depth/neural/maps.h"
#include "train/edges/contour_loss.h"
#include "train/neural/teacher.h"
#include "train/neural/trim.h"

enum { JPEG_QUALITY = 95 };

static uint16_t cell_of(double log_depth) {
    return (uint16_t)lround(
        CLAMP(CELL_ONE_METRE + CELL_STEPS * log_depth, CELL_SOLID + 1, UINT16_MAX));
}

static void mark_sky(const Sample *sample, LabelMap segments, uint16_t *cells) {
    IdList sky = sample->notes.sky;
    uint16_t kind = CELL_UNKNOWN;
    for (size_t i = 0; i < PIXELS(segments); i++) {
        int32_t id = segments.ids[i];
        if (!i || id != segments.ids[i - 1]) {
            kind = id == sample->notes.void_id ? CELL_UNKNOWN : CELL_SOLID;
            for (size_t k = 0; k < sky.count; k++)
                kind = sky.ids[k] == id ? CELL_SKY : kind;
        }
        if (cells[i] == CELL_UNKNOWN || kind == CELL_SKY)
            cells[i] = kind;
    }
}

static bool make_map(const Sample *sample, LabelMap segments, size_t pixels, Arena *arena,
                     NeuralRecord *record, uint16_t **cells, Error *error) {
    bool has_sky = segments.ids && sample->notes.sky.given;
    Plane depth = {0};
    if (sample_has(sample, PART_DEPTH) && !sample_depth(sample, arena, &depth, error))
        return false;
    if (!depth.values && !has_sky)
        return true;
    Size size = record->map = depth.values ? size_within(depth.width, depth.height, pixels)
                                           : size_within(segments.width, segments.height, pixels);
    *cells = NEW_ZERO(arena, uint16_t, PIXELS(size));
    if (depth.values) {
        MaskedDepth small = depth_resize_masked(depth, size.width, size.height, arena);
        for (size_t i = 0; i < PIXELS(size); i++)
            (*cells)[i] =
                small.known.values[i] > 0 ? cell_of(small.log_depth.values[i]) : CELL_UNKNOWN;
        record->has_map_depths = true;
    }
    if (!segments.ids)
        return true;
    segments = label_map_resize(segments, size.width, size.height, arena);
    trim_spills(*cells, segments, sample->notes.void_id, arena);
    if (has_sky)
        mark_sky(sample, segments, *cells);
    return true;
}

bool has_depth_truth(const Sample *sample) {
    return sample_has(sample, PART_DEPTH) || sample->notes.point_count ||
           !isnan(sample->notes.mean_depth) ||
           (sample->notes.sky.given && sample_has(sample, PART_SEGMENTS));
}

static uint16_t *cells_of(Plane depth, Arena *arena) {
    uint16_t *cells = NEW(arena, uint16_t, PIXELS(depth));
    for (size_t i = 0; i < PIXELS(depth); i++)
        cells[i] = isinf(depth.values[i]) ? CELL_SKY : cell_of(logf(depth.values[i]));
    return cells;
}

/* `known` is NULL, or the record's map so far, which tells sky from solid and overrules the model.
 */
static uint16_t *label_map(const NeuralModel *labeller, const Sample *sample, Image photo,
                           const uint16_t *known, size_t pixels, NeuralRecord *record,
                           Arena *arena) {
    if (!known)
        record->map = size_within(sample->width, sample->height, pixels);
    uint16_t *cells = cells_of(teacher_depths(labeller, sample, photo, record->map, arena), arena);
    for (size_t i = 0; known && i < PIXELS(record->map); i++)
        if (known[i] == CELL_SKY || (known[i] == CELL_SOLID && cells[i] == CELL_SKY))
            cells[i] = known[i];
    record->has_map_depths = record->is_model_labelled = true;
    return cells;
}

static void append_points(const Sample *sample, Buffer *buffer) {
    for (size_t i = 0; i < sample->notes.point_count; i++) {
        KnownPoint point = sample->notes.points[i];
        RecordPoint kept = {(float)((point.x + 0.5) / sample->width),
                            (float)((point.y + 0.5) / sample->height),
                            isinf(point.metres) ? CELL_SKY : cell_of(log(point.metres))};
        buffer_append(buffer, &kept, sizeof kept);
    }
}

static uint32_t append_runs(BytePlane ids, Buffer *buffer) {
    uint32_t count = 0;
    for (size_t start = 0, end = 0; start < PIXELS(ids); start = end, count++) {
        while (end < PIXELS(ids) && end - start < UINT16_MAX &&
               ids.values[end] == ids.values[start])
            end++;
        buffer_append(buffer, &(IdRun){(uint16_t)(end - start), ids.values[start]}, sizeof(IdRun));
    }
    return count;
}

static float find_log_focal(const Sample *sample) {
    Camera camera = sample->camera;
    if (camera.source == FOCAL_UNKNOWN)
        camera = camera_resolve(camera, sample->width, sample->height,
                                MIN(sample->notes.view_degrees, 150));
    bool is_known = sample->camera.source != FOCAL_UNKNOWN || !isnan(sample->notes.view_degrees);
    return is_known ? (float)log_focal_of(camera, sample->width, sample->height) : NAN;
}

static float find_mean_log_depth(const NeuralRecord *record, double stated) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < PIXELS(record->map) + record->point_count; i++) {
        uint32_t cell = i < record->point_count ? record_points(record)[i].cell
                                                : record_cells(record)[i - record->point_count];
        if (cell > CELL_SOLID)
            sum += (double)cell - CELL_ONE_METRE, count++;
    }
    return (float)(record->is_relative ? NAN : count ? sum / count / CELL_STEPS : log(stated));
}

/* Ends a record whose points and runs are in `buffer`. */
static Bytes seal(NeuralRecord record, const uint16_t *cells, Image photo, double mean_depth,
                  Buffer *buffer) {
    Arena *arena = buffer->arena;
    if (cells)
        buffer_append(buffer, cells, PIXELS(record.map) * sizeof *cells);
    Bytes jpeg = jpeg_from_image(
        image_resize(photo, record.photo.width, record.photo.height, arena), JPEG_QUALITY, arena);
    buffer_append(buffer, jpeg.data, jpeg.size);
    record.jpeg_size = (uint32_t)jpeg.size;
    NeuralRecord *stored = (NeuralRecord *)buffer->data;
    *stored = record;
    stored->mean_log_depth = find_mean_log_depth(stored, mean_depth);
    return buffer_bytes(buffer);
}

Bytes neural_record_of_map(Image photo, Plane depth, Arena *arena) {
    NeuralRecord record = {{photo.width, photo.height},
                           {depth.width, depth.height},
                           .has_map_depths = true,
                           .is_model_labelled = true,
                           .log_focal = NAN};
    Buffer buffer = {.arena = arena};
    buffer_append(&buffer, &record, sizeof record);
    return seal(record, cells_of(depth, arena), photo, NAN, &buffer);
}

bool neural_record_make(const Sample *sample, int tokens, bool keeps_segments,
                        const NeuralModel *labeller, Arena *arena, Bytes *bytes, Error *error) {
    size_t pixels = 4 * (size_t)tokens * PIXELS_PER_TOKEN * PIXELS_PER_TOKEN;
    NeuralRecord record = {.photo = size_within(sample->width, sample->height, pixels),
                           .point_count = (uint32_t)sample->notes.point_count,
                           .is_relative = sample->notes.relative,
                           .has_camera = sample->camera.source != FOCAL_UNKNOWN,
                           .log_focal = find_log_focal(sample)};
    Image photo;
    LabelMap segments = {0};
    uint16_t *cells = NULL;
    bool needs_segments =
        sample_has(sample, PART_SEGMENTS) &&
        (keeps_segments || sample->notes.sky.given || sample_has(sample, PART_DEPTH));
    if (!sample_photo(sample, pixels, arena, &photo, error) ||
        (needs_segments && !sample_segments(sample, arena, &segments, error)) ||
        !make_map(sample, segments, pixels / 2, arena, &record, &cells, error))
        return false;
    if (labeller && !record.has_map_depths)
        cells = label_map(labeller, sample, photo, cells, pixels / 2, &record, arena);
    Buffer buffer = {.arena = arena};
    buffer_append(&buffer, &record, sizeof record);
    append_points(sample, &buffer);
    if (keeps_segments && segments.ids) {
        segments = label_map_resize(segments, record.photo.width, record.photo.height, arena);
        record.run_count =
            append_runs(contour_ids(segments, sample->notes.void_id, arena), &buffer);
    }
    *bytes = seal(record, cells, photo, sample->notes.mean_depth, &buffer);
    return true;
}
