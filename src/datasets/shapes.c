#include "datasets/synth.h"

#include "base/numeric.h"
#include "base/random.h"
#include "image/draw.h"

#include <string.h>

enum { FEWEST_SHAPES = 6, MOST_SHAPES = 10, MOST_ATTEMPTS = 20 };

/* Half-sizes in pixels of a 400x300 picture; they grow with the picture. */
static const double SMALLEST = 25, LARGEST = 85, USUAL_AREA = 400 * 300;

typedef enum { RECTANGLE, CIRCLE, ELLIPSE, TRIANGLE, OUTLINE_COUNT } Outline;

typedef struct {
    Outline outline;
    double x, y, half_width, half_height, cosine, sine;
} Shape;

static Shape random_shape(Random *random, Size size) {
    double scale = sqrt((double)size.width * size.height / USUAL_AREA);
    Shape shape = {.outline = (Outline)random_below(random, OUTLINE_COUNT), .cosine = 1};
    shape.x = random_between(random, 0, size.width);
    shape.y = random_between(random, 0, size.height);
    shape.half_width = scale * random_between(random, SMALLEST, LARGEST);
    shape.half_height = shape.outline == CIRCLE ? shape.half_width
                                                : scale * random_between(random, SMALLEST, LARGEST);
    if (random_below(random, 2)) {
        double angle = random_between(random, 0, 2 * M_PI);
        shape.cosine = cos(angle);
        shape.sine = sin(angle);
    }
    return shape;
}

static bool covers(const Shape *shape, int x, int y) {
    double right = x + 0.5 - shape->x, down = y + 0.5 - shape->y;
    double along = (right * shape->cosine + down * shape->sine) / shape->half_width;
    double across = (down * shape->cosine - right * shape->sine) / shape->half_height;
    if (shape->outline == RECTANGLE)
        return fabs(along) <= 1 && fabs(across) <= 1;
    if (shape->outline == TRIANGLE)
        return across <= 1 && 2 * fabs(along) <= across + 1;
    return square(along) + square(across) <= 1;
}

static void paint(const Shape *shape, uint8_t layer, BytePlane layers) {
    int reach = (int)hypot(shape->half_width, shape->half_height) + 2;
    int right = MIN((int)shape->x + reach, layers.width);
    int bottom = MIN((int)shape->y + reach, layers.height);
    for (int y = MAX((int)shape->y - reach, 0); y < bottom; y++)
        for (int x = MAX((int)shape->x - reach, 0); x < right; x++)
            if (covers(shape, x, y))
                layers.values[(size_t)y * layers.width + x] = layer;
}

/* Layer 0 is the background, and later layers are nearer. Returns whether all can be seen. */
static bool paint_layers(Random *random, int count, BytePlane layers, bool *visible) {
    memset(layers.values, 0, PIXELS(layers));
    for (int layer = 1; layer < count; layer++) {
        Shape shape = random_shape(random, (Size){layers.width, layers.height});
        paint(&shape, (uint8_t)layer, layers);
    }
    memset(visible, 0, count * sizeof *visible);
    for (size_t i = 0; i < PIXELS(layers); i++)
        visible[layers.values[i]] = true;
    return !memchr(visible, false, count);
}

static NewFile order_notes(int count, const bool *visible, const int *ids, Arena *arena) {
    /* Listed by id, so that the place of a pair gives nothing away. */
    int layer_of[MOST_SHAPES + 1] = {0};
    for (int layer = 0; layer < count; layer++)
        layer_of[ids[layer]] = layer;
    json_t *order = json_keep(arena, json_array());
    for (int front = 0; front < count; front++)
        for (int behind = 0; behind < count; behind++)
            if (layer_of[front] > layer_of[behind] && visible[layer_of[front]] &&
                visible[layer_of[behind]])
                json_array_append_new(order, json_pack("[i, i]", front, behind));
    return notes_file(json_keep(arena, json_pack("{s:O}", "order", order)), arena);
}

void synth_shapes(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample) {
    Random random = {hash_mix(seed, index)};
    int count = 1 + FEWEST_SHAPES + (int)random_below(&random, MOST_SHAPES - FEWEST_SHAPES + 1);
    BytePlane layers = byte_plane_new(arena, size.width, size.height);
    bool visible[MOST_SHAPES + 1];
    /* A tiny picture may have no room for every shape. */
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++)
        if (paint_layers(&random, count, layers, visible))
            break;

    int ids[MOST_SHAPES + 1] = {0};
    Rgb colours[MOST_SHAPES + 1];
    for (int layer = 0; layer < count; layer++) {
        size_t other = random_below(&random, layer + 1);
        ids[layer] = ids[other];
        ids[other] = layer;
        uint64_t bits = random_bits(&random);
        colours[layer] = (Rgb){(uint8_t)bits, (uint8_t)(bits >> 8), (uint8_t)(bits >> 16)};
    }
    Image photo = image_new(arena, size.width, size.height);
    LabelMap mask = label_map_new(arena, size.width, size.height);
    for (size_t i = 0; i < PIXELS(layers); i++) {
        memcpy(photo.rgb + 3 * i, &colours[layers.values[i]], 3);
        mask.ids[i] = ids[layers.values[i]];
    }
    sample->files[PART_PHOTO] = (NewFile){".png", png_from_image(photo, arena)};
    sample->files[PART_SEGMENTS] = (NewFile){".seg.png", png_from_mask(mask, arena)};
    sample->files[PART_NOTES] = order_notes(count, visible, ids, arena);
}
