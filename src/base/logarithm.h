/* A logarithm and its inverse, for hot loops. */
#pragma once

#include "base/simd.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* ln(x) for a normal x > 0, to nearly a float's precision, in arithmetic that vectorises and is the
 * same everywhere. Zero and infinity give about -88 and 89. */
static INLINE float quick_log(float x) {
    const uint32_t root_half = 0x3f3504f3;
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    int32_t doublings = (int32_t)(bits - root_half) >> 23;
    bits -= (uint32_t)doublings << 23;
    memcpy(&x, &bits, sizeof x);
    float ratio = (x - 1) / (x + 1), squared = ratio * ratio; /* ln x = 2 artanh(ratio) */
    float series = 2 + squared * (2.F / 3 + squared * (2.F / 5 + squared * (2.F / 7)));
    return (float)doublings * (float)M_LN2 + ratio * series;
}

/* e^x likewise, for x from -80 to 80. */
static INLINE float quick_exp(float x) {
    int32_t exponent = (int32_t)(x * (float)M_LOG2E + 127.5F), bits = exponent << 23;
    float rest = x - (float)(exponent - 127) * (float)M_LN2, power;
    memcpy(&power, &bits, sizeof power);
    float series = 1.F / 6 + rest * (1.F / 24 + rest * (1.F / 120 + rest * (1.F / 720)));
    return power * (1 + rest * (1 + rest * (0.5F + rest * series)));
}
