#include "image/cutout.h"

#include "base/simd.h"

#include <string.h>

/* White and blue would be taken for sky, and black for bars. */
enum { BACKDROP = 128, OPAQUE = 255 };

/* Returns how many pixels are hidden. */
KERNEL static size_t blend(uint8_t *restrict rgb, const uint8_t *restrict alpha, size_t count) {
    size_t hidden = 0;
    for (size_t i = 0; i < count; i++) {
        int backdrop = BACKDROP * (OPAQUE - alpha[i]) + OPAQUE / 2;
        for (int channel = 0; channel < 3; channel++)
            rgb[3 * i + channel] = (uint16_t)(rgb[3 * i + channel] * alpha[i] + backdrop) / OPAQUE;
        hidden += !alpha[i];
    }
    return hidden;
}

bool cutout_flatten(Cutout *cutout, Error *error) {
    size_t count = PIXELS(cutout->image);
    size_t hidden = blend(cutout->image.rgb, cutout->visible.values, count);
    if (!hidden)
        cutout->visible = (BytePlane){0};
    return hidden < count || fail(error, "every pixel is transparent: save it without alpha");
}

const uint8_t *cutout_rgba(Cutout cutout, Arena *arena) {
    uint8_t *rgba = NEW(arena, uint8_t, 4 * PIXELS(cutout.image));
    for (size_t i = 0; i < PIXELS(cutout.image); i++) {
        memcpy(rgba + 4 * i, cutout.image.rgb + 3 * i, 3);
        rgba[4 * i + 3] = cutout.visible.values[i] ? OPAQUE : 0;
    }
    return rgba;
}
