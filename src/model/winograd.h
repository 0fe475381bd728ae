/* The transforms of convolution.h, for the points 0, 1, -1, 2, -2 and infinity. They are inlined
 * into its kernels, and work on several channels at once. */
#pragma once

#include "base/simd.h"

enum { FILTER_SIDE = 3, TILE_SIDE = 4, SPECTRUM_SIDE = 6, SPECTRUM = 36, BUNCH = 8 };

typedef float Bunch __attribute__((vector_size(BUNCH * sizeof(float)), aligned(4), may_alias));

/* Multiplies a short column by a fixed matrix. */
typedef void LineMap(const Bunch *in, Bunch *out);

/* B': 6 inputs to 6. */
static INLINE void from_inputs(const Bunch *in, Bunch *out) {
    Bunch even = in[4] - 4 * in[2], odd = in[3] - 4 * in[1];
    Bunch wide_even = in[4] - in[2], wide_odd = in[3] - in[1];
    out[0] = 4 * (in[0] - in[2]) + wide_even;
    out[1] = even + odd;
    out[2] = even - odd;
    out[3] = wide_even + 2 * wide_odd;
    out[4] = wide_even - 2 * wide_odd;
    out[5] = (in[5] - in[3]) - 4 * wide_odd;
}

/* G: 3 weights to 6. */
static INLINE void from_weights(const Bunch *in, Bunch *out) {
    Bunch even = -1.0F / 6 * (in[0] + in[2]), odd = 1.0F / 6 * in[1];
    Bunch wide_even = 1.0F / 24 * in[0] + 1.0F / 6 * in[2], wide_odd = 0.5F * odd;
    out[0] = 0.25F * in[0];
    out[1] = even - odd;
    out[2] = even + odd;
    out[3] = wide_even + wide_odd;
    out[4] = wide_even - wide_odd;
    out[5] = in[2];
}

/* A': 6 to 4 outputs. */
static INLINE void to_outputs(const Bunch *in, Bunch *out) {
    Bunch even = in[1] + in[2], odd = in[1] - in[2];
    Bunch wide_even = in[3] + in[4], wide_odd = in[3] - in[4];
    out[0] = in[0] + even + wide_even;
    out[1] = odd + 2 * wide_odd;
    out[2] = even + 4 * wide_even;
    out[3] = odd + 8 * wide_odd + in[5];
}

/* A: the slopes at 4 outputs to 6. */
static INLINE void from_slopes(const Bunch *in, Bunch *out) {
    Bunch even = in[0] + in[2], odd = in[1] + in[3];
    Bunch wide_even = in[0] + 4 * in[2], wide_odd = 2 * in[1] + 8 * in[3];
    out[0] = in[0];
    out[1] = even + odd;
    out[2] = even - odd;
    out[3] = wide_even + wide_odd;
    out[4] = wide_even - wide_odd;
    out[5] = in[3];
}

/* G': 6 to the slopes at 3 weights. */
static INLINE void to_weights(const Bunch *in, Bunch *out) {
    Bunch even = in[1] + in[2], wide_even = in[3] + in[4];
    out[0] = 0.25F * in[0] - 1.0F / 6 * even + 1.0F / 24 * wide_even;
    out[1] = 1.0F / 6 * (in[2] - in[1]) + 1.0F / 12 * (in[3] - in[4]);
    out[2] = 1.0F / 6 * (wide_even - even) + in[5];
}

/* `side` x `side` cells of floats. */
typedef struct {
    float *corner;
    int side;
    size_t across, down;
} Square;

static INLINE Bunch *square_bunch(Square square, int x, int y, size_t channel) {
    return (Bunch *)(square.corner + (size_t)y * square.down + (size_t)x * square.across + channel);
}

/* to = M from M', for each of `channels`. */
static INLINE void transform_square(LineMap *map, Square from, Square to, size_t channels) {
    for (size_t channel = 0; channel < channels; channel += BUNCH) {
        Bunch halfway[SPECTRUM_SIDE][SPECTRUM_SIDE], in[SPECTRUM_SIDE], out[SPECTRUM_SIDE];
        for (int y = 0; y < from.side; y++) {
            for (int x = 0; x < from.side; x++)
                in[x] = *square_bunch(from, x, y, channel);
            map(in, halfway[y]);
        }
        for (int x = 0; x < to.side; x++) {
            for (int y = 0; y < from.side; y++)
                in[y] = halfway[y][x];
            map(in, out);
            for (int y = 0; y < to.side; y++)
                *square_bunch(to, x, y, channel) = out[y];
        }
    }
}
