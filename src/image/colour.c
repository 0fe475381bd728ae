#include "image/colour.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/bands.h"

#include <string.h>

static ColourPlanes colour_planes_new(Image image, Arena *arena) {
    ColourPlanes planes;
    for (int i = 0; i < 3; i++)
        planes.channel[i] = plane_new(arena, image.width, image.height);
    return planes;
}

static INLINE float luma(float red, float green, float blue) {
    return 0.299f * red + 0.587f * green + 0.114f * blue;
}

KERNEL static void grey_row(const uint8_t *restrict rgb, size_t width, float *restrict grey) {
    for (size_t x = 0; x < width; x++)
        grey[x] = luma(rgb[3 * x], rgb[3 * x + 1], rgb[3 * x + 2]);
}

Plane image_grey(Image image, Arena *arena) {
    Plane grey = plane_new(arena, image.width, image.height);
#pragma omp parallel for if (PIXELS(image) >= THREADED_PIXELS)
    for (size_t start = 0; start < PIXELS(image); start += image.width)
        grey_row(image.rgb + 3 * start, image.width, grey.values + start);
    return grey;
}

KERNEL static void ycbcr_row(const uint8_t *restrict rgb, size_t width, float *restrict grey,
                             float *restrict blueness, float *restrict redness) {
    for (size_t x = 0; x < width; x++) {
        float red = rgb[3 * x], green = rgb[3 * x + 1], blue = rgb[3 * x + 2];
        grey[x] = luma(red, green, blue);
        blueness[x] = 128 + (blue - grey[x]) * (1 / 1.772f);
        redness[x] = 128 + (red - grey[x]) * (1 / 1.402f);
    }
}

ColourPlanes image_ycbcr(Image image, Arena *arena) {
    ColourPlanes planes = colour_planes_new(image, arena);
#pragma omp parallel for if (PIXELS(image) >= THREADED_PIXELS)
    for (size_t start = 0; start < PIXELS(image); start += image.width)
        ycbcr_row(image.rgb + 3 * start, image.width, planes.channel[0].values + start,
                  planes.channel[1].values + start, planes.channel[2].values + start);
    return planes;
}

/* CIELAB's cube root with its linear toe. The inverse root starts from a third of the exponent and
 * takes Newton steps, which need no division. */
static INLINE float lightness_curve(float ratio) {
    const float toe = 216.f / 24389;
    float value = MAX(ratio, toe), inverse;
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = 0x54a21d2a - (int32_t)((float)bits * (1.f / 3));
    memcpy(&inverse, &bits, sizeof inverse);
    float third = value * (1.f / 3);
    for (int step = 0; step < 3; step++)
        inverse *= 4.f / 3 - (third * inverse) * (inverse * inverse);
    return ratio > toe ? value * inverse * inverse : 841.f / 108 * ratio + 4.f / 29;
}

KERNEL static void lab_row(const uint8_t *restrict rgb, const float *restrict linear, size_t width,
                           float *restrict first, float *restrict second, float *restrict third) {
    for (size_t i = 0; i < width; i++) {
        first[i] = linear[rgb[3 * i]];
        second[i] = linear[rgb[3 * i + 1]];
        third[i] = linear[rgb[3 * i + 2]];
    }
    for (size_t i = 0; i < width; i++) {
        float red = first[i], green = second[i], blue = third[i];
        float x = lightness_curve(0.433953f * red + 0.376219f * green + 0.189828f * blue);
        float y = lightness_curve(0.212671f * red + 0.715160f * green + 0.072169f * blue);
        float z = lightness_curve(0.017758f * red + 0.109477f * green + 0.872765f * blue);
        first[i] = 116 * y - 16;
        second[i] = 500 * (x - y);
        third[i] = 200 * (y - z);
    }
}

ColourPlanes image_lab(Image image, Arena *arena) {
    float linear[256];
    for (int level = 0; level < 256; level++) {
        double value = level / 255.0;
        linear[level] =
            (float)(value > 0.04045 ? pow((value + 0.055) / 1.055, 2.4) : value / 12.92);
    }
    ColourPlanes planes = colour_planes_new(image, arena);
#pragma omp parallel for if (PIXELS(image) >= THREADED_PIXELS)
    for (size_t start = 0; start < PIXELS(image); start += image.width)
        lab_row(image.rgb + 3 * start, linear, image.width, planes.channel[0].values + start,
                planes.channel[1].values + start, planes.channel[2].values + start);
    return planes;
}
