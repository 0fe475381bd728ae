/* Writing a data set: a folder, an archive or a folder of shards. Nothing takes its final name
 * until every sample is written, and the bytes do not depend on the threads. */
#pragma once

#include "data/sample.h"

/* One file of a sample that is about to be written. */
typedef struct {
    const char *suffix; /* ".jpg", ".depth.png", ...; NULL when the sample has no such file */
    Bytes bytes;
} NewFile;

typedef struct {
    const char *key;
    NewFile files[PART_COUNT];
    const char *sources[PART_COUNT]; /* the user's file that each came from, or NULL */
} NewSample;

#define SHARD_FORMATS "tar|tar.gz|tar.zst|zip"

typedef struct {
    const char *path;   /* an archive if it has an archive's suffix, else a folder */
    size_t shard_bytes; /* of samples, before compression; 0 for no such bound */
    int shard_samples;  /* likewise */
    int shard_format;   /* a place in SHARD_FORMATS */
    bool replace;       /* whether a set that is there may be replaced */
    bool imports;       /* the samples are a user's, not generated */
} WriterSettings;

/* Fills in a zeroed sample, whose key and files `arena` owns. Threads call it at once. */
typedef bool SampleMaker(const void *context, size_t index, Arena *arena, NewSample *sample,
                         Error *error);

/* Writes samples 0 to count - 1, showing progress. Fails if two have one key. */
bool dataset_write(const WriterSettings *settings, size_t count, SampleMaker *make,
                   const void *context, Arena *arena, Error *error);

/* Fails if replacing the set could remove `source`. */
bool dataset_spares(const WriterSettings *settings, const char *source, Error *error);

/* KEY.json. */
NewFile notes_file(const json_t *notes, Arena *arena);
