/* With a flat window a cell's histogram is the same in every descriptor that holds it. So the
 * histograms are made once, by a separable tent filter, and only where some cell has its centre. */
#include "features/sift_math.h"

#include <omp.h>
#include <string.h>

enum { BINS = SIFT_ORIENTATIONS, BAND_ROWS = 32 };

typedef struct {
    Plane image;
    SiftGrid grid;
    int cell, pitch; /* cells' centres lie at multiples of `pitch` */
    size_t line;     /* floats in a row of cells, rounded up to LANES */
    float windows[SIFT_CELLS * SIFT_CELLS];
} Layout;

/* A thread's rows. The two rings hold as many as one tent, and one descriptor, reaches over. */
typedef struct {
    float *lengths, *orientations, *votes, *across, *cells;
    int across_rows, cell_rows;
} Workspace;

static INLINE void row_gradients(Plane image, int y, float *restrict lengths,
                                 float *restrict orientations) {
    const float *row = image.values + (size_t)y * image.width;
    const float *above = y ? row - image.width : row;
    const float *below = y < image.height - 1 ? row + image.width : row;
    float scale = y && y < image.height - 1 ? 0.5F : 1;
    int last = image.width - 1;
    for (int x = 1; x < last; x++)
        lengths[x] = 0.5F * (row[x + 1] - row[x - 1]);
    lengths[0] = row[1] - row[0];
    lengths[last] = row[last] - row[last - 1];
    for (int x = 0; x <= last; x++) {
        float dx = lengths[x], dy = scale * (below[x] - above[x]);
        lengths[x] = sqrtf(dx * dx + dy * dy);
        orientations[x] = sift_orientation(dx, dy);
    }
}

/* Row y's votes for the orientations, filtered along x. */
static INLINE void filter_across(const Layout *layout, int y, const Workspace *work,
                                 float *restrict out) {
    int width = layout->image.width, cell = layout->cell;
    row_gradients(layout->image, y, work->lengths, work->orientations);
    float *restrict votes = work->votes + (size_t)cell * BINS;
    memset(votes, 0, (size_t)width * BINS * sizeof *votes);
    for (size_t x = 0; x < (size_t)width; x++) {
        int bin = (int)work->orientations[x];
        float upper = work->lengths[x] * (work->orientations[x] - (float)bin);
        votes[x * BINS + (bin & (BINS - 1))] = work->lengths[x] - upper;
        votes[x * BINS + ((bin + 1) & (BINS - 1))] = upper;
    }
    for (ptrdiff_t i = 1; i < cell; i++) {
        memcpy(votes - i * BINS, votes, BINS * sizeof *votes);
        memcpy(votes + (width - 1 + i) * BINS, votes + (width - 1) * BINS, BINS * sizeof *votes);
    }
    typedef float Votes __attribute__((vector_size(BINS * sizeof(float)), aligned(4), may_alias));
    Votes *filtered = (Votes *)out;
    for (int x = 0; x < width; x += layout->pitch) {
        const Votes *centre = (const Votes *)votes + x;
        /* A tent is the sum of the boxes nested in it, which takes no multiplication. */
        Votes box = *centre, sum = box;
        for (int i = 1; i < cell; i++) {
            box += centre[-i] + centre[i];
            sum += box;
        }
        *filtered++ = sum;
    }
}

static INLINE float *across_row(const Layout *layout, const Workspace *work, int y) {
    return work->across + CLAMP(y, 0, layout->image.height - 1) % work->across_rows * layout->line;
}

static INLINE float *cell_row(const Layout *layout, const Workspace *work, int y) {
    return work->cells + y / layout->pitch % work->cell_rows * layout->line;
}

static INLINE void filter_down(const Layout *layout, int y, const Workspace *work) {
    float *restrict out = cell_row(layout, work, y);
    const float *centre = across_row(layout, work, y);
    for (size_t x = 0; x < layout->line; x++)
        out[x] = (float)layout->cell * centre[x];
    for (int i = 1; i < layout->cell; i++) {
        const float *above = across_row(layout, work, y - i),
                    *below = across_row(layout, work, y + i);
        for (size_t x = 0; x < layout->line; x++)
            out[x] += (float)(layout->cell - i) * (above[x] + below[x]);
    }
}

static INLINE void assemble_row(const Layout *layout, int row, const Workspace *work) {
    const SiftGrid *grid = &layout->grid;
    size_t cell_stride = (size_t)(layout->cell / layout->pitch) * BINS;
    size_t step_stride = (size_t)(grid->step / layout->pitch) * BINS;
    const float *rows[SIFT_CELLS];
    for (int j = 0; j < SIFT_CELLS; j++)
        rows[j] = cell_row(layout, work, row * grid->step + j * layout->cell);
    float windows[SIFT_DIMS];
    for (int i = 0; i < SIFT_DIMS; i++)
        windows[i] = layout->windows[i / BINS];
    float *descriptor = grid->descriptors + (size_t)row * grid->columns * SIFT_DIMS;
    enum { BATCH = 8 }; /* gathered ahead, since a wide load waits on fresh narrow stores */
    for (int first = 0; first < grid->columns; first += BATCH) {
        _Alignas(ARENA_ALIGNMENT) float histograms[BATCH][SIFT_DIMS];
        int count = MIN(BATCH, grid->columns - first);
        for (int i = 0; i < count; i++)
            for (int cell = 0; cell < SIFT_CELLS * SIFT_CELLS; cell++)
                memcpy(histograms[i] + cell * BINS,
                       rows[cell / SIFT_CELLS] + (first + i) * step_stride +
                           cell % SIFT_CELLS * cell_stride,
                       BINS * sizeof(float));
        for (int i = 0; i < count; i++, descriptor += SIFT_DIMS) {
            for (int entry = 0; entry < SIFT_DIMS; entry++)
                histograms[i][entry] *= windows[entry];
            sift_normalise(histograms[i], descriptor);
        }
    }
}

KERNEL static void describe_band(const Layout *layout, int first, int end, const Workspace *work) {
    int cell = layout->cell, step = layout->grid.step;
    int next_cells = first * step, next_across = MAX(next_cells - cell + 1, 0);
    for (int row = first; row < end; row++) {
        for (; next_cells <= row * step + (SIFT_CELLS - 1) * cell; next_cells += layout->pitch) {
            for (; next_across < MIN(next_cells + cell, layout->image.height); next_across++)
                filter_across(layout, next_across, work, across_row(layout, work, next_across));
            filter_down(layout, next_cells, work);
        }
        assemble_row(layout, row, work);
    }
}

/* The mean of SIFT's Gaussian window over the reach of one cell, along one axis. */
static float mean_window(int cell, int index) {
    double sum = 0, centre = cell * (index - 0.5 * (SIFT_CELLS - 1));
    for (int x = 1 - cell; x < cell; x++)
        sum += exp(-0.5 * square((x - centre) / (0.5 * SIFT_CELLS * cell)));
    return (float)(sum / (2 * cell - 1));
}

static Workspace workspace_new(const Layout *layout, Arena *arena) {
    size_t width = layout->image.width;
    Workspace work = {.across_rows = 2 * layout->cell - 1,
                      .cell_rows = (SIFT_CELLS - 1) * layout->cell / layout->pitch + 1};
    work.lengths = NEW(arena, float, width);
    work.orientations = NEW(arena, float, width);
    work.votes = NEW(arena, float, (width + 2 * (size_t)layout->cell) * BINS);
    work.across = NEW_ZERO(arena, float, work.across_rows * layout->line);
    work.cells = NEW(arena, float, work.cell_rows * layout->line);
    return work;
}

SiftGrid sift_dense(Plane image, int cell, int step, Arena *arena) {
    int span = (SIFT_CELLS - 1) * cell;
    SiftGrid grid = {.step = step, .first = 0.5F * (float)span};
    if (MIN(image.width, image.height) <= span)
        return grid;
    grid.columns = (image.width - 1 - span) / step + 1;
    grid.rows = (image.height - 1 - span) / step + 1;
    grid.descriptors = NEW(arena, float, (size_t)grid.rows *grid.columns *SIFT_DIMS);
    Layout layout = {.image = image, .grid = grid, .cell = cell, .pitch = step};
    while (cell % layout.pitch || step % layout.pitch)
        layout.pitch--;
    layout.line = round_up((size_t)((image.width - 1) / layout.pitch + 1) * BINS, LANES);
    for (int i = 0; i < SIFT_CELLS * SIFT_CELLS; i++)
        layout.windows[i] = mean_window(cell, i % SIFT_CELLS) * mean_window(cell, i / SIFT_CELLS) /
                            (float)(cell * cell);
    int bands = omp_in_parallel() ? 1 : CLAMP(grid.rows / BAND_ROWS, 1, omp_get_max_threads());
    ArenaMark mark = arena_mark(arena);
    Workspace *work = NEW(arena, Workspace, bands);
    for (int band = 0; band < bands; band++)
        work[band] = workspace_new(&layout, arena);
#pragma omp parallel for if (bands > 1)
    for (int band = 0; band < bands; band++)
        describe_band(&layout, grid.rows * band / bands, grid.rows * (band + 1) / bands,
                      &work[band]);
    arena_rewind(arena, mark);
    return grid;
}
