#include "train/edges/light/contours.h"

#include "base/decay.h"
#include "learn/unet.h"
#include "regions/lines.h"
#include "train/edges/examples.h"
#include "train/edges/light/crops.h"

enum { CROP_CELLS = CROP / 2, BATCH = 8 };
enum { NEAR_RADIUS = 2, EMBEDDING_PAIRS = 1024, EMBEDDING_REACH = 24 };
enum { LEAST_STEPS = 40, MOST_STEPS = 4000, EPOCHS = 36, EPOCHS_FOR_FULL_VARIETY = 24 };
static const float NEAR_WEIGHT = 0.5F, EMBEDDING_WEIGHT = 0.25F, EMBEDDING_MARGIN = 2;
static const double LEARNING_RATE = 0.015;

static bool keep_photo(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                       Record *record, Error *error) {
    (void)context, (void)origin;
    MaskedPhoto masked;
    if (!masked_photo_read(sample, scratch, &masked, error))
        return false;
    if (masked.truth.ids)
        record->parts[0] =
            labelled_photo_pack(masked.photo, masked.truth, sample->notes.void_id, scratch);
    return true;
}

typedef struct {
    const Bytes *photos;
    double variety;
} CropSource;

static void draw_crop(const void *context, size_t sample, Random *random, void *example) {
    const CropSource *source = context;
    crop_draw(source->photos[sample].data, source->variety, random, example);
}

static Tensor crop_input(const void *context, const void *example, Arena *arena) {
    (void)context;
    const Crop *crop = example;
    return contour_input((Image){CROP, CROP, NEW_COPY(arena, uint8_t, crop->rgb, sizeof crop->rgb)},
                         arena);
}

static INLINE uint8_t are_parted(uint8_t one, uint8_t other) {
    return (one != other) & (one >= ID_FIRST_SEGMENT) & (other >= ID_FIRST_SEGMENT);
}

/* Both pixels at each side between two segments. */
static BytePlane true_boundaries(const Crop *crop, Arena *arena) {
    uint8_t *restrict on = NEW(arena, uint8_t, CROP_PIXELS);
    for (ptrdiff_t y = 0; y < CROP; y++) {
        const uint8_t *row = crop->ids + y * CROP, *above = y ? row - CROP : row;
        const uint8_t *below = y + 1 < CROP ? row + CROP : row;
        uint8_t beside[CROP + 1] = {0};
        for (int x = 1; x < CROP; x++)
            beside[x] = are_parted(row[x - 1], row[x]);
        for (int x = 0; x < CROP; x++)
            on[y * CROP + x] = are_parted(row[x], above[x]) | are_parted(row[x], below[x]) |
                               beside[x] | beside[x + 1];
    }
    return (BytePlane){CROP, CROP, on};
}

/* 1 or 0. The rim of void may or may not be a boundary. */
static const float *known_pixels(const Crop *crop, Arena *arena) {
    BytePlane is_void = byte_plane_new(arena, CROP, CROP);
    for (int i = 0; i < CROP_PIXELS; i++)
        is_void.values[i] = crop->ids[i] == ID_VOID;
    const uint8_t *near_void = widen_square(is_void, NEAR_RADIUS + 1, arena).values;
    float *known = NEW(arena, float, CROP_PIXELS);
    for (int i = 0; i < CROP_PIXELS; i++)
        known[i] = (float)(!near_void[i] & (crop->ids[i] != ID_OUTSIDE));
    return known;
}

/* Two cells are in different segments with log odds of their squared distance less a margin. */
static void embedding_slopes(const Crop *crop, Tensor output, Tensor slope) {
    Random random = {crop->seed};
    for (int pair = 0; pair < EMBEDDING_PAIRS; pair++) {
        int x = (int)random_below(&random, CROP_CELLS), y = (int)random_below(&random, CROP_CELLS);
        int other_x = x + (int)random_below(&random, 2 * EMBEDDING_REACH + 1) - EMBEDDING_REACH;
        int other_y = y + (int)random_below(&random, 2 * EMBEDDING_REACH + 1) - EMBEDDING_REACH;
        if ((unsigned)other_x >= CROP_CELLS || (unsigned)other_y >= CROP_CELLS)
            continue;
        uint8_t id = crop->ids[2 * y * CROP + 2 * x];
        uint8_t other_id = crop->ids[2 * other_y * CROP + 2 * other_x];
        if (MIN(id, other_id) < ID_FIRST_SEGMENT)
            continue;
        const float *one = tensor_cell(output, x, y) + CHANNEL_EMBEDDING;
        const float *other = tensor_cell(output, other_x, other_y) + CHANNEL_EMBEDDING;
        float log_odds = -EMBEDDING_MARGIN;
        for (int i = 0; i < EMBEDDING_DIMS; i++)
            log_odds += (one[i] - other[i]) * (one[i] - other[i]);
        float pull = 2 * EMBEDDING_WEIGHT / EMBEDDING_PAIRS *
                     (quick_logistic(log_odds) - (float)(id != other_id));
        for (int i = 0; i < EMBEDDING_DIMS; i++) {
            tensor_cell(slope, x, y)[CHANNEL_EMBEDDING + i] += pull * (one[i] - other[i]);
            tensor_cell(slope, other_x, other_y)[CHANNEL_EMBEDDING + i] -=
                pull * (one[i] - other[i]);
        }
    }
}

/* The slopes of the cross-entropy of one channel. Returns the squared error. */
KERNEL static float pixel_slopes(Plane log_odds, const uint8_t *truth, const float *weights,
                                 float factor) {
    float squares[LANES] = {0};
    for (int start = 0; start < CROP_PIXELS; start += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            int i = start + lane;
            float miss = weights[i] * (quick_logistic(log_odds.values[i]) - (float)truth[i]);
            log_odds.values[i] = factor * miss;
            squares[lane] += miss * miss;
        }
    }
    return sum_lanes(squares);
}

static float channel_slopes(Tensor output, int channel, BytePlane truth, const float *weights,
                            float weight, Tensor slope, Arena *scratch) {
    Plane plane = contour_channel(output, channel, CROP, CROP, scratch);
    float squares = pixel_slopes(plane, truth.values, weights, weight / CROP_PIXELS);
    for (int y = 0; y < CROP; y++)
        for (int x = 0; x < CROP; x += 2)
            memcpy(contour_pixel(slope, x, y) + channel, &plane.values[y * CROP + x],
                   2 * sizeof(float));
    return squares / CROP_PIXELS;
}

/* The figure that it reports is the squared error of the probability of a boundary nearby. */
static double crop_loss(const void *context, const void *example, Tensor output, Tensor slope,
                        Arena *scratch) {
    (void)context;
    const Crop *crop = example;
    BytePlane on = true_boundaries(crop, scratch), near = widen_square(on, NEAR_RADIUS, scratch);
    const float *known = known_pixels(crop, scratch);
    embedding_slopes(crop, output, slope);
    channel_slopes(output, CHANNEL_ON_BOUNDARY, on, known, 1, slope, scratch);
    return channel_slopes(output, CHANNEL_NEAR_BOUNDARY, near, known, NEAR_WEIGHT, slope, scratch);
}

static bool fit(Job *job, const Record *records, int steps, Network *network, Error *error) {
    Bytes *masked = NEW(job->arena, Bytes, job->count);
    Origin *origins = NEW(job->arena, Origin, job->count);
    size_t count = 0;
    int64_t pixels = 0, fitted = 0;
    for (size_t i = 0; i < job->count; i++)
        if (records[i].parts[0].size && in_folds(TRAINING_FOLDS, job->origins[i])) {
            pixels += (int64_t)records[i].parts[0].size / (int64_t)sizeof(uint32_t);
            fitted += in_folds(job->tuning.fit, job->origins[i]);
            masked[count] = records[i].parts[0];
            origins[count++] = job->origins[i];
        }
    pixels = team_total(job->team, pixels);
    if (!team_total(job->team, fitted))
        return fail(error, pixels ? "too few samples have a mask: all of them are held out"
                                  : "no training sample has a mask to learn boundaries from");
    if (!steps)
        steps = (int)CLAMP(EPOCHS * pixels / BATCH / CROP_PIXELS, LEAST_STEPS, MOST_STEPS);
    double epochs = (double)steps * BATCH * CROP_PIXELS / (double)pixels;
    CropSource source = {masked, fmin(epochs / EPOCHS_FOR_FULL_VARIETY, 1)};
    UnetProblem problem = {
        {origins, count, &source, sizeof(Crop), .draw = draw_crop}, crop_input, crop_loss};
    DescentSettings settings = {"contour network", job->tuning.fit,  steps, BATCH,
                                LEARNING_RATE,     .seed = job->seed};
    *network = contour_network();
    return unet_train(job->team, &problem, settings, job->arena, network, error);
}

bool contours_train(Job *job, int steps, Network *network, Error *error) {
    Arena bulk = team_bulk_arena(job->team);
    Pass pass = {"photographs and masks", keep_photo, NULL, EDGE_WORKING_PIXELS, false};
    const Record *records;
    bool ok =
        job_extract(job, &pass, &bulk, &records, error) && fit(job, records, steps, network, error);
    arena_free(&bulk);
    return ok;
}

static void reverse_rows(void *rows, size_t row_size, int count, Arena *scratch) {
    const char *before = arena_copy(scratch, rows, count, row_size);
    for (int y = 0; y < count; y++)
        memcpy((char *)rows + y * row_size, before + (count - 1 - y) * row_size, row_size);
}

Contours find_contours_upside_down(const Network *network, Image photo, Arena *arena) {
    size_t width = photo.width;
    photo.rgb = NEW_COPY(arena, uint8_t, photo.rgb, 3 * PIXELS(photo));
    reverse_rows(photo.rgb, 3 * width, photo.height, arena);
    Contours contours = find_contours(network, photo, arena);
    Tensor cells = contours.cells;
    reverse_rows(contours.on_boundary.values, width * sizeof(float), photo.height, arena);
    reverse_rows(contours.near_boundary.values, width * sizeof(float), photo.height, arena);
    reverse_rows(cells.values, sizeof(float) * cells.width * cells.channels, (photo.height + 1) / 2,
                 arena);
    return contours;
}
