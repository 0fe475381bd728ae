/* OpenBLAS's OpenMP build follows omp_get_max_threads(), whatever openblas_set_num_threads was
 * told, and its last bits change with the threads. So outside a parallel region every BLAS or
 * LAPACK call that rounds goes through ON_ONE_THREAD(info = LAPACKE_...). They also change with the
 * CPU, so all ranks take such a result from one of them. */
#pragma once

#include <omp.h>

#define ON_ONE_THREAD(...)                                                                         \
    do {                                                                                           \
        int threads_before = omp_get_max_threads();                                                \
        omp_set_num_threads(1);                                                                    \
        __VA_ARGS__;                                                                               \
        omp_set_num_threads(threads_before);                                                       \
    } while (0)
