/* The hottest kernels, on data of their usual shapes. Each returns its best rate. */
#include "shim.h"

#include "base/progress.h"
#include "base/random.h"
#include "kernels/product.h"
#include "learn/boost/histogram.h"
#include "learn/byte_rows.h"
#include "learn/gram.h"
#include "model/convolution.h"

#include <cblas.h>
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

static void openblas_product(float *sum, const MatrixView *left, const float *right, size_t width) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)left->rows, (int)width,
                (int)left->columns, 1, left->values, (int)left->row_step, right, (int)width, 0, sum,
                (int)width);
}

enum { CHANNELS = 32, RUN_TILES = 24, TILE_PLACES = 36, MAP_WIDTH = 80, MAP_HEIGHT = 60 };

/* Floating-point operations a second, in `count` products of rows x inner by inner x CHANNELS. */
static double product_rate(Product *product, size_t count, size_t rows, size_t inner) {
    Arena arena = {0};
    float *left = NEW_ZERO(&arena, float, count *rows *inner);
    float *right = NEW_ZERO(&arena, float, count *inner *CHANNELS);
    float *sums = NEW(&arena, float, count *rows *CHANNELS);
    RETURN_RATE(2 * count * rows * inner * CHANNELS,
                for (size_t i = 0; i < count; i++)
                    product(sums + i * rows * CHANNELS,
                            &(MatrixView){left + i * rows * inner, rows, inner, inner, 1},
                            right + i * inner * CHANNELS, CHANNELS));
}

/* The products of one run of tiles. */
double shim_product_rate(void) {
    return product_rate(product_set, TILE_PLACES, RUN_TILES, CHANNELS);
}

double shim_openblas_product_rate(void) {
    return product_rate(openblas_product, TILE_PLACES, RUN_TILES, CHANNELS);
}

/* With each cell's 3 x 3 patch already laid out as a row. */
double shim_openblas_convolution_rate(void) {
    return product_rate(openblas_product, 1, (size_t)MAP_WIDTH * MAP_HEIGHT, (size_t)9 * CHANNELS);
}

/* The operations a second that a plain convolution would need to keep up. */
double shim_convolution_rate(void) {
    const int channels = CHANNELS;
    Arena arena = {0};
    Tensor input = tensor_new(MAP_WIDTH, MAP_HEIGHT, channels, &arena);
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

double shim_openblas_gram_rate(void) {
    const size_t rows = (size_t)GRAM_SAMPLES * GRAM_ROWS;
    Arena arena = {0};
    double *values = NEW_ZERO(&arena, double, rows *GRAM_DIMS);
    double *gram = NEW(&arena, double, (size_t)GRAM_DIMS *GRAM_DIMS);
    RETURN_RATE(rows * GRAM_DIMS * GRAM_DIMS,
                cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, GRAM_DIMS, (int)rows, 1, values,
                            GRAM_DIMS, 0, gram, GRAM_DIMS));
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
