/* Words and descriptors are rounded to 16-bit integers, which multiply twice as fast as floats and
 * add without rounding. The nearest word has the least |word|^2 / 2 - word . descriptor. */
#include "model/codebook.h"

#include "base/numeric.h"
#include "kernels/kernels.h"

#include <string.h>

enum {
    WORD_STEPS = 511,
    DESCRIPTOR_STEPS = 2047, /* so that the longest sum stays below 2^31 */
    BATCH = CENTRE_BATCH,
    PANEL = CENTRE_PANEL,
};

struct Codebook {
    int words, dims;
    size_t even_dims;
    float *centres, *origin, scale;
    int16_t *rows;   /* words x even_dims */
    int16_t *panels; /* the same, as CentrePanels */
    int32_t *half_norms;
};

static INLINE void round_values(const Codebook *codebook, const float *values,
                                int16_t *restrict out) {
    const float *origin = codebook->origin;
    for (int i = 0; i < codebook->dims; i++) {
        float value = (values[i] - origin[i]) * codebook->scale;
        out[i] = (int16_t)(int32_t)copysignf(MIN(fabsf(value) + 0.5F, DESCRIPTOR_STEPS), value);
    }
    if (codebook->dims % 2)
        out[codebook->dims] = 0;
}

static void choose_scale(Codebook *codebook) {
    double reach = 1e-30;
    for (int dim = 0; dim < codebook->dims; dim++) {
        float low = INFINITY, high = -INFINITY;
        for (int word = 0; word < codebook->words; word++) {
            low = MIN(low, codebook->centres[word * codebook->dims + dim]);
            high = MAX(high, codebook->centres[word * codebook->dims + dim]);
        }
        float origin = codebook->origin[dim] = 0.5F * low + 0.5F * high;
        reach = fmax(reach, fmax((double)high - origin, (double)origin - low));
    }
    codebook->scale = (float)(WORD_STEPS / reach);
}

const Codebook *codebook_new(const float *centres, int words, int dims, Arena *arena) {
    size_t even_dims = round_up(dims, 2), padded = round_up(words, PANEL);
    Codebook *codebook = NEW(arena, Codebook, 1);
    *codebook = (Codebook){
        .words = words,
        .dims = dims,
        .even_dims = even_dims,
        .centres = NEW_COPY(arena, float, centres, (size_t)words *dims),
        .origin = NEW(arena, float, dims),
        .rows = NEW_ZERO(arena, int16_t, padded * even_dims),
        .panels = NEW(arena, int16_t, padded * even_dims),
        .half_norms = NEW(arena, int32_t, padded),
    };
    choose_scale(codebook);
    for (size_t word = 0; word < padded; word++) {
        int16_t *row = codebook->rows + word * even_dims;
        int16_t *panel = codebook->panels + word / PANEL * PANEL * even_dims + word % PANEL * 2;
        if (word < (size_t)words)
            round_values(codebook, centres + word * dims, row);
        int32_t norm = 0;
        for (size_t dim = 0; dim < even_dims; dim++) {
            panel[dim / 2 * 2 * PANEL + dim % 2] = row[dim];
            norm += row[dim] * row[dim];
        }
        codebook->half_norms[word] = word < (size_t)words ? norm / 2 : INT32_MAX;
    }
    return codebook;
}

int codebook_words(const Codebook *codebook) {
    return codebook->words;
}

bool codebook_load(Section section, int dims, Arena *arena, const Codebook **codebook,
                   Error *error) {
    Array centres = {ARRAY_F32, 2, {ANY_SIZE, dims}, NULL};
    if (!section_get(section, "centres", &centres, error))
        return false;
    if (centres.shape[0] < 1 || centres.shape[0] > CODEBOOK_MOST_WORDS || dims > CODEBOOK_MOST_DIMS)
        return fail(error, "the words in %scentres have an impossible shape", section.prefix);
    *codebook = codebook_new(centres.data, (int)centres.shape[0], dims, arena);
    return true;
}

void codebook_save(const Codebook *codebook, Section section) {
    section_put(section, "centres",
                (Array){ARRAY_F32, 2, {codebook->words, codebook->dims}, codebook->centres});
}

/* `batch` is BATCH x even_dims. */
KERNEL static void search_portably(const Codebook *codebook, const int16_t *batch,
                                   int32_t *nearest) {
    size_t dims = codebook->even_dims;
    int32_t least[BATCH];
    for (int word = 0; word < codebook->words; word++) {
        const int16_t *row = codebook->rows + word * dims;
        int32_t products[BATCH] = {0};
        for (size_t dim = 0; dim < dims; dim++)
            for (int i = 0; i < BATCH; i++)
                products[i] += row[dim] * batch[i * dims + dim];
        for (int i = 0; i < BATCH; i++) {
            int32_t cost = codebook->half_norms[word] - products[i];
            if (!word || cost < least[i]) {
                least[i] = cost;
                nearest[i] = word;
            }
        }
    }
}

KERNEL static void nearest_batch(const Codebook *codebook, const float *descriptors, size_t count,
                                 int32_t *words) {
    _Alignas(ARENA_ALIGNMENT) int16_t batch[BATCH * CODEBOOK_MOST_DIMS];
    for (size_t i = 0; i < BATCH; i++)
        round_values(codebook, descriptors + MIN(i, count - 1) * codebook->dims,
                     batch + i * codebook->even_dims);
    int32_t nearest[BATCH];
    const Searches *searches = kernels()->searches;
    if (searches->nearest_centres)
        searches->nearest_centres((CentrePanels){codebook->words, codebook->even_dims,
                                                 codebook->panels, codebook->half_norms},
                                  batch, nearest);
    else
        search_portably(codebook, batch, nearest);
    memcpy(words, nearest, count * sizeof *words);
}

void codebook_nearest(const Codebook *codebook, const float *descriptors, size_t count,
                      int32_t *words) {
#pragma omp parallel for if (count >= 1024)
    for (size_t first = 0; first < count; first += BATCH)
        nearest_batch(codebook, descriptors + first * codebook->dims, MIN(BATCH, count - first),
                      words + first);
}
