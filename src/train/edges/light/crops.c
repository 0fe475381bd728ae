#include "train/edges/light/crops.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "train/tones.h"

#include <stdlib.h>
#include <string.h>

Bytes labelled_photo_pack(Image photo, LabelMap truth, int32_t void_id, Arena *arena) {
    size_t size = sizeof(LabelledPhoto) + PIXELS(photo) * sizeof(uint32_t);
    LabelledPhoto *packed = arena_alloc(arena, 1, size);
    packed->width = photo.width;
    packed->height = photo.height;
    const uint8_t *ids = contour_ids(truth, void_id, arena).values;
    for (size_t i = 0; i < PIXELS(photo); i++) {
        const uint8_t *rgb = photo.rgb + 3 * i;
        packed->pixels[i] = rgb[0] | rgb[1] << 8 | rgb[2] << 16 | (uint32_t)ids[i] << 24;
    }
    return (Bytes){packed, size};
}

/* Crops may overhang a little, or the frame would seldom be seen. */
static double random_centre(Random *random, int extent, double step) {
    double margin = fmin(0.42 * CROP * step, extent / 2.0);
    return random_between(random, margin, extent - margin) - 0.5;
}

typedef struct {
    float x, y;
} Point;

/* Red and blue blend in one word. `share` is of 256. */
static INLINE uint32_t blend(uint32_t one, uint32_t other, uint32_t share) {
    uint32_t outer = (one & 0xff00ff) * (256 - share) + (other & 0xff00ff) * share + 0x800080;
    uint32_t green = (one & 0xff00) * (256 - share) + (other & 0xff00) * share + 0x8000;
    return (outer >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

/* Bilinear colours and the nearest ids. */
KERNEL static void sample_row(const LabelledPhoto *photo, Point start, Point step,
                              uint32_t *restrict row) {
    const uint32_t *pixels = photo->pixels;
    int width = photo->width, last_x = 256 * (width - 1), last_y = 256 * (photo->height - 1);
#pragma omp simd
    for (int i = 0; i < CROP; i++) {
        int wanted_x = (int)(256 * (start.x + (float)i * step.x));
        int wanted_y = (int)(256 * (start.y + (float)i * step.y));
        int x = CLAMP(wanted_x, 0, last_x), y = CLAMP(wanted_y, 0, last_y);
        int left = x >> 8, right = (x + 255) >> 8;
        int upper = (y >> 8) * width, lower = ((y + 255) >> 8) * width;
        uint32_t above = blend(pixels[upper + left], pixels[upper + right], x & 255);
        uint32_t below = blend(pixels[lower + left], pixels[lower + right], x & 255);
        uint32_t nearest = pixels[((y + 128) >> 8) * width + ((x + 128) >> 8)];
        uint32_t kept = abs(wanted_x - x) + abs(wanted_y - y) <= 128 ? 0xff000000 : 0;
        row[i] = blend(above, below, y & 255) | (nearest & kept);
    }
}

static void cut_crop(const LabelledPhoto *photo, double variety, Random *random, Crop *crop) {
    uint8_t tones[3][256];
    random_tones(random, tones);
    double step = exp((1 + variety) * random_between(random, -0.2, 0.27));
    double turn = (0.04 + 0.26 * variety) * random_normal(random);
    Point down = {(float)(-step * sin(turn)), (float)(step * cos(turn))};
    Point across = random_below(random, 2) ? (Point){down.y, -down.x} : (Point){-down.y, down.x};
    float left = (float)random_centre(random, photo->width, step) - 0.5F * CROP * across.x;
    float top = (float)random_centre(random, photo->height, step) - 0.5F * CROP * across.y;
    int hue_turns =
        random_between(random, 0, 1) < 0.75 * variety ? (int)random_below(random, 3) : 0;
    int shifts[3] = {8 * hue_turns, 8 * ((hue_turns + 1) % 3), 8 * ((hue_turns + 2) % 3)};
    crop->seed = random_bits(random);
    for (int y = 0, i = 0; y < CROP; y++) {
        uint32_t row[CROP];
        float offset = (float)y - 0.5F * CROP;
        sample_row(photo, (Point){left + offset * down.x, top + offset * down.y}, across, row);
        for (int x = 0; x < CROP; x++, i++) {
            for (int channel = 0; channel < 3; channel++)
                crop->rgb[3 * i + channel] = tones[channel][row[x] >> shifts[channel] & 255];
            crop->ids[i] = (uint8_t)(row[x] >> 24);
        }
    }
}

/* Of the segments that would not hide most of a crop, the larger the likelier; else ID_OUTSIDE. */
static int choose_segment(const Crop *crop, Random *random) {
    size_t areas[UINT8_MAX + 1] = {0}, total = 0;
    for (int i = 0; i < CROP_PIXELS; i++)
        areas[crop->ids[i]]++;
    int chosen = ID_OUTSIDE;
    for (int id = ID_FIRST_SEGMENT; id < ID_PASTED; id++)
        if (areas[id] && areas[id] < CROP_PIXELS / 2) {
            total += areas[id];
            chosen = random_below(random, total) < areas[id] ? id : chosen;
        }
    return chosen;
}

/* A segment of a second crop, laid over the first, makes an occlusion that no photograph has. */
void crop_draw(const LabelledPhoto *photo, double variety, Random *random, Crop *crop) {
    cut_crop(photo, variety, random, crop);
    if (random_between(random, 0, 1) >= 0.6 * variety)
        return;
    Crop other;
    cut_crop(photo, variety, random, &other);
    int id = choose_segment(&other, random);
    for (ptrdiff_t i = 0; id != ID_OUTSIDE && i < CROP_PIXELS; i++)
        if (other.ids[i] == id) {
            crop->ids[i] = ID_PASTED;
            memcpy(crop->rgb + 3 * i, other.rgb + 3 * i, 3);
        }
}
