/* Any CPU: SSE2 on x86-64, NEON on aarch64. */
#define TABLE PLAIN_KERNELS
#define NAME "plain"
#define TARGET
#define VECTOR_HEADER "kernels/isa/vector_128.h"
#include "kernels/isa/table.h"
