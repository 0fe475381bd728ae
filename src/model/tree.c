#include "model/tree.h"

#include "base/numeric.h"
#include "base/simd.h"

#ifdef __x86_64__
#include <immintrin.h>

/* Compilers do not turn lookups in a small table into permutes, so these are written out. */
#define AVX512 __attribute__((target("avx512f,avx512bw")))

AVX512 static INLINE __m512 look_up_32(const float *table, __m512i index) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), index, _mm512_loadu_ps(table + 16));
}

AVX512 static INLINE __m512 pick_by_bit(__m512i index, int bit, __m512 clear, __m512 set) {
    return _mm512_mask_blend_ps(_mm512_test_epi32_mask(index, _mm512_set1_epi32(bit)), clear, set);
}

AVX512 static INLINE __m512 look_up_64(const float *table, __m512i index) {
    return pick_by_bit(index, 32, look_up_32(table, index), look_up_32(table + 32, index));
}

AVX512 static INLINE __m512 look_up_128(const float *table, __m512i index) {
    return pick_by_bit(index, 64, look_up_64(table, index), look_up_64(table + 64, index));
}

AVX512 static INLINE __m512 look_up(const float *table, int bits, __m512i index) {
    if (bits <= 4)
        return _mm512_permutexvar_ps(index, _mm512_maskz_loadu_ps((1U << (1 << bits)) - 1, table));
    if (bits <= 6)
        return bits == 5 ? look_up_32(table, index) : look_up_64(table, index);
    __m512 low = look_up_128(table, index);
    return bits == 7 ? low : pick_by_bit(index, 128, low, look_up_128(table + 128, index));
}

/* These two return how many rows they did. */
AVX512 static size_t bin_avx512(const float *restrict cuts, const float *values, size_t count,
                                int8_t *restrict bins) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        __m512 value = _mm512_loadu_ps(values + i);
        __m512i bin = _mm512_setzero_si512();
        for (int step = 16; step < TREE_BINS; step += 16) {
            __mmask16 above = _mm512_cmp_ps_mask(value, _mm512_set1_ps(cuts[step - 1]), _CMP_GT_OQ);
            bin = _mm512_mask_mov_epi32(bin, above, _mm512_set1_epi32(step));
        }
        for (int step = 8; step; step /= 2) {
            __m512 cut = look_up_64(cuts, _mm512_add_epi32(bin, _mm512_set1_epi32(step - 1)));
            __mmask16 above = _mm512_cmp_ps_mask(value, cut, _CMP_GT_OQ);
            bin = _mm512_mask_add_epi32(bin, above, bin, _mm512_set1_epi32(step));
        }
        _mm_storeu_si128((__m128i *)(bins + i), _mm512_cvtepi32_epi8(bin));
    }
    return i;
}

AVX512 static size_t add_leaves_avx512(const float *restrict leaves, int depth,
                                       const uint8_t *codes, size_t count, float *restrict scores) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        __m512i code = _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(codes + i)));
        __m512 leaf = look_up(leaves, depth, code);
        _mm512_storeu_ps(scores + i, _mm512_add_ps(_mm512_loadu_ps(scores + i), leaf));
    }
    return i;
}
#endif

KERNEL static void bin_portably(const float *restrict cuts, const float *restrict values,
                                size_t count, int8_t *restrict bins) {
    for (size_t i = 0; i < count; i++) {
        int bin = 0;
#pragma GCC unroll 6
        for (int step = TREE_BINS / 2; step; step /= 2)
            bin += step & -(values[i] > cuts[bin + step - 1]);
        bins[i] = (int8_t)bin;
    }
}

void tree_bin(const float cuts[TREE_BINS], const float *values, size_t count, int8_t *bins) {
    size_t done = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw"))
        done = bin_avx512(cuts, values, count, bins);
#endif
    if (done < count)
        bin_portably(cuts, values + done, count - done, bins + done);
}

void tree_bin_strided(const float cuts[TREE_BINS], const float *values, size_t stride, size_t count,
                      int8_t *bins) {
    float column[TREE_ROW_STEP];
    for (size_t i = 0; i < count; i++)
        column[i] = values[i * stride];
    if (count)
        tree_bin(cuts, column, count, bins);
}

void tree_add_leaves(Tree tree, const uint8_t *codes, size_t count, float *scores) {
    size_t done = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw"))
        done = add_leaves_avx512(tree.leaves, tree.depth, codes, count, scores);
#endif
    for (size_t i = done; i < count; i++)
        scores[i] += tree.leaves[codes[i]];
}

static INLINE uint8_t pick(int8_t bin, int8_t threshold, uint8_t low, uint8_t high) {
    return bin > threshold ? high : low;
}

/* Takes the rows at `node`, whose code is `code`, down by 1 to 3 `levels`: as many splits as the
 * registers hold. Codes at the level that they reach are `spacing` apart. */
static INLINE void descend_subtree(Tree tree, int node, uint8_t code, int spacing, int levels,
                                   BinSpan rows, uint8_t *restrict codes) {
    const int8_t *bins[8] = {0};
    int8_t limits[8] = {0};
    uint8_t ends[8] = {0};
    for (int level = 0; level < levels; level++)
        for (int i = 0; i < 1 << level; i++) {
            bins[(1 << level) + i] = rows.columns[tree.features[(node << level) + i]] + rows.first;
            limits[(1 << level) + i] = (int8_t)tree.thresholds[(node << level) + i];
        }
    for (int i = 0; i < 1 << levels; i++)
        ends[i] = (uint8_t)(code + i * spacing);
#define PICK(split, low, high) pick(bins[split][row], limits[split], low, high)
#define LAST(split)                                                                                \
    PICK(split, ends[2 * (split) - (1 << levels)], ends[2 * (split) + 1 - (1 << levels)])
    size_t count = round_up(rows.count, TREE_ROW_STEP);
#pragma omp simd
    for (size_t row = 0; row < count; row++) {
        uint8_t end = levels == 1   ? LAST(1)
                      : levels == 2 ? PICK(1, LAST(2), LAST(3))
                                    : PICK(1, PICK(2, LAST(4), LAST(5)), PICK(3, LAST(6), LAST(7)));
        codes[row] = codes[row] == code ? end : codes[row];
    }
#undef LAST
#undef PICK
}

static INLINE void descend_levels(Tree tree, int from, int levels, BinSpan rows, uint8_t *codes) {
    int spacing = 1 << (tree.depth - from - levels);
    for (int i = 0; i < 1 << from; i++)
        if (tree.thresholds[(1 << from) + i] != TREE_NO_SPLIT)
            descend_subtree(tree, (1 << from) + i, (uint8_t)(i << (tree.depth - from)), spacing,
                            levels, rows, codes);
}

KERNEL static void descend(Tree tree, int from, int to, BinSpan rows, uint8_t *codes) {
    int odd = (to - from) % 3;
    if (odd == 1)
        descend_levels(tree, from, 1, rows, codes);
    if (odd == 2)
        descend_levels(tree, from, 2, rows, codes);
    for (int level = from + odd; level < to; level += 3)
        descend_levels(tree, level, 3, rows, codes);
}

void tree_descend(Tree tree, int from, int to, BinSpan rows, uint8_t *codes) {
    descend(tree, from, to, rows, codes);
}
