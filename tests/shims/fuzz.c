/* Replays an input of the fuzzer in the ordinary build. */
#include "shim.h"

#include "../fuzz/targets.h"

double shim_fuzz(const char *target, const void *input, int size) {
    return fuzz_run(target, (Bytes){input, (size_t)size});
}
