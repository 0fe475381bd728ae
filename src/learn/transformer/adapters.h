/* Adapters on a frozen encoder, which are all of it that training changes. */
#pragma once

#include "base/random.h"
#include "learn/descent.h"
#include "model/transformer/low_rank.h"

/* A layer for the backward pass, which is again a Dense: its matrices are the transposes. */
typedef struct {
    Dense reverse;
    size_t down, up; /* where the adapter's matrices start among the weights */
} AdaptedLayer;

typedef struct {
    Encoder encoder;
    int first_block; /* that has adapters */
    AdaptedLayer (*layers)[BLOCK_LAYERS];
    size_t size; /* of the adapters' weights */
} AdaptedEncoder;

/* Its adapters do nothing until they are set. In bytes, both passes round each token's values and
 * only the adapters' gradients are summed in floats, as in SwitchBack (Wortsman and others, 2023).
 */
AdaptedEncoder adapted_new(const EncoderWeights *frozen, Precision precision, Arena *arena);

/* Random `down`s and zero `up`s, which leave the encoder as it was. */
void adapters_start(const AdaptedEncoder *adapted, Random *random, float *weights);

typedef LIST(WeightGroup) WeightGroups;

/* Appends a group for each matrix. An `up`'s rate is in proportion to its layer's frozen weights,
 * whose sizes differ fortyfold. */
void adapters_list(const AdaptedEncoder *adapted, const EncoderWeights *frozen, Arena *arena,
                   WeightGroups *groups);

/* Packs the adapters' weights for both passes. */
void adapters_set(AdaptedEncoder *adapted, const float *weights, Arena *scratch);
