#include "train/neural/paste.h"

#include "base/numeric.h"
#include "train/edges/contour_loss.h"
#include "train/tones.h"

enum { MOST_LIMBS = 5 };

/* An ellipse or a rectangle. Lengths are shares of the view's mean side. */
typedef struct {
    float x, y, cosine, sine, length, width;
    bool is_round;
} Limb;

/* A body, and thinner limbs that start within it. */
typedef struct {
    Limb limbs[MOST_LIMBS];
    int count;
    float aspect; /* the view's width over its mean side */
} Figure;

static Figure draw_figure(Size grid, Random *random) {
    Figure figure = {.count = 1 + (int)random_below(random, MOST_LIMBS),
                     .aspect = sqrtf((float)grid.width / (float)grid.height)};
    float x = (float)random_between(random, 0, figure.aspect),
          y = (float)random_between(random, 0, 1 / figure.aspect);
    float size = (float)random_between(random, 0.06, 0.2);
    for (int i = 0; i < figure.count; i++) {
        float angle = (float)random_between(random, 0, 2 * M_PI),
              length = size * (float)random_between(random, 0.6, 1.3);
        float width = length * expf((float)random_between(random, i ? -2.6 : -1, i ? -0.7 : 0)),
              reach = i ? 0.9F * length : 0;
        figure.limbs[i] = (Limb){x + reach * cosf(angle),
                                 y + reach * sinf(angle),
                                 cosf(angle),
                                 sinf(angle),
                                 length,
                                 width,
                                 random_below(random, 3)};
    }
    return figure;
}

KERNEL static void cover_row(const Figure *figure, float y, int width, uint8_t *restrict covered) {
    float step = figure->aspect / (float)width;
    for (int i = 0; i < figure->count; i++) {
        Limb limb = figure->limbs[i];
        if (fabsf(y - limb.y) > limb.length + limb.width)
            continue;
#pragma omp simd
        for (int column = 0; column < width; column++) {
            float x = ((float)column + 0.5F) * step - limb.x;
            float along = (x * limb.cosine + (y - limb.y) * limb.sine) / limb.length;
            float across = (x * limb.sine - (y - limb.y) * limb.cosine) / limb.width;
            covered[column] |= (limb.is_round ? along * along + across * across
                                              : MAX(along * along, across * across)) < 1;
        }
    }
}

static const uint8_t *cover(const Figure *figure, int width, int height, Arena *arena) {
    uint8_t *covered = NEW_ZERO(arena, uint8_t, (size_t)width * height);
    for (int y = 0; y < height; y++)
        cover_row(figure, ((float)y + 0.5F) / (float)height / figure->aspect, width,
                  covered + (size_t)y * width);
    return covered;
}

/* The filling is the photograph turned half round and shifted, in other tones. */
static void paint(Image photo, const Figure *figure, Random *random, Arena *arena) {
    const uint8_t *covered = cover(figure, photo.width, photo.height, arena);
    const uint8_t *before = NEW_COPY(arena, uint8_t, photo.rgb, 3 * PIXELS(photo));
    size_t count = PIXELS(photo), shift = random_below(random, count);
    uint8_t tones[3][256];
    random_tones(random, tones);
    for (size_t i = 0; i < count; i++)
        for (int channel = 0; covered[i] && channel < 3; channel++)
            photo.rgb[3 * i + channel] =
                tones[channel][before[3 * ((shift + count - i) % count) + channel]];
}

void view_paste(TrainingView *view, Random *random, Arena *arena) {
    Figure figure = draw_figure(view->grid, random);
    const uint8_t *cells = cover(&figure, view->sky.width, view->sky.height, arena);
    float nearest = INFINITY;
    for (size_t i = 0; i < PIXELS(view->sky); i++)
        if (cells[i] && view->log_depth.values[i] < nearest)
            nearest = view->log_depth.values[i];
    if (isinf(nearest))
        return;
    nearest -= (float)random_between(random, 0.12, 0.35);
    for (size_t i = 0; i < PIXELS(view->sky); i++)
        if (cells[i])
            view->log_depth.values[i] = nearest, view->sky.values[i] = 0;
    const uint8_t *pixels = cover(&figure, view->ids.width, view->ids.height, arena);
    for (size_t i = 0; i < PIXELS(view->ids); i++)
        view->ids.values[i] = pixels[i] ? ID_PASTED : view->ids.values[i];
    paint(view->photo, &figure, random, arena);
}
