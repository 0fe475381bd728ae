/* Training the contour network on crops that are turned, scaled, mirrored and recoloured. */
#include "train/edges_parts.h"

#include "base/numeric.h"
#include "learn/descent.h"
#include "regions/lines.h"

#include <string.h>

enum { CROP = 7 * CONTOUR_BLOCK, CROP_PIXELS = CROP * CROP, CROP_CELLS = CROP / 2, BATCH = 8 };
enum { ID_OUTSIDE, ID_VOID, ID_FIRST_SEGMENT };
enum { PART_SIZE, PART_RGB, PART_IDS };
enum { NEAR_RADIUS = 2, EMBEDDING_PAIRS = 1024, EMBEDDING_REACH = 24 };
enum { LEAST_STEPS = 40, MOST_STEPS = 4000, EPOCHS = 36 };
static const float NEAR_WEIGHT = 0.5F, EMBEDDING_WEIGHT = 0.25F, EMBEDDING_MARGIN = 2;
static const double LEARNING_RATE = 0.015;

typedef struct {
    uint64_t seed;
    uint16_t ids[CROP_PIXELS];
    uint8_t rgb[3 * CROP_PIXELS];
} Crop;

static bool keep_photo(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                       Record *record, Error *error) {
    (void)context, (void)origin;
    MaskedPhoto masked;
    if (!masked_photo_read(sample, scratch, &masked, error))
        return false;
    if (!masked.truth.ids)
        return true;
    size_t pixels = PIXELS(masked.photo);
    uint16_t *ids = NEW(scratch, uint16_t, pixels);
    for (size_t i = 0; i < pixels; i++) {
        int32_t id = masked.truth.ids[i];
        ids[i] = id == sample->notes.void_id
                     ? ID_VOID
                     : ID_FIRST_SEGMENT + id % (UINT16_MAX - 2 * ID_FIRST_SEGMENT);
    }
    Size size = {masked.photo.width, masked.photo.height};
    record->parts[PART_SIZE] = (Bytes){NEW_COPY(scratch, Size, &size, 1), sizeof size};
    record->parts[PART_RGB] = (Bytes){masked.photo.rgb, 3 * pixels};
    record->parts[PART_IDS] = (Bytes){ids, pixels * sizeof *ids};
    return true;
}

/* Another exposure, tone curve and white balance. */
static void random_tones(Random *random, uint8_t tones[3][256]) {
    double gamma = exp(random_between(random, -0.3, 0.3));
    double exposure = exp(random_between(random, -0.25, 0.15)), gains[3];
    for (int channel = 0; channel < 3; channel++)
        gains[channel] = 255 * exposure * exp(random_between(random, -0.08, 0.08));
    for (int level = 0; level < 256; level++) {
        double tone = pow(level / 255.0, gamma);
        for (int channel = 0; channel < 3; channel++)
            tones[channel][level] = (uint8_t)MIN(gains[channel] * tone + 0.5, 255);
    }
}

/* Crops may overhang a little, or the frame would seldom be seen. */
static float random_centre(Random *random, int extent, double step) {
    double margin = fmin(0.42 * CROP * step, extent / 2.0);
    return (float)random_between(random, margin, extent - margin) - 0.5F;
}

static void sample_colour(const uint8_t *rgb, Size size, float x, float y, int levels[3]) {
    int fixed_x = (int)(256 * CLAMP(x, 0, (float)size.width - 1));
    int fixed_y = (int)(256 * CLAMP(y, 0, (float)size.height - 1));
    int across = fixed_x % 256, down = fixed_y % 256, right = across ? 3 : 0;
    const uint8_t *upper = rgb + 3 * ((size_t)(fixed_y / 256) * size.width + fixed_x / 256);
    const uint8_t *lower = upper + (down ? 3 * size.width : 0);
    for (int i = 0; i < 3; i++) {
        int above = upper[i] * (256 - across) + upper[i + right] * across;
        int below = lower[i] * (256 - across) + lower[i + right] * across;
        levels[i] = (above * (256 - down) + below * down + (1 << 15)) >> 16;
    }
}

static void draw_crop(const void *context, size_t sample, Random *random, void *example) {
    const Bytes *parts = ((const Record *)context)[sample].parts;
    Size size = *(const Size *)parts[PART_SIZE].data;
    const uint16_t *ids = parts[PART_IDS].data;
    Crop *crop = example;
    uint8_t tones[3][256];
    random_tones(random, tones);
    double step = exp(random_between(random, -0.25, 0.3)), turn = 0.12 * random_normal(random);
    float cosine = (float)(step * cos(turn)), sine = (float)(step * sin(turn));
    float mirror = random_below(random, 2) ? -1 : 1;
    float centre_x = random_centre(random, size.width, step);
    float centre_y = random_centre(random, size.height, step);
    crop->seed = random_bits(random);
    for (int row = 0, i = 0; row < CROP; row++)
        for (int column = 0; column < CROP; column++, i++) {
            float across = mirror * (float)(column - CROP_CELLS), down = (float)(row - CROP_CELLS);
            float x = centre_x + cosine * across - sine * down;
            float y = centre_y + sine * across + cosine * down;
            int levels[3], near_x = (int)(x + 1.5F) - 1, near_y = (int)(y + 1.5F) - 1;
            sample_colour(parts[PART_RGB].data, size, x, y, levels);
            for (int channel = 0; channel < 3; channel++)
                crop->rgb[3 * i + channel] = tones[channel][levels[channel]];
            if ((unsigned)near_x < (unsigned)size.width && (unsigned)near_y < (unsigned)size.height)
                crop->ids[i] = ids[(size_t)near_y * size.width + near_x];
        }
}

static Tensor crop_input(const void *context, const void *example, Arena *arena) {
    (void)context;
    const Crop *crop = example;
    return contour_input((Image){CROP, CROP, NEW_COPY(arena, uint8_t, crop->rgb, sizeof crop->rgb)},
                         arena);
}

static bool are_parted(uint16_t one, uint16_t other) {
    return one != other && one != ID_OUTSIDE && other != ID_OUTSIDE;
}

/* Both pixels at each side between two segments. The rim of void counts: were it left out, segments
 * would be free to leak into each other through void. */
static BytePlane true_boundaries(const Crop *crop, Arena *arena) {
    BytePlane on = {CROP, CROP, NEW_ZERO(arena, uint8_t, CROP_PIXELS)};
    for (int i = 0; i < CROP_PIXELS; i++) {
        if ((i + 1) % CROP && are_parted(crop->ids[i], crop->ids[i + 1]))
            on.values[i] = on.values[i + 1] = 1;
        if (i + CROP < CROP_PIXELS && are_parted(crop->ids[i], crop->ids[i + CROP]))
            on.values[i] = on.values[i + CROP] = 1;
    }
    return on;
}

/* The slope of the cross-entropy. */
static float surprise(float log_odds, bool truth) {
    return 1 / (1 + expf(-CLAMP(log_odds, -15, 15))) - (float)truth;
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
        uint16_t id = crop->ids[2 * y * CROP + 2 * x];
        uint16_t other_id = crop->ids[2 * other_y * CROP + 2 * other_x];
        if (MIN(id, other_id) == ID_OUTSIDE || MAX(id, other_id) == ID_VOID)
            continue;
        const float *one = tensor_cell(output, x, y) + CHANNEL_EMBEDDING;
        const float *other = tensor_cell(output, other_x, other_y) + CHANNEL_EMBEDDING;
        float log_odds = -EMBEDDING_MARGIN;
        for (int i = 0; i < EMBEDDING_DIMS; i++)
            log_odds += (one[i] - other[i]) * (one[i] - other[i]);
        float pull = 2 * EMBEDDING_WEIGHT / EMBEDDING_PAIRS * surprise(log_odds, id != other_id);
        for (int i = 0; i < EMBEDDING_DIMS; i++) {
            tensor_cell(slope, x, y)[CHANNEL_EMBEDDING + i] += pull * (one[i] - other[i]);
            tensor_cell(slope, other_x, other_y)[CHANNEL_EMBEDDING + i] -=
                pull * (one[i] - other[i]);
        }
    }
}

/* The figure that it reports is the squared error of the probability of a boundary nearby. */
static double crop_loss(const void *context, const void *example, Tensor output, Tensor slope,
                        Arena *scratch) {
    (void)context;
    const Crop *crop = example;
    BytePlane on = true_boundaries(crop, scratch), near = widen_square(on, NEAR_RADIUS, scratch);
    float squares = 0;
    for (int y = 0, i = 0; y < CROP; y++)
        for (int x = 0; x < CROP; x++, i++) {
            if (crop->ids[i] == ID_OUTSIDE || (crop->ids[i] == ID_VOID && !near.values[i]))
                continue;
            const float *log_odds = contour_pixel(output, x, y);
            float *slopes = contour_pixel(slope, x, y);
            float miss = surprise(log_odds[CHANNEL_NEAR_BOUNDARY], near.values[i]);
            slopes[CHANNEL_NEAR_BOUNDARY] = NEAR_WEIGHT / CROP_PIXELS * miss;
            slopes[CHANNEL_ON_BOUNDARY] =
                1.0F / CROP_PIXELS * surprise(log_odds[CHANNEL_ON_BOUNDARY], on.values[i]);
            squares += miss * miss;
        }
    embedding_slopes(crop, output, slope);
    return squares / CROP_PIXELS;
}

static bool fit(Job *job, const Record *records, int steps, Network *network, Error *error) {
    Record *masked = NEW(job->arena, Record, job->count);
    Origin *origins = NEW(job->arena, Origin, job->count);
    size_t count = 0;
    int64_t pixels = 0;
    for (size_t i = 0; i < job->count; i++)
        if (records[i].parts[PART_RGB].size && in_folds(TRAINING_FOLDS, job->origins[i])) {
            pixels += (int64_t)records[i].parts[PART_RGB].size / 3;
            masked[count] = records[i];
            origins[count++] = job->origins[i];
        }
    pixels = team_total(job->team, pixels);
    if (!pixels)
        return fail(error, "no training sample has a mask to learn boundaries from");
    if (!steps)
        steps = (int)CLAMP(EPOCHS * pixels / BATCH / CROP_PIXELS, LEAST_STEPS, MOST_STEPS);
    DescentProblem problem = {origins,   count,      masked,   sizeof(Crop),
                              draw_crop, crop_input, crop_loss};
    DescentSettings settings = {"contour network", job->tuning.fit, steps, BATCH,
                                LEARNING_RATE,     job->seed};
    *network = contour_network();
    return descent_train(job->team, &problem, &settings, job->arena, network, error);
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
