/* Skylake's servers. */
#ifdef __x86_64__
#define TABLE AVX512_KERNELS
#define NAME "avx512"
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,fma")))
#define VECTOR_HEADER "kernels/isa/vector_512.h"
#include "kernels/isa/table.h"
#endif
