#include "train/edges/light/contours.h"

#include "base/numeric.h"
#include "learn/unet.h"
#include "train/edges/examples.h"
#include "train/edges/light/crops.h"

#include <string.h>

enum { BATCH = 8 };
enum { LEAST_STEPS = 40, MOST_STEPS = 4000, EPOCHS = 36, EPOCHS_FOR_FULL_VARIETY = 24 };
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

static double crop_loss(const void *context, const void *example, Tensor output, Tensor slope,
                        Arena *scratch) {
    (void)context;
    const Crop *crop = example;
    return contour_loss((BytePlane){CROP, CROP, (uint8_t *)crop->ids}, crop->seed, output, slope,
                        scratch);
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
