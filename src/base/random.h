/* Hashes and seeded random numbers (SplitMix64), the same on every machine. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef LIST(uint64_t) Hashes;

uint64_t hash_mix(uint64_t seed, uint64_t value);
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);
uint64_t hash_text(uint64_t seed, const char *text);

/* `Random random = {seed};` */
typedef struct {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);
/* 0 <= result < limit */
size_t random_below(Random *random, size_t limit);
/* low <= result < high */
double random_between(Random *random, double low, double high);
double random_normal(Random *random);
