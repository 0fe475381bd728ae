/* The transforms of kernels/winograd.h, for table.h. No multiplication is fused, so every
 * instruction set gives the same bits. */
#pragma once

/* Multiplies a short column by a fixed matrix. */
typedef void LineMap(const Floats *in, Floats *out);

OPERATION void from_inputs(const Floats *in, Floats *out) {
    Floats even = in[4] - 4 * in[2], odd = in[3] - 4 * in[1];
    Floats wide_even = in[4] - in[2], wide_odd = in[3] - in[1];
    out[0] = 4 * (in[0] - in[2]) + wide_even;
    out[1] = even + odd;
    out[2] = even - odd;
    out[3] = wide_even + 2 * wide_odd;
    out[4] = wide_even - 2 * wide_odd;
    out[5] = (in[5] - in[3]) - 4 * wide_odd;
}

OPERATION void from_weights(const Floats *in, Floats *out) {
    Floats even = -1.0F / 6 * (in[0] + in[2]), odd = 1.0F / 6 * in[1];
    Floats wide_even = 1.0F / 24 * in[0] + 1.0F / 6 * in[2], wide_odd = 0.5F * odd;
    out[0] = 0.25F * in[0];
    out[1] = even - odd;
    out[2] = even + odd;
    out[3] = wide_even + wide_odd;
    out[4] = wide_even - wide_odd;
    out[5] = in[2];
}

OPERATION void to_outputs(const Floats *in, Floats *out) {
    Floats even = in[1] + in[2], odd = in[1] - in[2];
    Floats wide_even = in[3] + in[4], wide_odd = in[3] - in[4];
    out[0] = in[0] + even + wide_even;
    out[1] = odd + 2 * wide_odd;
    out[2] = even + 4 * wide_even;
    out[3] = odd + 8 * wide_odd + in[5];
}

OPERATION void from_slopes(const Floats *in, Floats *out) {
    Floats even = in[0] + in[2], odd = in[1] + in[3];
    Floats wide_even = in[0] + 4 * in[2], wide_odd = 2 * in[1] + 8 * in[3];
    out[0] = in[0];
    out[1] = even + odd;
    out[2] = even - odd;
    out[3] = wide_even + wide_odd;
    out[4] = wide_even - wide_odd;
    out[5] = in[3];
}

OPERATION void to_weights(const Floats *in, Floats *out) {
    Floats even = in[1] + in[2], wide_even = in[3] + in[4];
    out[0] = 0.25F * in[0] - 1.0F / 6 * even + 1.0F / 24 * wide_even;
    out[1] = 1.0F / 6 * (in[2] - in[1]) + 1.0F / 12 * (in[3] - in[4]);
    out[2] = 1.0F / 6 * (wide_even - even) + in[5];
}

OPERATION void map_square(LineMap *map, int from_side, int to_side, const WinogradTransform *job) {
    Square from = job->from, to = job->to;
    touch(from.corner, (from_side - 1) * (from.across + from.down) + job->channels - 1);
    touch(to.corner, (to_side - 1) * (to.across + to.down) + job->channels - 1);
    for (size_t channel = 0; channel < job->channels; channel += WIDTH) {
        Floats halfway[SPECTRUM_SIDE][SPECTRUM_SIDE], in[SPECTRUM_SIDE], out[SPECTRUM_SIDE];
        for (int y = 0; y < from_side; y++) {
            for (int x = 0; x < from_side; x++)
                in[x] = FLOATS_AT(square_cell(from, x, y) + channel);
            map(in, halfway[y]);
        }
        for (int x = 0; x < to_side; x++) {
            for (int y = 0; y < from_side; y++)
                in[y] = halfway[y][x];
            map(in, out);
            for (int y = 0; y < to_side; y++)
                FLOATS_AT(square_cell(to, x, y) + channel) =
                    to_side == TILE_SIDE ? most(out[y], job->leak * out[y]) : out[y];
        }
    }
}

ROUTINE void winograd(const WinogradTransform *job) {
    switch (job->map) {
    case FROM_INPUTS:
        map_square(from_inputs, SPECTRUM_SIDE, SPECTRUM_SIDE, job);
        break;
    case FROM_WEIGHTS:
        map_square(from_weights, FILTER_SIDE, SPECTRUM_SIDE, job);
        break;
    case FROM_SLOPES:
        map_square(from_slopes, TILE_SIDE, SPECTRUM_SIDE, job);
        break;
    case TO_OUTPUTS:
        map_square(to_outputs, SPECTRUM_SIDE, TILE_SIDE, job);
        break;
    case TO_WEIGHTS:
        map_square(to_weights, SPECTRUM_SIDE, FILTER_SIDE, job);
        break;
    }
}
