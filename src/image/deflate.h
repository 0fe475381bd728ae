/* Deflate (RFC 1951) for filtered rasters: Huffman codes and long runs, with no search for matches.
 * On depth maps that is three to five times as fast as libdeflate's first level, for twice the
 * bytes. */
#pragma once

#include "base/arena.h"

/* One thread's workspace. */
typedef struct Deflater Deflater;

/* For pieces of at most `most_bytes`. */
Deflater *deflater_new(size_t most_bytes, Arena *arena);
/* The most that a piece of this size can grow to. */
size_t deflate_bound(size_t bytes);

/* A piece ends on a byte and refers to no other, so pieces are joined as they are. A run repeats
 * the `period` bytes before it, from 1 to 3. The result lasts until the next call. */
Bytes deflate_piece(Deflater *deflater, Bytes piece, int period, bool is_last);
