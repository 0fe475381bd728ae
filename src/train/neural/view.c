#include "train/neural/view.h"

#include "base/numeric.h"
#include "tasks/neural/pass.h"
#include "train/tones.h"

#include <stdlib.h>
#include <string.h>

/* In the pixels of the record's photograph. Past its left and right sides lies its reflection, in
 * which things keep their sizes and depths, and the ground its place. */
typedef struct {
    int left, top, width, height;
    bool is_mirrored;
} Framing;

static int reflected(int place, int size) {
    return place < 0 ? -1 - place : place < size ? place : 2 * size - 1 - place;
}

/* For each of `count` places across (or down) the crop, the nearest of `size` across the whole. */
static const int *nearest_places(int first, int extent, int whole, int size, int count,
                                 bool backwards, Arena *arena) {
    int *places = NEW(arena, int, count);
    for (int i = 0; i < count; i++)
        places[backwards ? count - 1 - i : i] =
            reflected((int)floor((first + (i + 0.5) * extent / count) * size / whole), size);
    return places;
}

typedef struct {
    const int *columns, *rows;
} Sampling;

static Sampling sample_pixels(const TrainingView *view, Framing framing, Size from, Arena *arena) {
    Size whole = view->record->photo;
    return (Sampling){nearest_places(framing.left, framing.width, whole.width, from.width,
                                     PIXELS_PER_TOKEN * view->grid.width, framing.is_mirrored,
                                     arena),
                      nearest_places(framing.top, framing.height, whole.height, from.height,
                                     PIXELS_PER_TOKEN * view->grid.height, false, arena)};
}

static void set_cell(TrainingView *view, size_t place, const uint32_t *cells, int count) {
    int known = 0, sky = 0, depths = 0, sum = 0;
    for (int i = 0; i < count; i++) {
        known += cells[i] != CELL_UNKNOWN;
        sky += cells[i] == CELL_SKY;
        depths += cells[i] > CELL_SOLID;
        sum += cells[i] > CELL_SOLID ? (int)cells[i] - CELL_ONE_METRE : 0;
    }
    view->sky.values[place] = known ? (float)sky / (float)known : NAN;
    view->log_depth.values[place] = depths ? (float)sum / (float)(depths * CELL_STEPS) : NAN;
}

static void cut_map(TrainingView *view, Framing framing, Arena *arena) {
    Size map = view->record->map;
    Sampling sampling = sample_pixels(view, framing, map, arena);
    for (size_t y = 0, place = 0; y < (size_t)view->sky.height; y++) {
        const uint16_t *upper =
            record_cells(view->record) + (size_t)sampling.rows[2 * y] * map.width;
        const uint16_t *lower =
            record_cells(view->record) + (size_t)sampling.rows[2 * y + 1] * map.width;
        for (size_t x = 0; x < (size_t)view->sky.width; x++) {
            int left = sampling.columns[2 * x], right = sampling.columns[2 * x + 1];
            set_cell(view, place++,
                     (uint32_t[]){upper[left], upper[right], lower[left], lower[right]}, 4);
        }
    }
}

/* A point speaks for the cells around it too. */
static void place_points(TrainingView *view, Framing framing) {
    Size whole = view->record->photo;
    int width = view->sky.width, height = view->sky.height;
    for (size_t i = 0; i < 3 * (size_t)view->record->point_count; i++) {
        RecordPoint point = record_points(view->record)[i / 3];
        const double reflections[3] = {point.x, -point.x, 2 - point.x};
        double across = (reflections[i % 3] * whole.width - framing.left) / framing.width;
        double down = ((double)point.y * whole.height - framing.top) / framing.height;
        if (across < 0 || across > 1 || down < 0 || down > 1)
            continue;
        int column = (int)((framing.is_mirrored ? 1 - across : across) * width),
            row = (int)(down * height);
        for (int y = MAX(row - 1, 0); y < MIN(row + 2, height); y++)
            for (int x = MAX(column - 1, 0); x < MIN(column + 2, width); x++)
                set_cell(view, (size_t)y * width + x, &point.cell, 1);
    }
}

static BytePlane cut_ids(const TrainingView *view, Framing framing, Arena *arena) {
    const NeuralRecord *record = view->record;
    BytePlane ids = byte_plane_new(arena, PIXELS_PER_TOKEN * view->grid.width,
                                   PIXELS_PER_TOKEN * view->grid.height);
    uint8_t *whole = NEW(arena, uint8_t, PIXELS(record->photo)), *next = whole;
    for (const IdRun *run = record_runs(record); run < record_runs(record) + record->run_count;
         next += run++->length)
        memset(next, run->id, run->length);
    Sampling sampling = sample_pixels(view, framing, record->photo, arena);
    for (size_t y = 0; y < (size_t)ids.height; y++)
        for (int x = 0; x < ids.width; x++)
            ids.values[y * ids.width + x] =
                whole[(size_t)sampling.rows[y] * record->photo.width + sampling.columns[x]];
    return ids;
}

static TrainingView frame(const NeuralRecord *record, Framing framing, int tokens,
                          bool trusts_model, Arena *arena) {
    TrainingView view = {record, .grid = token_grid(framing.width, framing.height, tokens),
                         .has_map_depths = record->has_map_depths &&
                                           (trusts_model || !record->is_model_labelled)};
    /* It is our own JPEG, so only memory can fail. */
    Cutout decoded;
    if (!photo_decode(record_jpeg(record), 0, arena, &decoded, &(Error){0}))
        out_of_memory();
    view.photo = decoded.image;
    view.log_focal =
        record->log_focal + logf((float)PIXELS(record->photo) / (float)PIXELS(framing)) / 2;
    view.log_depth = plane_new(arena, PIXELS_PER_TOKEN / 2 * view.grid.width,
                               PIXELS_PER_TOKEN / 2 * view.grid.height);
    view.sky = plane_new(arena, view.log_depth.width, view.log_depth.height);
    for (size_t i = 0; i < PIXELS(view.sky); i++)
        view.log_depth.values[i] = view.sky.values[i] = NAN;
    if (record->map.width)
        cut_map(&view, framing, arena);
    for (size_t i = 0; !view.has_map_depths && i < PIXELS(view.sky); i++)
        view.log_depth.values[i] = NAN;
    /* Each point would put a spike in a model's map. */
    if (!view.has_map_depths || !record->is_model_labelled)
        place_points(&view, framing);
    if (record->run_count)
        view.ids = cut_ids(&view, framing, arena);
    return view;
}

TrainingView view_whole(const NeuralRecord *record, int tokens, Arena *arena) {
    return frame(record, (Framing){0, 0, record->photo.width, record->photo.height, false}, tokens,
                 false, arena);
}

/* As shares of the photograph's sides. Only a known focal length tells the network what a much
 * longer or wider lens shows. Without both, it would go by the usual size of things in a picture.
 */
static void draw_extent(const NeuralRecord *record, Random *random, double *across, double *down) {
    bool has_focal = !isnan(record->log_focal);
    double aspect = (double)record->photo.width / record->photo.height;
    if (has_focal && aspect >= 1 && aspect < 2 && !random_below(random, 7)) {
        *across = exp(random_between(random, 0.1, 0.6));
        *down = fmin(*across * aspect / random_between(random, 2, 3.8), 1);
        return;
    }
    double deepest = record->has_camera && !random_below(random, 3) ? log(2.7)
                     : has_focal && !random_below(random, 6)        ? log(1.8)
                                                                    : 0.2;
    double zoom = exp(-fmax(random_between(random, -0.15 * deepest, deepest), 0));
    double reshaping = random_below(random, 5) ? 0 : random_between(random, -0.6, 0.7);
    *across = zoom * exp(fmin(reshaping, 0));
    *down = zoom * exp(fmin(-reshaping, 0));
}

static int draw_start(int whole, int extent, Random *random) {
    return MIN(whole - extent, 0) + (int)random_below(random, abs(whole - extent) + 1);
}

static Framing draw_framing(const NeuralRecord *record, Random *random) {
    double across, down;
    draw_extent(record, random, &across, &down);
    Size whole = record->photo;
    Framing framing = {.width = MAX((int)lround(whole.width * across), 1),
                       .height = MAX((int)lround(whole.height * down), 1),
                       .is_mirrored = random_below(random, 2)};
    framing.left = draw_start(whole.width, framing.width, random);
    framing.top = draw_start(whole.height, framing.height, random);
    return framing;
}

/* `saturation` and `noise` are in 256ths, of the colour and of each of `grain`. */
KERNEL static void mix_row(uint8_t *restrict rgb, size_t width, int saturation, int noise,
                           const int8_t *grain) {
    for (size_t x = 0; x < 3 * width; x += 3) {
        int grey = (77 * rgb[x] + 150 * rgb[x + 1] + 29 * rgb[x + 2]) * (256 - saturation) >> 8;
        for (size_t i = x; i < x + 3; i++) {
            int level = (grey + saturation * rgb[i] + noise * grain[i] + 128) >> 8;
            rgb[i] = (uint8_t)CLAMP(level, 0, 255);
        }
    }
}

static Image cut_photo(Image photo, Framing framing, Random *random, Arena *arena) {
    uint8_t tones[3][256];
    random_tones(random, tones);
    int saturation =
        random_below(random, 10) ? (int)(256 * exp(random_between(random, -0.5, 0.3))) : 0;
    int noise = random_below(random, 3) ? 0 : (int)random_below(random, 16);
    Image cut = image_new(arena, framing.width, framing.height);
    const int *columns = nearest_places(framing.left, cut.width, photo.width, photo.width,
                                        cut.width, framing.is_mirrored, arena);
    size_t width = cut.width, words = 3 * width / sizeof(uint64_t) + 1;
    uint64_t *grain = NEW_ZERO(arena, uint64_t, words);
    for (size_t y = 0; y < (size_t)cut.height; y++) {
        const uint8_t *from = photo.rgb + 3 * (framing.top + y) * photo.width;
        uint8_t *row = cut.rgb + 3 * y * width;
        for (size_t x = 0; x < width; x++)
            for (int channel = 0; channel < 3; channel++)
                row[3 * x + channel] = tones[channel][from[3 * (size_t)columns[x] + channel]];
        for (size_t i = 0; noise && i < words; i++)
            grain[i] = random_bits(random);
        mix_row(row, width, saturation, noise, (const int8_t *)grain);
    }
    return cut;
}

TrainingView view_draw(const NeuralRecord *record, int tokens, Random *random, Arena *arena) {
    Framing framing = draw_framing(record, random);
    bool trusts_model =
        record->is_model_labelled && (!record->point_count || random_below(random, 2));
    TrainingView view = frame(record, framing, tokens, trusts_model, arena);
    view.photo = cut_photo(view.photo, framing, random, arena);
    return view;
}
