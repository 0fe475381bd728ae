#include "tasks/scene/light/fisher.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "kernels/product.h"

#include <string.h>

enum { WORDS = FISHER_WORDS, WIDTH = FISHER_COMPONENTS, WAVES = FISHER_WAVES, BATCH = 24 };
static const float LEAST_SPREAD = 1e-6f;

typedef struct {
    float even[WAVES], odd[FISHER_ODD_WAVES];
} Waves;

struct FisherCoder {
    float basis[PATCH_VALUES][WIDTH];
    /* The words lie where patches fall before the projection's mean is taken off. */
    float centres[WORDS][WIDTH], inverse_spreads[WORDS][WIDTH];
    float by_component[WIDTH][WORDS], half_norms[WORDS];
    size_t count;
    const PatchSite *sites;
    const Waves *waves;
};

bool vocabulary_load(Section section, Vocabulary *vocabulary, Error *error) {
    Array centres = {ARRAY_F32, 2, {WORDS, WIDTH}, NULL}, spreads = centres;
    if (!projection_load(section, PATCH_VALUES, &vocabulary->projection, error) ||
        !section_get(section, "centres", &centres, error) ||
        !section_get(section, "spreads", &spreads, error))
        return false;
    if (vocabulary->projection.components != WIDTH)
        return fail(error, "patches must be projected to %d components", WIDTH);
    vocabulary->centres = centres.data;
    vocabulary->spreads = spreads.data;
    for (int i = 0; i < WORDS * WIDTH; i++)
        if (vocabulary->spreads[i] < LEAST_SPREAD)
            return fail(error, "a word's spread is not positive");
    return true;
}

void vocabulary_save(const Vocabulary *vocabulary, Section section) {
    projection_save(&vocabulary->projection, section);
    section_put(section, "centres", (Array){ARRAY_F32, 2, {WORDS, WIDTH}, vocabulary->centres});
    section_put(section, "spreads", (Array){ARRAY_F32, 2, {WORDS, WIDTH}, vocabulary->spreads});
}

static const Waves *make_waves(const PatchSite *sites, size_t count, Arena *arena) {
    Waves *waves = NEW(arena, Waves, count);
    for (size_t i = 0; i < count; i++) {
        float weight = sites[i].weight, amplitude = (float)M_SQRT2 * weight, turn = (float)M_PI;
        float tilt = amplitude * cosf(turn * sites[i].y), side = sites[i].mirrored ? -1 : 1;
        waves[i] = (Waves){{weight, tilt, amplitude * cosf(2 * turn * sites[i].y),
                            amplitude * cosf(2 * turn * sites[i].x)},
                           {side * weight, side * tilt}};
    }
    return waves;
}

const FisherCoder *fisher_coder_new(const Vocabulary *vocabulary, Arena *arena) {
    FisherCoder *coder = NEW_ZERO(arena, FisherCoder, 1);
    for (size_t k = 0; k < WIDTH; k++) {
        const float *direction = vocabulary->projection.directions + k * PATCH_VALUES;
        float offset = dot(direction, vocabulary->projection.mean, PATCH_VALUES);
        for (int j = 0; j < PATCH_VALUES; j++)
            coder->basis[j][k] = direction[j];
        for (size_t word = 0; word < WORDS; word++) {
            float centre = vocabulary->centres[word * WIDTH + k] + offset;
            coder->centres[word][k] = coder->by_component[k][word] = centre;
            coder->half_norms[word] += centre * centre / 2;
            coder->inverse_spreads[word][k] = 1 / vocabulary->spreads[word * WIDTH + k];
        }
    }
    coder->sites = patch_sites(arena, &coder->count);
    coder->waves = make_waves(coder->sites, coder->count, arena);
    return coder;
}

/* The word takes the place of a score's lowest bits, so that a maximum of whole numbers finds it.
 */
static INLINE int nearest_word(const FisherCoder *coder, const float *products) {
    int32_t best = INT32_MIN;
    for (int32_t word = 0; word < WORDS; word++) {
        float score = products[word] - coder->half_norms[word];
        int32_t bits;
        memcpy(&bits, &score, sizeof bits);
        int32_t ordered = ((bits < 0 ? bits ^ INT32_MAX : bits) & -WORDS) | word;
        best = MAX(best, ordered);
    }
    return best & (WORDS - 1);
}

KERNEL static void add_patches(const FisherCoder *coder, const Waves *waves, size_t count,
                               const float *reduced, const float *products,
                               FisherCode *restrict code) {
    float(*sums)[WORDS][WIDTH] = (float(*)[WORDS][WIDTH])code->vector;
    for (size_t i = 0; i < count; i++, waves++, reduced += WIDTH, products += WORDS) {
        int word = nearest_word(coder, products);
        for (int wave = 0; wave < WAVES; wave++)
            code->even[word * WAVES + wave] += waves->even[wave];
        for (int wave = 0; wave < FISHER_ODD_WAVES; wave++)
            code->odd[word * FISHER_ODD_WAVES + wave] += waves->odd[wave];
#pragma omp simd
        for (int k = 0; k < WIDTH; k++) {
            float gap = (reduced[k] - coder->centres[word][k]) * coder->inverse_spreads[word][k];
            sums[0][word][k] += waves->even[0] * (float)M_SQRT1_2 * (gap * gap - 1);
            for (int wave = 0; wave < WAVES; wave++)
                sums[1 + wave][word][k] += waves->even[wave] * gap;
        }
    }
}

KERNEL static void root_and_scale(float *values, size_t count, float length) {
    for (size_t i = 0; i < count; i++)
        values[i] = copysignf(sqrtf(fabsf(values[i])), values[i]);
    float scale = length / sqrtf(dot(values, values, count) + 1e-12f);
    for (size_t i = 0; i < count; i++)
        values[i] *= scale;
}

void fisher_encode(const FisherCoder *coder, const CellPyramid *pyramid, FisherCode *code) {
    memset(code, 0, sizeof *code);
    for (size_t first = 0; first < coder->count; first += BATCH) {
        size_t count = MIN(BATCH, coder->count - first);
        _Alignas(ARENA_ALIGNMENT) float patches[BATCH * PATCH_VALUES];
        _Alignas(ARENA_ALIGNMENT) float reduced[BATCH * WIDTH], products[BATCH * WORDS];
        patch_describe(pyramid, coder->sites + first, count, patches);
        product_set(reduced, &(MatrixView){patches, count, PATCH_VALUES, PATCH_VALUES, 1},
                    (const float *)coder->basis, WIDTH);
        product_set(products, &(MatrixView){reduced, count, WIDTH, WIDTH, 1},
                    (const float *)coder->by_component, WORDS);
        add_patches(coder, coder->waves + first, count, reduced, products, code);
    }
    /* What is there, and where it is, count alike. */
    size_t placeless = (size_t)2 * WORDS * WIDTH;
    root_and_scale(code->vector, placeless, (float)M_SQRT1_2);
    root_and_scale(code->vector + placeless, FISHER_DIMS - placeless, (float)M_SQRT1_2);
    root_and_scale(code->even, FISHER_EVEN_COUNTS, 1);
    root_and_scale(code->odd, FISHER_ODD_COUNTS, 1);
}
