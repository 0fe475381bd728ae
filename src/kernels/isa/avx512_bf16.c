/* Zen 4, Sapphire Rapids and later. */
#ifdef __x86_64__
#define TABLE AVX512_BF16_KERNELS
#define NAME "avx512-bf16"
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,fma,avx512vnni,avx512bf16")))
#define VECTOR_HEADER "kernels/isa/vector_512.h"
#define HAS_BYTE_DOT
#define HAS_BFLOAT16
#include "kernels/isa/table.h"
#endif
