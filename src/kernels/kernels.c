#include "kernels/kernels.h"

#include "base/numeric.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

extern const Kernels AVX512_BF16_KERNELS, AVX512_VNNI_KERNELS, AVX512_KERNELS, AVX2_VNNI_KERNELS,
    AVX2_KERNELS, NEON_DOT_KERNELS, PLAIN_KERNELS;

enum { MOST_TABLES = 6 };

static struct {
    const Kernels *available[MOST_TABLES], *chosen;
    size_t count;
    bool refused;
} choice;

static void offer(const Kernels *table, bool runs) {
    if (runs)
        choice.available[choice.count++] = table;
}

static void choose(void) {
#if defined(__x86_64__)
    unsigned extended[4] = {0}; /* older compilers have no names for these two features */
    __get_cpuid_count(7, 1, extended, extended + 1, extended + 2, extended + 3);
    bool avx_vnni = extended[0] >> 4 & 1, bfloat16 = extended[0] >> 5 & 1;
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    bool avx512_vnni = avx512 && __builtin_cpu_supports("avx512vnni");
    offer(&AVX512_BF16_KERNELS, avx512_vnni && bfloat16);
    offer(&AVX512_VNNI_KERNELS, avx512_vnni);
    offer(&AVX512_KERNELS, avx512);
    offer(&AVX2_VNNI_KERNELS, avx2 && avx_vnni);
    offer(&AVX2_KERNELS, avx2);
#elif defined(__aarch64__)
    offer(&NEON_DOT_KERNELS, getauxval(AT_HWCAP) & HWCAP_ASIMDDP);
#endif
    offer(&PLAIN_KERNELS, true);
    const char *wanted = getenv("STRATA_ISA");
    for (size_t i = 0; wanted && i < choice.count; i++)
        if (!strcmp(choice.available[i]->name, wanted))
            choice.chosen = choice.available[i];
    choice.refused = wanted && *wanted && !choice.chosen;
    if (!choice.chosen)
        choice.chosen = choice.available[0];
}

const Kernels *kernels(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return choice.chosen;
}

const Kernels *kernels_available(size_t index) {
    kernels();
    return index < choice.count ? choice.available[index] : NULL;
}

bool kernels_check(Error *error) {
    kernels();
    if (!choice.refused)
        return true;
    char names[MOST_TABLES * 16] = "";
    for (size_t i = 0, used = 0; i < choice.count; i++)
        used += snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "",
                         choice.available[i]->name);
    return fail(error, "STRATA_ISA is '%s', but this CPU runs only: %s", getenv("STRATA_ISA"),
                names);
}
