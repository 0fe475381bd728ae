/* LAPACK rounds differently for each number of threads. Between these two calls it has one. */
#pragma once

#include <omp.h>

static inline int serial_blas_begin(void) {
    int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    return threads;
}

static inline void serial_blas_end(int threads) {
    omp_set_num_threads(threads);
}
