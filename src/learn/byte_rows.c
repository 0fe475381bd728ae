#include "learn/byte_rows.h"

#include "base/parallel.h"
#include "base/simd.h"

#include <string.h>

enum {
    ROW_MULTIPLE = 32,
    /* The constant feature. Above 1, the penalty on w holds the bias back less. */
    BIAS_FEATURE = 4,
    /* So many products of a byte and a level cannot overflow 32 bits. */
    SAFE_RUN = 512,
    ROWS_AHEAD = 12,
};

typedef struct {
    const RowSource *source;
    const ByteRows *packed;
    const float *units; /* in one standard deviation */
} Packing;

KERNEL static void pack_row(const float *deviations, const float *units, size_t dims,
                            int8_t *restrict bytes) {
    for (size_t j = 0; j < dims; j++) {
        float level = CLAMP(deviations[j] * units[j], -INT8_MAX, INT8_MAX);
        bytes[j] = (int8_t)((int)(level + 128.5F) - 128);
    }
}

static bool pack_block(void *context, size_t block, Arena *scratch, Error *error) {
    (void)error;
    const Packing *packing = context;
    const ByteRows *packed = packing->packed;
    size_t dims = packed->rows.dims, stride = packed->stride;
    const float *features = row_source_features(packing->source, block, scratch);
    float *deviations = NEW(scratch, float, dims);
    for (size_t row = 0; row < packed->rows.blocks[block].count; row++) {
        int8_t *bytes = packed->bytes[block] + row * stride;
        standardise(features + row * dims, packed->mean, packed->scale, dims, deviations);
        pack_row(deviations, packing->units, dims, bytes);
        memset(bytes + dims, 0, stride - dims);
        bytes[dims] = INT8_MAX;
    }
    return true;
}

bool byte_rows_pack(Team *team, const Rows *rows, RowFiller *fill, const void *context, Arena *bulk,
                    ByteRows *packed, Error *error) {
    RowSource source = {rows, fill, context};
    Scaling scaling;
    if (!scaling_measure(team, &source, TRAINING_FOLDS, bulk, &scaling, error))
        return false;
    size_t dims = rows->dims, stride = round_up(dims + 1, ROW_MULTIPLE);
    float *step = NEW_ZERO(bulk, float, stride), *units = NEW_ZERO(bulk, float, dims);
    for (size_t j = 0; j < dims; j++) {
        if (scaling.scale[j] > 0) {
            step[j] = MIN(scaling.reach[j], LINEAR_REACH) / INT8_MAX;
            units[j] = 1 / step[j];
        }
    }
    step[dims] = (float)BIAS_FEATURE / INT8_MAX;
    int8_t **bytes = NEW(bulk, int8_t *, rows->block_count);
    for (size_t i = 0; i < rows->block_count; i++)
        bytes[i] = NEW(bulk, int8_t, rows->blocks[i].count * stride);
    *packed = (ByteRows){*rows, (int)stride, scaling.mean, scaling.scale, step, bytes};
    Packing packing = {&source, packed, units};
    return team_agree(team, parallel_for(rows->block_count, pack_block, &packing, error), error);
}

void byte_weights_round(const ByteRows *packed, double *weights, ByteWeights *rounded) {
    size_t stride = packed->stride, count = stride * rounded->outputs;
    double largest = 1e-30;
    for (size_t start = 0; start < count; start += stride) {
        for (size_t j = 0; j < stride; j++)
            largest = MAX(largest, fabs(weights[start + j] * packed->step[j]));
    }
    rounded->unit = (float)(largest / INT16_MAX);
    for (size_t start = 0; start < count; start += stride) {
        for (size_t j = 0; j < stride; j++) {
            double levels_in_one = (double)packed->step[j] / rounded->unit;
            int16_t level = (int16_t)lrint(weights[start + j] * levels_in_one);
            rounded->levels[start + j] = level;
            weights[start + j] = level ? level / levels_in_one : 0;
        }
    }
}

/* Four rows share each load of the weights. Past the last row, that row is read again. */
KERNEL static void score_rows(const int8_t *bytes, size_t count, size_t stride,
                              const ByteWeights *weights, float *restrict scores) {
    size_t outputs = weights->outputs;
    for (size_t row = 0; row < count; row += 4) {
        size_t last = MIN(count - 1 - row, 3);
        const int8_t *first = bytes + row * stride, *second = first + MIN(last, 1) * stride;
        const int8_t *third = first + MIN(last, 2) * stride, *fourth = first + last * stride;
        for (size_t line = 0; line < 4 * stride && row + ROWS_AHEAD + 4 <= count;
             line += ARENA_ALIGNMENT)
            __builtin_prefetch(first + ROWS_AHEAD * stride + line);
        for (size_t k = 0; k < outputs; k++) {
            const int16_t *levels = weights->levels + k * stride;
            for (size_t start = 0; start < stride; start += SAFE_RUN) {
                size_t run = MIN(stride - start, SAFE_RUN) / ROW_MULTIPLE * ROW_MULTIPLE;
                int32_t sums[4] = {0};
                for (size_t j = 0; j < run; j++) {
                    sums[0] += levels[start + j] * first[start + j];
                    sums[1] += levels[start + j] * second[start + j];
                    sums[2] += levels[start + j] * third[start + j];
                    sums[3] += levels[start + j] * fourth[start + j];
                }
                for (size_t i = 0; i <= last; i++)
                    scores[(row + i) * outputs + k] += weights->unit * (float)sums[i];
            }
        }
    }
}

void byte_rows_score(const ByteRows *packed, const ByteWeights *weights, size_t block,
                     float *scores) {
    score_rows(packed->bytes[block], packed->rows.blocks[block].count, packed->stride, weights,
               scores);
}

void byte_rows_predict(const ByteRows *packed, const Linear *linear, size_t block, float *scores,
                       Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    size_t dims = linear->dims, outputs = linear->outputs, stride = packed->stride;
    double *weights = NEW_ZERO(scratch, double, outputs *stride);
    for (size_t k = 0; k < outputs; k++) {
        for (size_t j = 0; j < dims; j++)
            weights[k * stride + j] = linear->weights[k * dims + j];
        for (size_t row = 0; row < packed->rows.blocks[block].count; row++)
            scores[row * outputs + k] = linear->bias[k];
    }
    ByteWeights rounded = {linear->outputs, 0, NEW(scratch, int16_t, outputs * stride)};
    byte_weights_round(packed, weights, &rounded);
    byte_rows_score(packed, &rounded, block, scores);
    arena_rewind(scratch, mark);
}
