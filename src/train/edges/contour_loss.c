#include "train/edges/contour_loss.h"

#include "base/decay.h"
#include "base/random.h"
#include "regions/lines.h"
#include "regions/pairs.h"

enum { NEAR_RADIUS = 2, PAIRS_PER_BLOCKS = 1024, BLOCKS = 49, EMBEDDING_REACH = 24 };
static const float NEAR_WEIGHT = 0.5F, EMBEDDING_WEIGHT = 0.25F, EMBEDDING_MARGIN = 2;

BytePlane contour_ids(LabelMap segments, int32_t void_id, Arena *arena) {
    BytePlane ids = byte_plane_new(arena, segments.width, segments.height);
    PairTable seen = {.arena = arena};
    uint8_t id = ID_VOID;
    for (size_t i = 0; i < PIXELS(ids); i++) {
        if (segments.ids[i] == void_id)
            id = ID_VOID;
        else if (!i || segments.ids[i] != segments.ids[i - 1])
            id = ID_FIRST_SEGMENT +
                 pair_add(&seen, (IdPair){segments.ids[i], 0}) % (ID_PASTED - ID_FIRST_SEGMENT);
        ids.values[i] = id;
    }
    return ids;
}

static INLINE uint8_t are_parted(uint8_t one, uint8_t other) {
    return (one != other) & (one >= ID_FIRST_SEGMENT) & (other >= ID_FIRST_SEGMENT);
}

/* Both pixels at each side between two segments. */
static BytePlane true_boundaries(BytePlane ids, Arena *arena) {
    ptrdiff_t width = ids.width;
    uint8_t *restrict on = NEW(arena, uint8_t, PIXELS(ids));
    uint8_t *restrict beside = NEW_ZERO(arena, uint8_t, width + 1);
    for (ptrdiff_t y = 0; y < ids.height; y++) {
        const uint8_t *row = ids.values + y * width, *above = y ? row - width : row;
        const uint8_t *below = y + 1 < ids.height ? row + width : row;
        for (int x = 1; x < width; x++)
            beside[x] = are_parted(row[x - 1], row[x]);
        for (int x = 0; x < width; x++)
            on[y * width + x] = are_parted(row[x], above[x]) | are_parted(row[x], below[x]) |
                                beside[x] | beside[x + 1];
    }
    return (BytePlane){ids.width, ids.height, on};
}

/* 1 or 0. The rim of void may or may not be a boundary. */
static const float *known_pixels(BytePlane ids, Arena *arena) {
    BytePlane is_void = byte_plane_new(arena, ids.width, ids.height);
    for (size_t i = 0; i < PIXELS(ids); i++)
        is_void.values[i] = ids.values[i] == ID_VOID;
    const uint8_t *near_void = widen_square(is_void, NEAR_RADIUS + 1, arena).values;
    float *known = NEW(arena, float, PIXELS(ids));
    for (size_t i = 0; i < PIXELS(ids); i++)
        known[i] = (float)(!near_void[i] & (ids.values[i] != ID_OUTSIDE));
    return known;
}

/* Two cells are in different segments with log odds of their squared distance less a margin. */
static void embedding_slopes(BytePlane ids, uint64_t seed, Tensor output, Tensor slope) {
    Random random = {seed};
    int pairs = (int)(PIXELS(ids) / CONTOUR_BLOCK / CONTOUR_BLOCK * PAIRS_PER_BLOCKS / BLOCKS);
    for (int pair = 0; pair < pairs; pair++) {
        int x = (int)random_below(&random, output.width),
            y = (int)random_below(&random, output.height);
        int other_x = x + (int)random_below(&random, 2 * EMBEDDING_REACH + 1) - EMBEDDING_REACH;
        int other_y = y + (int)random_below(&random, 2 * EMBEDDING_REACH + 1) - EMBEDDING_REACH;
        if (other_x < 0 || other_x >= output.width || other_y < 0 || other_y >= output.height)
            continue;
        uint8_t id = ids.values[2 * y * ids.width + 2 * x];
        uint8_t other_id = ids.values[2 * other_y * ids.width + 2 * other_x];
        if (MIN(id, other_id) < ID_FIRST_SEGMENT)
            continue;
        const float *one = tensor_cell(output, x, y) + CHANNEL_EMBEDDING;
        const float *other = tensor_cell(output, other_x, other_y) + CHANNEL_EMBEDDING;
        float log_odds = -EMBEDDING_MARGIN;
        for (int i = 0; i < EMBEDDING_DIMS; i++)
            log_odds += (one[i] - other[i]) * (one[i] - other[i]);
        float pull = 2 * EMBEDDING_WEIGHT / (float)pairs *
                     (quick_logistic(log_odds) - (float)(id != other_id));
        for (int i = 0; i < EMBEDDING_DIMS; i++) {
            tensor_cell(slope, x, y)[CHANNEL_EMBEDDING + i] += pull * (one[i] - other[i]);
            tensor_cell(slope, other_x, other_y)[CHANNEL_EMBEDDING + i] -=
                pull * (one[i] - other[i]);
        }
    }
}

/* The slopes of the cross-entropy of one channel. Returns the squared error. */
KERNEL static float pixel_slopes(Plane log_odds, const uint8_t *truth, const float *weights,
                                 float factor) {
    float squares[LANES] = {0};
    for (size_t start = 0; start < PIXELS(log_odds); start += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            size_t i = start + lane;
            float miss = weights[i] * (quick_logistic(log_odds.values[i]) - (float)truth[i]);
            log_odds.values[i] = factor * miss;
            squares[lane] += miss * miss;
        }
    }
    return sum_lanes(squares);
}

static float channel_slopes(Tensor output, int channel, BytePlane truth, const float *weights,
                            float weight, Tensor slope, Arena *scratch) {
    Plane plane = contour_channel(output, channel, truth.width, truth.height, scratch);
    float squares = pixel_slopes(plane, truth.values, weights, weight / (float)PIXELS(truth));
    for (int y = 0; y < truth.height; y++)
        for (int x = 0; x < truth.width; x += 2)
            memcpy(contour_pixel(slope, x, y) + channel, &plane.values[y * truth.width + x],
                   2 * sizeof(float));
    return squares / (float)PIXELS(truth);
}

double contour_loss(BytePlane ids, uint64_t seed, Tensor output, Tensor slope, Arena *scratch) {
    BytePlane on = true_boundaries(ids, scratch), near = widen_square(on, NEAR_RADIUS, scratch);
    const float *known = known_pixels(ids, scratch);
    embedding_slopes(ids, seed, output, slope);
    channel_slopes(output, CHANNEL_ON_BOUNDARY, on, known, 1, slope, scratch);
    return channel_slopes(output, CHANNEL_NEAR_BOUNDARY, near, known, NEAR_WEIGHT, slope, scratch);
}
