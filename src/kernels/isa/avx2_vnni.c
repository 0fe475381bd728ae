/* Alder Lake and later. */
#ifdef __x86_64__
#define TABLE AVX2_VNNI_KERNELS
#define NAME "avx2-vnni"
#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR_HEADER "kernels/isa/vector_256.h"
#define HAS_BYTE_DOT
#include "kernels/isa/table.h"
#endif
