#include "image/stored_pixels.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

/* Keeps the top 8 bits of those in use, since cameras save 10, 12 or 14 bits unscaled. Samples
 * whose two bytes are all equal were scaled up from 8 bits, however dark they are. */
KERNEL static void narrow_samples(const uint8_t *restrict pairs, size_t count,
                                  uint8_t *restrict bytes) {
    uint8_t high_bits = 0, unequal = 0;
    for (size_t i = 0; i < count; i++) {
        high_bits |= pairs[2 * i];
        unequal |= pairs[2 * i] ^ pairs[2 * i + 1];
    }
    int shift = unequal ? 0 : 8;
    while (high_bits >> shift)
        shift += 2;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)((pairs[2 * i] << 8 | pairs[2 * i + 1]) >> shift);
}

/* Packs the colours where they are, with the hidden ones cleared. `size` is a sample's bytes. */
static INLINE void split_alpha(uint8_t *pixels, size_t colours, size_t size, BytePlane alpha) {
    size_t kept = colours * size, cell = kept + size;
    for (size_t i = 0; i < PIXELS(alpha); i++) {
        uint8_t pixel[8];
        memcpy(pixel, pixels + cell * i, cell);
        alpha.values[i] = pixel[kept] ? pixel[kept] : pixel[cell - 1] != 0;
        for (size_t byte = 0; byte < kept; byte++)
            pixels[kept * i + byte] = alpha.values[i] ? pixel[byte] : 0;
    }
}

KERNEL static void spread_greys(const uint8_t *restrict greys, size_t count,
                                uint8_t *restrict rgb) {
    for (size_t i = 0; i < count; i++)
        rgb[3 * i] = rgb[3 * i + 1] = rgb[3 * i + 2] = greys[i];
}

static void divide_by_alpha(Cutout photo) {
    for (size_t i = 0; i < PIXELS(photo.image); i++) {
        int alpha = photo.visible.values[i];
        for (size_t at = 3 * i; alpha && alpha < UINT8_MAX && at < 3 * i + 3; at++)
            photo.image.rgb[at] =
                MIN((photo.image.rgb[at] * UINT8_MAX + alpha / 2) / alpha, UINT8_MAX);
    }
}

bool stored_pixels_photo(StoredPixels pixels, Arena *arena, Cutout *photo, Error *error) {
    size_t colours = pixels.channels < 3 ? 1 : 3, count = PIXELS(pixels);
    bool has_alpha = pixels.channels % 2 == 0;
    *photo = (Cutout){.image = {pixels.width, pixels.height, pixels.samples}};
    if (has_alpha) {
        photo->visible = byte_plane_new(arena, pixels.width, pixels.height);
        if (colours == 3 && pixels.sample_bytes == 1)
            split_alpha(pixels.samples, 3, 1, photo->visible);
        else if (colours == 3)
            split_alpha(pixels.samples, 3, 2, photo->visible);
        else
            split_alpha(pixels.samples, 1, pixels.sample_bytes, photo->visible);
    }
    if (pixels.sample_bytes == 2) {
        photo->image.rgb = NEW(arena, uint8_t, colours * count);
        narrow_samples(pixels.samples, colours * count, photo->image.rgb);
    }
    if (colours == 1) {
        const uint8_t *greys = photo->image.rgb;
        photo->image = image_new(arena, pixels.width, pixels.height);
        spread_greys(greys, count, photo->image.rgb);
    }
    if (has_alpha && pixels.premultiplied)
        divide_by_alpha(*photo);
    return !has_alpha || cutout_flatten(photo, error);
}
