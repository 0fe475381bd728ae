#include "base/random.h"

#include "base/numeric.h"

#include <string.h>

uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

uint64_t hash_mix(uint64_t seed, uint64_t value) {
    return random_bits(&(Random){random_bits(&(Random){seed}) ^ value});
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    uint64_t hash = hash_mix(seed, size);
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, MIN(sizeof word, size - at));
        hash = random_bits(&(Random){hash ^ word});
    }
    return hash;
}

uint64_t hash_text(uint64_t seed, const char *text) {
    return hash_bytes(seed, text, strlen(text));
}

size_t random_below(Random *random, size_t limit) {
    return random_bits(random) % limit;
}

double random_between(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_between(random, 0, 1)));
    return radius * cos(random_between(random, 0, 2 * M_PI));
}
