/* Armv8.2 with the dot product: Neoverse N1, Apple's M1 and later. */
#ifdef __aarch64__
#define TABLE NEON_DOT_KERNELS
#define NAME "neon-dot"
#ifdef __clang__
#define TARGET __attribute__((target("dotprod")))
#else
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
#endif
#define VECTOR_HEADER "kernels/isa/vector_128.h"
#define HAS_BYTE_DOT
#include "kernels/isa/table.h"
#endif
