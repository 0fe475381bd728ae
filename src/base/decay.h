/* Exponentials for hot loops. */
#pragma once

#include "base/numeric.h"
#include "base/simd.h"

#include <stdint.h>
#include <string.h>

/* exp(-x) for x >= 0, to five digits or 2^-59, in arithmetic that vectorises and is the same
 * everywhere. */
static INLINE float decay(float x) {
    float halvings = x * (float)M_LOG2E;
    int32_t whole = (int32_t)(halvings + 0.5F), bits = (127 - MIN(whole, 60)) << 23;
    float rest = ((float)whole - halvings) * (float)M_LN2, power;
    memcpy(&power, &bits, sizeof power);
    float tail = 1.F / 6 + rest * (1.F / 24 + rest * (1.F / 120));
    return power * (1 + rest * (1 + rest * (0.5F + rest * tail)));
}

static INLINE float quick_logistic(float log_odds) {
    /* The least of two floats by their bits, since gcc makes a branch of MIN here, and then leaves
     * the loop scalar. */
    enum { BITS_OF_20 = 0x41a00000 };
    float size = fabsf(log_odds);
    int32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits = MIN(bits, BITS_OF_20);
    memcpy(&size, &bits, sizeof size);
    float odds = decay(size);
    return (log_odds > 0 ? 1 : odds) / (1 + odds);
}
