/* The backward pass of model/transformer/attention.h. With P = softmax(Q K' / sqrt(d)), O = P V:
 *
 *     dV = P' dO,    dS = P * (dO V' - rowsum(P * dO V')) / sqrt(d),    dQ = dS K,    dK = dS' Q.
 *
 * P is computed again, as in FlashAttention (Dao and others, 2022), not kept. */
#pragma once

#include "kernels/operands.h"

/* Sets the slope at the queries, keys and values from that at the outputs. */
void attention_backward(Operand qkv, int heads, Matrix output_slope, Matrix qkv_slope,
                        Arena *scratch);
