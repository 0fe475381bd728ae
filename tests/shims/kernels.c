/* The hottest kernels, on data of their usual shapes. Each returns its best rate. */
#include "shim.h"

#include "base/progress.h"
#include "base/random.h"
#include "kernels/product.h"
#include "learn/boost/histogram.h"
#include "learn/byte_rows.h"
#include "learn/gram.h"
#include "model/convolution.h"

#include <string.h>

#define RETURN_RATE(work, call)                                                                    \
    double best = INFINITY;                                                                        \
    for (double began = clock_seconds(), now = began; now < began + 0.3;) {                        \
        call;                                                                                      \
        best = fmin(best, clock_seconds() - now);                                                  \
        now = clock_seconds();                                                                     \
    }                                                                                              \
    arena_free(&arena);                                                                            \
    return (double)(work) / best

/* Floating-point operations a second, in the products of one run of tiles. */
double shim_product_rate(void) {
    const size_t rows = 24, width = 32, places = 36;
    Arena arena = {0};
    float *left = NEW_ZERO(&arena, float, places *rows *width);
    float *right = NEW_ZERO(&arena, float, places *width *width);
    float *sums = NEW(&arena, float, places *rows *width);
    RETURN_RATE(2 * places * rows * width * width,
                for (size_t i = 0; i < places; i++)
                    product_set(sums + i * rows * width,
                                &(MatrixView){left + i * rows * width, rows, width, width, 1},
                                right + i * width * width, width));
}

/* The operations a second that a plain convolution would need to keep up. */
double shim_convolution_rate(void) {
    const int channels = 32;
    Arena arena = {0};
    Tensor input = tensor_new(80, 60, channels, &arena);
    const float *weights = NEW_ZERO(&arena, float, (9 * (size_t)channels + 1) * channels);
    ArenaMark mark = arena_mark(&arena);
    RETURN_RATE(tensor_size(input) * 2 * 9 * channels,
                (convolve(input, weights, channels, 0, &arena), arena_rewind(&arena, mark)));
}

enum { GRAM_DIMS = 648, GRAM_ROWS = 40, GRAM_SAMPLES = 400 };

static size_t fill_zeros(const void *context, size_t sample, float *rows, Arena *scratch) {
    (void)context, (void)sample, (void)scratch;
    memset(rows, 0, sizeof *rows * GRAM_ROWS * GRAM_DIMS);
    return GRAM_ROWS;
}

/* Operations a second, counting one triangle. */
double shim_gram_rate(void) {
    Arena arena = {0};
    Team team = team_alone();
    GramSource source = {GRAM_SAMPLES, GRAM_DIMS, GRAM_ROWS, 1, fill_zeros, NULL};
    double *gram = NEW(&arena, double, (size_t)GRAM_DIMS *GRAM_DIMS);
    RETURN_RATE(1.0 * GRAM_SAMPLES * GRAM_ROWS * GRAM_DIMS * GRAM_DIMS,
                gram_sum(&team, &source, gram, &(Error){0}));
}

/* Bytes a second. */
double shim_byte_scores_rate(int8_t *bytes, int size) {
    const int stride = 416;
    Arena arena = {0};
    RowBlock block = {.count = size / stride};
    ByteRows rows = {{&block, 1, stride - 1}, stride, .bytes = &bytes};
    ByteWeights weights = {1, 1, NEW_ZERO(&arena, int16_t, stride)};
    float *scores = NEW_ZERO(&arena, float, block.count);
    RETURN_RATE(size, byte_rows_score(&rows, &weights, 0, scores));
}

/* Additions to a bin a second. */
double shim_histogram_rate(void) {
    enum { FEATURES = 56 };
    Arena arena = {0};
    Random random = {1};
    int8_t *columns[FEATURES];
    int features[FEATURES];
    for (int i = 0; i < FEATURES; i++) {
        features[i] = i;
        columns[i] = NEW(&arena, int8_t, TILE_MOST_ROWS + ARENA_ALIGNMENT);
        for (int row = 0; row < TILE_MOST_ROWS; row++)
            columns[i][row] = (int8_t)random_below(&random, TREE_BINS);
    }
    Tile tile = {.count = TILE_MOST_ROWS,
                 .codes = NEW_ZERO(&arena, uint8_t, TILE_MOST_ROWS),
                 .drawn = NEW(&arena, DrawnRow, TILE_MOST_ROWS),
                 .drawn_count = TILE_MOST_ROWS};
    for (int row = 0; row < TILE_MOST_ROWS; row++)
        tile.drawn[row] = (DrawnRow){(uint16_t)row, 1, 1};
    LevelPlan plan = {.features = features, .feature_count = FEATURES, .slot_count = 1};
    Counters *counters = counters_new(1, FEATURES, &arena);
    Histogram *histograms = NEW(&arena, Histogram, FEATURES);
    RETURN_RATE(
        FEATURES * TILE_MOST_ROWS,
        histograms_build(counters, &(BinnedRows){.columns = columns}, &tile, 1, &plan, histograms));
}

/* The same for words whose places are known: nothing but a load, an addition and a store. */
double shim_counting_rate(void) {
    enum { WORDS = 1024, ROUNDS = 256 };
    Arena arena = {0};
    volatile int64_t *words = NEW_ZERO(&arena, int64_t, WORDS);
    RETURN_RATE(
        WORDS * ROUNDS, for (int round = 0; round < ROUNDS; round++) {
            _Pragma("GCC unroll 16") for (int i = 0; i < WORDS; i++) words[i] += round;
        });
}
