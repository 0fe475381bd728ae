#include "model/convolution.h"

#include "base/numeric.h"
#include "kernels/kernels.h"
#include "kernels/product.h"

#include <omp.h>
#include <string.h>

/* A run of tiles stays in cache from its transform, through its products, to its outputs. */
enum { RUN_TILES = 16, THREADED_TILES = 64 };
/* At this place in a spectrum A' is all ones, so it is where a bias enters. */
enum { CONSTANT_PLACE = SPECTRUM_SIDE + 1 };

/* 36 matrices. They lie a little apart, or all would fall into the same sets of the cache. */
typedef struct {
    float *values;
    size_t width, step;
} Spectra;

static Spectra spectra_new(size_t rows, size_t width, Arena *arena) {
    size_t step = rows * width + LANES;
    return (Spectra){NEW(arena, float, SPECTRUM *step), width, step};
}

static INLINE float *spectra_matrix(Spectra spectra, int place) {
    return spectra.values + place * spectra.step;
}

static INLINE Square spectra_row(Spectra spectra, size_t row) {
    return (Square){spectra.values + row * spectra.width, spectra.step,
                    SPECTRUM_SIDE * spectra.step};
}

static INLINE Square dense_square(const float *values, int side, size_t cell_size) {
    return (Square){(float *)values, cell_size, side * cell_size};
}

static void transform(WinogradMap map, Square from, Square to, size_t channels) {
    kernels()->winograd(&(WinogradTransform){map, from, to, channels, 1});
}

static size_t tiles_along(int cells) {
    return (size_t)(cells + TILE_SIDE - 1) / TILE_SIDE;
}

static size_t tile_count(Tensor tensor) {
    return tiles_along(tensor.width) * tiles_along(tensor.height);
}

/* A tile's cells with a margin around them, and the part of those that lies within the tensor. */
typedef struct {
    int x, y, side;
    int left, top, right, bottom;
} Window;

static INLINE Window window_of(Tensor tensor, size_t tile, int margin) {
    size_t across = tiles_along(tensor.width);
    int x = (int)(tile % across) * TILE_SIDE - margin,
        y = (int)(tile / across) * TILE_SIDE - margin;
    int side = TILE_SIDE + 2 * margin;
    return (Window){x,
                    y,
                    side,
                    MAX(x, 0),
                    MAX(y, 0),
                    MIN(x + side, tensor.width),
                    MIN(y + side, tensor.height)};
}

static bool is_whole(Window window) {
    return window.right - window.left == window.side && window.bottom - window.top == window.side;
}

static Square square_within(Tensor tensor, Window window) {
    size_t channels = tensor.channels;
    return (Square){tensor_cell(tensor, window.x, window.y), channels, tensor.width * channels};
}

/* One that crosses an edge is copied into `spare`, among zeros. */
static Square read_window(Tensor tensor, Window window, float *spare) {
    if (is_whole(window))
        return square_within(tensor, window);
    size_t channels = tensor.channels, width = window.right - window.left;
    Square copy = dense_square(spare, window.side, channels);
    memset(spare, 0, window.side * copy.down * sizeof *spare);
    for (int y = window.top; y < window.bottom; y++)
        memcpy(square_cell(copy, window.left - window.x, y - window.y),
               tensor_cell(tensor, window.left, y), width * channels * sizeof *spare);
    return copy;
}

/* One thread's. */
typedef struct {
    Spectra inputs, outputs;
    float *spare;
} Workspace;

static Workspace workspace_new(size_t inputs, size_t outputs, Arena *arena) {
    return (Workspace){spectra_new(RUN_TILES, inputs, arena),
                       spectra_new(RUN_TILES, outputs, arena),
                       NEW(arena, float, SPECTRUM *MAX(inputs, outputs))};
}

static void transform_inputs(Tensor input, size_t first, size_t count, Workspace work) {
    for (size_t i = 0; i < count; i++)
        transform(FROM_INPUTS, read_window(input, window_of(input, first + i, 1), work.spare),
                  spectra_row(work.inputs, i), input.channels);
}

static void write_outputs(Workspace work, const float *biases, float leak, size_t first,
                          size_t count, Tensor output) {
    size_t channels = output.channels;
    for (size_t i = 0; i < count; i++)
        add_scaled(spectra_matrix(work.outputs, CONSTANT_PLACE) + i * channels, biases, 1,
                   channels);
    for (size_t i = 0; i < count; i++) {
        Window tile = window_of(output, first + i, 0);
        Square cells = is_whole(tile) ? square_within(output, tile)
                                      : dense_square(work.spare, TILE_SIDE, channels);
        kernels()->winograd(
            &(WinogradTransform){TO_OUTPUTS, spectra_row(work.outputs, i), cells, channels, leak});
        for (int y = tile.y; !is_whole(tile) && y < tile.bottom; y++)
            memcpy(tensor_cell(output, tile.x, y), square_cell(cells, 0, y - tile.y),
                   (tile.right - tile.x) * channels * sizeof(float));
    }
}

Tensor convolve(Tensor input, const float *weights, int outputs, float leak, Arena *arena) {
    Tensor output = tensor_unset(input.width, input.height, outputs, arena);
    ArenaMark mark = arena_mark(arena);
    size_t tiles = tile_count(input), inputs = input.channels, tap_size = inputs * outputs;
    Spectra filters = spectra_new(inputs, outputs, arena);
    transform(FROM_WEIGHTS, dense_square(weights, FILTER_SIDE, tap_size), spectra_row(filters, 0),
              tap_size);
    int threads = tiles < THREADED_TILES || omp_in_parallel() ? 1 : omp_get_max_threads();
    Workspace *workspaces = NEW(arena, Workspace, threads);
    for (int i = 0; i < threads; i++)
        workspaces[i] = workspace_new(inputs, outputs, arena);
#pragma omp parallel for num_threads(threads)
    for (size_t first = 0; first < tiles; first += RUN_TILES) {
        Workspace work = workspaces[omp_get_thread_num()];
        size_t count = MIN(RUN_TILES, tiles - first);
        transform_inputs(input, first, count, work);
        for (int place = 0; place < SPECTRUM; place++)
            product_set(spectra_matrix(work.outputs, place),
                        &(MatrixView){spectra_matrix(work.inputs, place), count, inputs, inputs, 1},
                        spectra_matrix(filters, place), outputs);
        write_outputs(work, weights + FILTER_SIDE * (FILTER_SIDE * tap_size), leak, first, count,
                      output);
    }
    arena_rewind(arena, mark);
    return output;
}

static void transform_slopes(Tensor slope, size_t first, size_t count, Workspace work) {
    for (size_t i = 0; i < count; i++)
        transform(FROM_SLOPES, read_window(slope, window_of(slope, first + i, 0), work.spare),
                  spectra_row(work.outputs, i), slope.channels);
}

void convolution_gradient(Tensor input, Tensor slope, float *gradient, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    size_t tiles = tile_count(input), inputs = input.channels, outputs = slope.channels;
    Spectra sums = spectra_new(inputs, outputs, scratch);
    Workspace work = workspace_new(inputs, outputs, scratch);
    float *biases = gradient + inputs * outputs * FILTER_SIDE * FILTER_SIDE;
    const float one = 1;
    for (size_t first = 0; first < tiles; first += RUN_TILES) {
        size_t count = MIN(RUN_TILES, tiles - first);
        Product *product = first ? product_add : product_set;
        transform_inputs(input, first, count, work);
        transform_slopes(slope, first, count, work);
        for (int place = 0; place < SPECTRUM; place++)
            product(spectra_matrix(sums, place),
                    &(MatrixView){spectra_matrix(work.inputs, place), inputs, count, 1, inputs},
                    spectra_matrix(work.outputs, place), outputs);
        product(biases, &(MatrixView){&one, 1, count, 0, 0},
                spectra_matrix(work.outputs, CONSTANT_PLACE), outputs);
    }
    transform(TO_WEIGHTS, spectra_row(sums, 0),
              dense_square(gradient, FILTER_SIDE, inputs * outputs), inputs * outputs);
    arena_rewind(scratch, mark);
}

KERNEL static void rectify(float *values, size_t count, float leak) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = MAX(values[i], leak * values[i]);
}

Tensor convolve_pointwise(Tensor input, const float *weights, int outputs, float leak,
                          Arena *arena) {
    enum { RUN_CELLS = 30 };
    Tensor output = tensor_unset(input.width, input.height, outputs, arena);
    Matrix from = tensor_matrix(input), to = tensor_matrix(output);
#pragma omp parallel for if (from.rows > RUN_CELLS && !omp_in_parallel())
    for (size_t first = 0; first < from.rows; first += RUN_CELLS) {
        size_t count = MIN(RUN_CELLS, from.rows - first);
        for (size_t i = first; i < first + count; i++)
            memcpy(matrix_row(to, i), weights + from.columns * outputs, outputs * sizeof(float));
        product_add(matrix_row(to, first),
                    &(MatrixView){matrix_row(from, first), count, from.columns, from.columns, 1},
                    weights, outputs);
        rectify(matrix_row(to, first), count * outputs, leak);
    }
    return output;
}

void pointwise_gradient(Tensor input, Tensor slope, float *gradient, Arena *scratch) {
    (void)scratch;
    size_t cells = tensor_matrix(input).rows, inputs = input.channels, outputs = slope.channels;
    const float one = 1;
    product_set(gradient, &(MatrixView){input.values, inputs, cells, 1, inputs}, slope.values,
                outputs);
    product_set(gradient + inputs * outputs, &(MatrixView){&one, 1, cells, 0, 0}, slope.values,
                outputs);
}
