/* Visual words: the centres that k-means found, and the nearest of them to a descriptor. */
#pragma once

#include "data/model_file.h"

enum { CODEBOOK_MOST_WORDS = 4096, CODEBOOK_MOST_DIMS = 1024 };

typedef struct Codebook Codebook;

/* `centres` is words x dims, and is copied. */
const Codebook *codebook_new(const float *centres, int words, int dims, Arena *arena);
int codebook_words(const Codebook *codebook);

/* Checks that the words have `dims` entries. */
bool codebook_load(Section section, int dims, Arena *arena, const Codebook **codebook,
                   Error *error);
void codebook_save(const Codebook *codebook, Section section);

/* `descriptors` is count x dims. Distances are Euclidean, between values rounded to about 10 bits,
 * and a tie goes to the lower word. */
void codebook_nearest(const Codebook *codebook, const float *descriptors, size_t count,
                      int32_t *words);
