#include "image/draw.h"

#include "base/numeric.h"

#include <string.h>

static void set_pixel(Image image, int x, int y, Rgb colour) {
    uint8_t *pixel = image.rgb + 3 * ((size_t)y * image.width + x);
    pixel[0] = colour.red;
    pixel[1] = colour.green;
    pixel[2] = colour.blue;
}

Image image_filled(Arena *arena, int width, int height, Rgb colour) {
    Image image = image_new(arena, width, height);
    draw_box(image, 0, 0, width, height, colour);
    return image;
}

void draw_box(Image image, int x, int y, int width, int height, Rgb colour) {
    int right = MIN(x + width, image.width), bottom = MIN(y + height, image.height);
    for (int row = MAX(y, 0); row < bottom; row++)
        for (int column = MAX(x, 0); column < right; column++)
            set_pixel(image, column, row, colour);
}

void draw_image(Image image, int x, int y, Image picture) {
    int left = MAX(x, 0), right = MIN(x + picture.width, image.width);
    int bottom = MIN(y + picture.height, image.height);
    for (int row = MAX(y, 0); row < bottom && left < right; row++)
        memcpy(image.rgb + 3 * ((size_t)row * image.width + left),
               picture.rgb + 3 * ((size_t)(row - y) * picture.width + (left - x)),
               3 * (size_t)(right - left));
}

void draw_outlines(Image image, LabelMap segments, Rgb colour) {
    for (int y = 0; y < image.height; y++) {
        const int32_t *row = segments.ids + (size_t)y * image.width;
        const int32_t *below = y + 1 < image.height ? row + image.width : row;
        for (int x = 0; x < image.width; x++)
            if (row[x] != below[x] || row[x] != row[MIN(x + 1, image.width - 1)])
                set_pixel(image, x, y, colour);
    }
}

void draw_label(Image image, int x, int y, const char *text, int zoom, Rgb colour) {
    static const char characters[] = "0123456789.-km";
    /* A row of five dots is a number, with the leftmost dot as its highest bit. */
    static const uint8_t glyphs[][GLYPH_HEIGHT] = {
        {14, 17, 17, 17, 17, 17, 14}, {4, 12, 4, 4, 4, 4, 14},    {14, 17, 1, 2, 4, 8, 31},
        {30, 1, 1, 14, 1, 1, 30},     {2, 6, 10, 18, 31, 2, 2},   {31, 16, 30, 1, 1, 17, 14},
        {6, 8, 16, 30, 17, 17, 14},   {31, 1, 2, 4, 8, 8, 8},     {14, 17, 17, 14, 17, 17, 14},
        {14, 17, 17, 15, 1, 2, 12},   {0, 0, 0, 0, 0, 12, 12},    {0, 0, 0, 14, 0, 0, 0},
        {16, 16, 18, 20, 24, 20, 18}, {0, 0, 26, 21, 21, 21, 21},
    };
    for (; *text; text++, x += GLYPH_WIDTH * zoom) {
        const char *found = strchr(characters, *text);
        for (int row = 0; found && row < GLYPH_HEIGHT; row++)
            for (int column = 0; column < GLYPH_WIDTH - 1; column++)
                if (glyphs[found - characters][row] & 16 >> column)
                    draw_box(image, x + column * zoom, y + row * zoom, zoom, zoom, colour);
    }
}

static uint8_t mix(uint8_t from, uint8_t to, float part) {
    return (uint8_t)lrintf((float)from + part * (float)(to - from));
}

Rgb colour_ramp(float position) {
    static const Rgb stops[] = {{252, 240, 130}, {250, 175, 50}, {235, 105, 45}, {190, 50, 75},
                                {125, 30, 110},  {60, 25, 115},  {12, 14, 60}};
    int last = (int)COUNT_OF(stops) - 1;
    float place = CLAMP(position, 0, 1) * (float)last;
    int stop = MIN((int)place, last - 1);
    float part = place - (float)stop;
    Rgb from = stops[stop], to = stops[stop + 1];
    return (Rgb){mix(from.red, to.red, part), mix(from.green, to.green, part),
                 mix(from.blue, to.blue, part)};
}

Image image_beside(Image left, Image right, Arena *arena) {
    Image both = image_new(arena, left.width + right.width, MAX(left.height, right.height));
    if (left.height != right.height)
        memset(both.rgb, 255, 3 * PIXELS(both));
    draw_image(both, 0, 0, left);
    draw_image(both, left.width, 0, right);
    return both;
}
