/* The backward pass of model/transformer/encoder.h, as far as there are adapters. */
#pragma once

#include "learn/transformer/adapters.h"

/* From a loss's `slope` at the `features` of a traced pass, sets its `gradient` with respect to the
 * adapters' weights. */
void encoder_backward(const AdaptedEncoder *adapted, const EncoderTrace *trace, Matrix features,
                      Matrix slope, float *gradient, Arena *scratch);
