/* What the fuzzer calls. A target may refuse its input, but must not crash, leak or hang. */
#pragma once

#include "base/arena.h"

typedef bool FuzzTarget(Bytes input, Arena *arena, Error *error);

/* Applies the edits that the input spells to one of the models in $FUZZ_MODELS, and predicts with
 * it. Changing a model's bytes at random would seldom get past its checksums. */
FuzzTarget fuzz_model;

/* Runs the target of that name under a guard, and returns whether it accepted the input. */
bool fuzz_run(const char *name, Bytes input);
