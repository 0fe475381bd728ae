/* Generated data sets. A generator turns a seed, an index and a size into one sample's files, and
 * depends on nothing else, so a set is the same for any number of threads. */
#pragma once

#include "datasets/writer.h"
#include "image/resize.h"

/* Fills in a zeroed sample's files, which `arena` owns. Threads call it at once, for different
 * indices: `Random random = {hash_mix(seed, index)};`. */
typedef void Generator(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample);

/* The depth-ordering paper's set: flat shapes in front of one another. */
void synth_shapes(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample);

/* Rendered rooms and landscapes, with every kind of truth. */
void synth_scenes(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample);

/* The same renderer's close-ups of many small things, which are rich in depth edges. */
void synth_clutter(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample);

/* Its roads from a driver's height, through wide lenses too. */
void synth_streets(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample);

/* Its bare rooms, with plain blocks of the size of furniture. */
void synth_blocks(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample);

/* The frames of a video: shots in which the camera flies through a scene, and a person crosses. */
void synth_flight(uint64_t seed, size_t index, Size size, Arena *arena, NewSample *sample);
