/* Haswell, Zen and later. */
#ifdef __x86_64__
#define TABLE AVX2_KERNELS
#define NAME "avx2"
#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR_HEADER "kernels/isa/vector_256.h"
#include "kernels/isa/table.h"
#endif
