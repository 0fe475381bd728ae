#include "image/deflate.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { END_OF_BLOCK = 256, SYMBOLS = 286, LEAST_MATCH = 3, LONGEST_MATCH = 258 };
/* Two codes and their length fit 32 bits, and four codes fit one store. */
enum { LONGEST_CODE = 13, LENGTH_BITS = 5 };
/* Input goes in steps, each all literals or all run. The codes are fitted to a sample of it. */
enum { STEP = 16, SAMPLE_BYTES = 512, SAMPLES = 40 };

struct Deflater {
    uint32_t counts[SYMBOLS], codes[SYMBOLS], lengths[SYMBOLS];
    uint32_t pairs[1 << 16]; /* the codes of two literals, above their length */
    uint8_t *output;
};

size_t deflate_bound(size_t bytes) {
    return bytes * LONGEST_CODE / 8 + SYMBOLS;
}

Deflater *deflater_new(size_t most_bytes, Arena *arena) {
    Deflater *deflater = NEW(arena, Deflater, 1);
    deflater->output = NEW(arena, uint8_t, deflate_bound(most_bytes));
    return deflater;
}

typedef struct {
    uint8_t *next;
    uint64_t pending;
    unsigned count; /* under 8 */
} BitWriter;

/* Up to 56 bits. */
static INLINE void put_bits(BitWriter *writer, uint64_t bits, unsigned count) {
    writer->pending |= bits << writer->count;
    writer->count += count;
    uint64_t stored = htole64(writer->pending);
    memcpy(writer->next, &stored, sizeof stored);
    writer->next += writer->count / 8;
    writer->pending >>= writer->count & ~7U;
    writer->count %= 8;
}

/* Here and below, without a writer the symbols are counted. */
static INLINE void put_symbol(Deflater *deflater, BitWriter *writer, unsigned symbol) {
    if (writer)
        put_bits(writer, deflater->codes[symbol], deflater->lengths[symbol]);
    else
        deflater->counts[symbol]++;
}

static INLINE void put_step(Deflater *deflater, BitWriter *writer, const uint8_t *bytes) {
    const unsigned mask = (1 << LENGTH_BITS) - 1;
    for (int i = 0; !writer && i < STEP; i++)
        put_symbol(deflater, NULL, bytes[i]);
    for (int i = 0; writer && i < STEP; i += 4) {
        uint32_t first = deflater->pairs[bytes[i] | bytes[i + 1] << 8],
                 second = deflater->pairs[bytes[i + 2] | bytes[i + 3] << 8];
        put_bits(writer, first >> LENGTH_BITS | (uint64_t)(second >> LENGTH_BITS) << (first & mask),
                 (first & mask) + (second & mask));
    }
}

static INLINE void put_run(Deflater *deflater, BitWriter *writer, size_t length) {
    while (length) {
        size_t match = length <= LONGEST_MATCH ? length : MIN(length - LEAST_MATCH, LONGEST_MATCH);
        unsigned beyond = (unsigned)match - LEAST_MATCH;
        unsigned extra = beyond < 8 || match == LONGEST_MATCH ? 0 : 29 - __builtin_clz(beyond);
        put_symbol(deflater, writer,
                   match == LONGEST_MATCH ? SYMBOLS - 1
                                          : END_OF_BLOCK + 1 + 4 * extra + (beyond >> extra));
        if (writer) /* the one distance's code is a zero bit */
            put_bits(writer, beyond & ((1 << extra) - 1), extra + 1);
        length -= match;
    }
}

static INLINE void put_bytes(Deflater *deflater, BitWriter *writer, const uint8_t *next,
                             size_t size, size_t period) {
    const uint8_t *end = next + size;
    for (size_t i = 0; i < MIN(period, size); i++)
        put_symbol(deflater, writer, *next++);
    while (end - next >= STEP) {
        const uint8_t *start = next;
        while (end - next >= STEP && !memcmp(next, next - period, STEP))
            next += STEP;
        if (next > start) {
            put_run(deflater, writer, next - start);
        } else {
            put_step(deflater, writer, next);
            next += STEP;
        }
    }
    while (next < end)
        put_symbol(deflater, writer, *next++);
}

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Huffman's algorithm with two queues, on the counts plus `floor`. `leaves` are the counts above
 * their symbols, in rising order. Returns the longest length. */
static unsigned huffman_lengths(const uint64_t *leaves, uint32_t floor, uint32_t *lengths) {
    enum { NODES = 2 * SYMBOLS - 1 };
    uint32_t weights[NODES] = {0}, longest = 0;
    uint16_t parents[NODES], depths[NODES] = {0};
    for (int i = 0; i < SYMBOLS; i++)
        weights[i] = (uint32_t)(leaves[i] >> 32) + floor;
    for (int node = SYMBOLS, leaf = 0, branch = SYMBOLS; node < NODES; node++) {
        for (int child = 0; child < 2; child++) {
            bool takes_leaf =
                leaf < SYMBOLS && (branch == node || weights[leaf] <= weights[branch]);
            int lightest = takes_leaf ? leaf++ : branch++;
            weights[node] += weights[lightest];
            parents[lightest] = (uint16_t)node;
        }
    }
    for (int node = NODES - 2; node >= 0; node--)
        depths[node] = (uint16_t)(depths[parents[node]] + 1);
    for (int i = 0; i < SYMBOLS; i++) {
        lengths[(uint32_t)leaves[i]] = depths[i];
        longest = MAX(longest, depths[i]);
    }
    return longest;
}

static uint32_t reversed(uint32_t code, unsigned length) {
    uint32_t bits = 0;
    for (; length--; code >>= 1)
        bits = bits << 1 | (code & 1);
    return bits;
}

KERNEL static void pair_codes(Deflater *deflater) {
    for (size_t second = 0; second < 256; second++) {
        uint32_t code = deflater->codes[second], length = deflater->lengths[second];
        for (size_t first = 0; first < 256; first++)
            deflater->pairs[second << 8 | first] =
                (deflater->codes[first] | code << deflater->lengths[first]) << LENGTH_BITS |
                (deflater->lengths[first] + length);
    }
}

/* Every symbol gets a code, since the sample may have missed it. */
static void choose_codes(Deflater *deflater, Bytes piece, size_t period) {
    memset(deflater->counts, 0, sizeof deflater->counts);
    size_t stride = MAX(piece.size / SAMPLES, SAMPLE_BYTES);
    for (size_t at = 0; at < piece.size; at += stride)
        put_bytes(deflater, NULL, (const uint8_t *)piece.data + at,
                  MIN(piece.size - at, SAMPLE_BYTES), period);
    uint64_t leaves[SYMBOLS];
    for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++)
        leaves[symbol] = (uint64_t)deflater->counts[symbol] << 32 | symbol;
    qsort(leaves, SYMBOLS, sizeof *leaves, by_value);
    for (uint32_t floor = 1; huffman_lengths(leaves, floor, deflater->lengths) > LONGEST_CODE;)
        floor *= 2;
    for (uint32_t length = 1, code = 0; length <= LONGEST_CODE; length++, code <<= 1)
        for (int symbol = 0; symbol < SYMBOLS; symbol++)
            if (deflater->lengths[symbol] == length)
                deflater->codes[symbol] = reversed(code++, length);
    pair_codes(deflater);
}

/* Each length is written in four bits. Of the four distances, the last only completes the code. */
static void put_header(const Deflater *deflater, BitWriter *writer, int period) {
    enum { DYNAMIC_BLOCK = 2, DISTANCES = 4, LENGTH_CODES = 19, REPEAT_CODES = 3 };
    put_bits(writer, DYNAMIC_BLOCK << 1, 3);
    put_bits(writer, SYMBOLS - 257, 5);
    put_bits(writer, DISTANCES - 1, 5);
    put_bits(writer, LENGTH_CODES - 4, 4);
    for (int i = 0; i < LENGTH_CODES; i++)
        put_bits(writer, i < REPEAT_CODES ? 0 : 4, 3);
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        put_bits(writer, reversed(deflater->lengths[symbol], 4), 4);
    for (int distance = 1; distance <= DISTANCES; distance++)
        put_bits(writer, reversed(distance == period || distance == DISTANCES, 4), 4);
}

KERNEL static BitWriter put_piece(Deflater *deflater, BitWriter writer, Bytes piece, int period) {
    put_bytes(deflater, &writer, piece.data, piece.size, period);
    put_symbol(deflater, &writer, END_OF_BLOCK);
    return writer;
}

Bytes deflate_piece(Deflater *deflater, Bytes piece, int period, bool is_last) {
    BitWriter writer = {.next = deflater->output};
    choose_codes(deflater, piece, period);
    put_header(deflater, &writer, period);
    writer = put_piece(deflater, writer, piece, period);
    /* An empty stored block brings the stream to a whole byte. */
    put_bits(&writer, is_last, 3);
    put_bits(&writer, 0, -writer.count % 8);
    put_bits(&writer, 0xffff0000, 32);
    return (Bytes){deflater->output, writer.next - deflater->output};
}
