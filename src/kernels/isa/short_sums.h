/* Products of bytes in AVX2 without VNNI, for tiles.h. Widening to 32 bits takes a multiplier, so
 * runs of words are first summed in 16 bits, wherever the right side shows that no left side could
 * overflow them. The result is exact. */
#pragma once

/* Of DINOv2's words, 98% lie in safe runs of two. Runs of three hold 86%, and are no faster. */
enum { RUN_WORDS = 2, MOST_PLANNED_WORDS = 1024, LEAST_PLANNED_ROWS = 64 };

/* Where a strip's runs start, and the words that are in none. */
typedef struct RunPlan {
    size_t run_count, single_count;
    uint16_t runs[MOST_PLANNED_WORDS / RUN_WORDS], singles[MOST_PLANNED_WORDS];
} RunPlan;

OPERATION bool run_is_safe(const Word *words) {
    __m256i ones = _mm256_set1_epi8(1), zero = {0}, largest = zero;
    UNROLLED
    for (int j = 0; j < LANES; j += WIDTH) {
        __m256i above = zero, below = zero;
        UNROLLED
        for (size_t k = 0; k < RUN_WORDS; k++) {
            __m256i bytes = (__m256i)INTS_AT(words + k * LANES + j);
            __m256i positive = _mm256_maddubs_epi16(ones, _mm256_max_epi8(bytes, zero)),
                    negative = _mm256_maddubs_epi16(ones, _mm256_min_epi8(bytes, zero));
            above = _mm256_add_epi16(above, positive);
            below = _mm256_sub_epi16(below, negative);
        }
        largest = _mm256_max_epi16(largest, _mm256_max_epi16(above, below));
    }
    return !_mm256_movemask_epi8(
        _mm256_cmpgt_epi16(largest, _mm256_set1_epi16(INT16_MAX / BYTE_LEVELS)));
}

/* Returns false where a plan would not pay or fit. */
OPERATION bool plan_runs(const Multiplication *job, size_t column, RunPlan *plan) {
    const Packed *right = &job->right;
    if (right->precision != PRECISION_BYTE || right->word_step != LANES ||
        right->depth > MOST_PLANNED_WORDS || job->left.rows < LEAST_PLANNED_ROWS)
        return false;
    const Word *strip = right->words + column / LANES * right->strip_step;
    plan->run_count = plan->single_count = 0;
    for (size_t k = 0; k < right->depth;)
        if (k + RUN_WORDS <= right->depth && run_is_safe(strip + k * LANES))
            plan->runs[plan->run_count++] = (uint16_t)k, k += RUN_WORDS;
        else
            plan->singles[plan->single_count++] = (uint16_t)k++;
    return true;
}

/* The assembly keeps compilers from regrouping the additions. */
OPERATION void add_run(const Word *left, const Ints *right, Floats *sums) {
    __m256i shorts[PER_STRIP];
    UNROLLED
    for (int n = 0; n < RUN_WORDS * PER_STRIP; n++) {
        __m256i pairs =
            _mm256_maddubs_epi16(_mm256_set1_epi32((int)left[n / PER_STRIP]), (__m256i)right[n]);
        if (n < PER_STRIP)
            shorts[n] = pairs;
        else
            __asm__("vpaddw %1, %0, %0" : "+x"(shorts[n % PER_STRIP]) : "x"(pairs));
    }
    UNROLLED
    for (int j = 0; j < PER_STRIP; j++)
        sums[j] = add_shorts(sums[j], shorts[j]);
}

/* Returns how far it has read ahead. */
OPERATION uintptr_t accumulate_runs(TileShape shape, const RunPlan *plan, const Word *const *rows,
                                    const Word *strip, uintptr_t ahead, size_t ahead_step,
                                    Floats *sums) {
    Ints words[RUN_WORDS * PER_STRIP];
    for (size_t n = 0; n < plan->run_count; n++, ahead += RUN_WORDS * ahead_step) {
        size_t k = plan->runs[n];
        __builtin_prefetch((const void *)ahead, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
        UNROLLED
        for (size_t j = 0; j < COUNT_OF(words); j++)
            words[j] = INTS_AT(strip + k * LANES + j * WIDTH);
#define ADD_RUN(i) add_run(rows[i] + k, words, sums + (i)*shape.across)
        EACH_ROW(ADD_RUN);
    }
    for (size_t n = 0; n < plan->single_count; n++, ahead += ahead_step) {
        size_t k = plan->singles[n];
        UNROLLED
        for (size_t j = 0; j < PER_STRIP; j++)
            words[j] = INTS_AT(strip + k * LANES + j * WIDTH);
#define ADD_SINGLE(i) add_row(shape, rows[i][k], words, sums + (i)*shape.across)
        EACH_ROW(ADD_SINGLE);
    }
    return ahead;
}
