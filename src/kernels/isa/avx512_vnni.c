/* Cascade Lake and Ice Lake. */
#ifdef __x86_64__
#define TABLE AVX512_VNNI_KERNELS
#define NAME "avx512-vnni"
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,fma,avx512vnni")))
#define VECTOR_HEADER "kernels/isa/vector_512.h"
#define HAS_BYTE_DOT
#include "kernels/isa/table.h"
#endif
