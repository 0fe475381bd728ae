/* libFuzzer's entry point. $FUZZ_TARGET names the target. */
#include "targets.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_run(getenv("FUZZ_TARGET"), (Bytes){data, size});
    return 0;
}
