/* Included before every file of the fuzzer's build: the code that chooses among a kernel's clones
 * runs before the sanitizers have started. */
#pragma once

#define target_clones(...)
