#include "features/gabor.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "features/fftw_planner.h"
#include "image/resize.h"
#include "kernels/product.h"

#include <fftw3.h>
#include <string.h>

enum { GROUP = LANES / 2 }; /* runs start and end on whole vectors */
enum { MARGIN = 32, PADDED = GABOR_SIDE + 2 * MARGIN, HALF = PADDED / 2, COMMON_SIDE = 32 };

/* Pixels between the responses that are computed, at each scale. */
static const int STRIDES[GABOR_SCALES] = {2, 2, 4, 4};
static const double LEAST_GAIN = 2e-3;
static const float LEAST_ENERGY = 1e-6f;

/* A stretch of one row of the spectrum that a filter passes, and that folds without wrapping.
 * Offsets and counts are in floats, two to a complex number. */
typedef struct {
    int from, to, count;
    const float *gains;
} Run;

typedef LIST(Run) Runs;

struct GaborBank {
    fftwf_plan forward, inverse[GABOR_SCALES];
    Runs filters[GABOR_FILTERS];
    /* The low-pass along one axis, from [input][output]. It is so wide that a matrix is faster. */
    float low_pass[GABOR_SIDE][GABOR_SIDE];
    /* For each frequency along an axis, the phase that moves a sample to the middle of its cell. */
    fftwf_complex shifts[GABOR_SCALES][PADDED];
};

/* The spectrum is stored with frequency zero at row and column HALF. */
static double gain(int filter, int column, int row) {
    double centre = 0.3 / pow(1.85, floor((double)filter / GABOR_ORIENTATIONS));
    double radial = 3.5 * square(hypot(column - HALF, row - HALF) / PADDED / centre - 1);
    if (radial > -log(LEAST_GAIN))
        return 0;
    double turn = M_PI * (filter % GABOR_ORIENTATIONS) / GABOR_ORIENTATIONS;
    double angle = atan2(row - HALF, column - HALF) + turn;
    return exp(-radial - 2 * M_PI * square(angle > M_PI ? angle - 2 * M_PI : angle));
}

/* How far from zero, along an axis, a scale passes anything. */
static int band_reach(int scale) {
    double reach = PADDED * 0.3 / pow(1.85, scale) * (1 + sqrt(-log(LEAST_GAIN) / 3.5));
    return (int)MIN(HALF, round_up((size_t)reach + 1, GROUP));
}

static Runs make_filter(int filter, Arena *arena) {
    int scale = filter / GABOR_ORIENTATIONS, side = PADDED / STRIDES[scale];
    int reach = band_reach(scale);
    Runs runs = {0};
    for (int row = HALF - reach; row < HALF + reach; row++) {
        float gains[2 * PADDED] = {0};
        int first = PADDED, end = 0;
        for (int column = HALF - reach; column < HALF + reach; column++) {
            double value = gain(filter, column, row);
            gains[2 * column] = gains[2 * column + 1] = (float)(value / (PADDED * PADDED));
            if (value >= LEAST_GAIN) {
                first = MIN(first, column / GROUP * GROUP);
                end = (int)round_up(column + 1, GROUP);
            }
        }
        while (first < end) {
            int count = 2 * MIN(end - first, side - first % side);
            PUSH(arena, runs,
                 (Run){2 * (row * PADDED + first), 2 * (row % side * side + first % side), count,
                       NEW_COPY(arena, float, gains + 2 * first, count)});
            first += count / 2;
        }
    }
    return runs;
}

/* exp(-f^2 / s^2), with s = 4 / sqrt(ln 2) cycles an image, cut at three sigma. Borders are
 * replicated. */
static void make_low_pass(GaborBank *bank) {
    double sigma = GABOR_SIDE * sqrt(M_LN2 / 2) / (4 * M_PI), total = 0;
    int radius = (int)lround(3 * sigma);
    for (int tap = -radius; tap <= radius; tap++)
        total += exp(-square(tap / sigma) / 2);
    for (int tap = -radius; tap <= radius; tap++) {
        float weight = (float)(exp(-square(tap / sigma) / 2) / total);
        for (int i = 0; i < GABOR_SIDE; i++)
            bank->low_pass[CLAMP(i + tap, 0, GABOR_SIDE - 1)][i] += weight;
    }
}

static void destroy_plans(void *object) {
    GaborBank *bank = object;
    planner_enter();
    fftwf_destroy_plan(bank->forward);
    for (int scale = 0; scale < GABOR_SCALES; scale++)
        fftwf_destroy_plan(bank->inverse[scale]);
    planner_leave();
}

const GaborBank *gabor_bank_new(Arena *arena) {
    GaborBank *bank = NEW_ZERO(arena, GaborBank, 1);
    for (int filter = 0; filter < GABOR_FILTERS; filter++)
        bank->filters[filter] = make_filter(filter, arena);
    for (int scale = 0; scale < GABOR_SCALES; scale++) {
        for (int i = 0; i < PADDED; i++) {
            double phase = M_PI * (i - HALF) * (STRIDES[scale] - 1) / PADDED;
            bank->shifts[scale][i][0] = (float)cos(phase);
            bank->shifts[scale][i][1] = (float)sin(phase);
        }
    }
    make_low_pass(bank);
    arena_defer(arena, destroy_plans, bank);
    ArenaMark mark = arena_mark(arena);
    fftwf_complex *in = NEW(arena, fftwf_complex, (size_t)PADDED * PADDED);
    fftwf_complex *out = NEW(arena, fftwf_complex, (size_t)PADDED * PADDED);
    /* Measured plans differ from run to run, and their last bits with them. */
    planner_enter();
    bank->forward = fftwf_plan_dft_2d(PADDED, PADDED, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
    for (int scale = 0; scale < GABOR_SCALES; scale++) {
        int side = PADDED / STRIDES[scale];
        bank->inverse[scale] = fftwf_plan_dft_2d(side, side, in, out, FFTW_BACKWARD, FFTW_ESTIMATE);
    }
    planner_leave();
    arena_rewind(arena, mark);
    return bank;
}

static Plane low_passed(const GaborBank *bank, Plane plane, Arena *arena) {
    const float *matrix = (const float *)bank->low_pass;
    float *across = NEW(arena, float, PIXELS(plane)), *both = NEW(arena, float, PIXELS(plane));
    product_set(across, &(MatrixView){plane.values, GABOR_SIDE, GABOR_SIDE, GABOR_SIDE, 1}, matrix,
                GABOR_SIDE);
    product_set(both, &(MatrixView){matrix, GABOR_SIDE, GABOR_SIDE, 1, GABOR_SIDE}, across,
                GABOR_SIDE);
    return (Plane){GABOR_SIDE, GABOR_SIDE, both};
}

static Plane normalise_contrast(const GaborBank *bank, Plane grey, Arena *arena) {
    Plane detail = plane_new(arena, GABOR_SIDE, GABOR_SIDE);
    for (size_t i = 0; i < PIXELS(detail); i++)
        detail.values[i] = logf(1 + grey.values[i]);
    Plane work = low_passed(bank, detail, arena);
    for (size_t i = 0; i < PIXELS(detail); i++) {
        detail.values[i] -= work.values[i];
        work.values[i] = detail.values[i] * detail.values[i];
    }
    work = low_passed(bank, work, arena);
    for (size_t i = 0; i < PIXELS(detail); i++)
        detail.values[i] /= 0.2f + sqrtf(work.values[i]);
    return detail;
}

static int mirrored(int padded) {
    int inside = padded - MARGIN;
    return inside < 0 ? -1 - inside : MIN(inside, 2 * GABOR_SIDE - 1 - inside);
}

/* Alternating signs move frequency zero to the middle of the transform. */
static void pad(Plane plane, fftwf_complex *padded) {
    for (int y = 0; y < PADDED; y++) {
        const float *row = plane.values + (size_t)mirrored(y) * GABOR_SIDE;
        for (int x = 0; x < PADDED; x++, padded++) {
            (*padded)[0] = (x + y) % 2 ? -row[mirrored(x)] : row[mirrored(x)];
            (*padded)[1] = 0;
        }
    }
}

KERNEL static void shift_band(const float *restrict spectrum, const float *restrict shifts,
                              int reach, float *restrict shifted) {
    for (int row = HALF - reach; row < HALF + reach; row++) {
        const float *in = spectrum + (size_t)2 * row * PADDED;
        float *out = shifted + (size_t)2 * row * PADDED;
        float row_cos = shifts[2 * row], row_sin = shifts[2 * row + 1];
        for (int i = 2 * (HALF - reach); i < 2 * (HALF + reach); i += 2) {
            float cosine = row_cos * shifts[i] - row_sin * shifts[i + 1];
            float sine = row_cos * shifts[i + 1] + row_sin * shifts[i];
            out[i] = in[i] * cosine - in[i + 1] * sine;
            out[i + 1] = in[i] * sine + in[i + 1] * cosine;
        }
    }
}

KERNEL static void fold(const Runs *filter, const float *restrict spectrum,
                        float *restrict folded) {
    for (const Run *run = filter->items; run < filter->items + filter->count; run++) {
        const float *in = spectrum + run->from, *gains = run->gains;
        float *out = folded + run->to;
        for (int i = 0; i < run->count; i += LANES) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                out[i + lane] += gains[i + lane] * in[i + lane];
        }
    }
}

KERNEL static void crop_magnitude(const float *restrict response, int side, Plane magnitude) {
    int margin = (side - magnitude.width) / 2;
    for (int y = 0; y < magnitude.height; y++) {
        const float *in = response + (size_t)2 * ((y + margin) * side + margin);
        float *out = magnitude.values + (size_t)y * magnitude.width;
        for (int x = 0; x < magnitude.width; x++)
            out[x] = sqrtf(in[2 * x] * in[2 * x] + in[2 * x + 1] * in[2 * x + 1]);
    }
}

GaborResponse gabor_respond(const GaborBank *bank, Plane grey, Arena *arena) {
    GaborResponse result;
    for (int filter = 0; filter < GABOR_FILTERS; filter++) {
        int side = GABOR_SIDE / STRIDES[filter / GABOR_ORIENTATIONS];
        result.magnitude[filter] = plane_new(arena, side, side);
    }
    ArenaMark mark = arena_mark(arena);
    fftwf_complex *work = NEW(arena, fftwf_complex, (size_t)PADDED * PADDED);
    fftwf_complex *spectrum = NEW(arena, fftwf_complex, (size_t)PADDED * PADDED);
    fftwf_complex *folded = NEW(arena, fftwf_complex, (size_t)HALF * HALF);
    fftwf_complex *response = NEW(arena, fftwf_complex, (size_t)HALF * HALF);
    pad(normalise_contrast(bank, plane_resize(grey, GABOR_SIDE, GABOR_SIDE, arena), arena), work);
    fftwf_execute_dft(bank->forward, work, spectrum);
    for (int filter = 0; filter < GABOR_FILTERS; filter++) {
        int scale = filter / GABOR_ORIENTATIONS, side = PADDED / STRIDES[scale];
        if (filter == 0 || STRIDES[scale] != STRIDES[(filter - 1) / GABOR_ORIENTATIONS])
            shift_band((float *)spectrum, (const float *)bank->shifts[scale], band_reach(scale),
                       (float *)work);
        memset(folded, 0, sizeof *folded * side * side);
        fold(&bank->filters[filter], (float *)work, (float *)folded);
        fftwf_execute_dft(bank->inverse[scale], folded, response);
        crop_magnitude((float *)response, side, result.magnitude[filter]);
    }
    arena_rewind(arena, mark);
    return result;
}

KERNEL static void block_means(Plane magnitude, bool squared, float *means) {
    int block = magnitude.width / GABOR_BLOCKS;
    const float *row = magnitude.values;
    for (int down = 0; down < GABOR_BLOCKS; down++) {
        float columns[GABOR_SIDE] = {0};
        for (int y = 0; y < block; y++, row += magnitude.width)
            for (int x = 0; x < magnitude.width; x++)
                columns[x] += squared ? row[x] * row[x] : row[x];
        for (int across = 0; across < GABOR_BLOCKS; across++) {
            float sum = 0;
            for (int x = 0; x < block; x++)
                sum += columns[across * block + x];
            *means++ = sum / (float)(block * block);
        }
    }
}

void gabor_gist(const GaborResponse *response, float *gist) {
    for (size_t i = 0; i < GABOR_FILTERS; i++)
        block_means(response->magnitude[i], false, gist + i * GABOR_BLOCKS * GABOR_BLOCKS);
}

static float log_mean_product(Plane first, Plane second) {
    return logf(LEAST_ENERGY +
                dot(first.values, second.values, PIXELS(first)) / (float)PIXELS(first));
}

void gabor_global_energy(const GaborResponse *response, float *signature) {
    for (int i = 0; i < GABOR_FILTERS; i++)
        signature[i] = log_mean_product(response->magnitude[i], response->magnitude[i]);
}

void gabor_local_energy(const GaborResponse *response, float *signature) {
    for (size_t i = 0; i < GABOR_FILTERS; i++)
        block_means(response->magnitude[i], true, signature + i * GABOR_BLOCKS * GABOR_BLOCKS);
    for (int i = 0; i < GABOR_LOCAL_DIMS; i++)
        signature[i] = sqrtf(sqrtf(signature[i]));
}

void gabor_correlations(const GaborResponse *response, float *signature, Arena *scratch) {
    Plane common[GABOR_FILTERS];
    float energy[GABOR_FILTERS];
    for (int i = 0; i < GABOR_FILTERS; i++) {
        common[i] = plane_resize(response->magnitude[i], COMMON_SIDE, COMMON_SIDE, scratch);
        energy[i] = log_mean_product(common[i], common[i]);
        for (int j = 0; j < i; j++)
            *signature++ = 2 * log_mean_product(common[i], common[j]) - energy[i] - energy[j];
        *signature++ = energy[i];
    }
}
