/* Data sets: folders, archives and folders of shards, read without unpacking.
 *
 * Opening has three steps, so that the ranks of a job can each list some of the sources and
 * exchange the listings: find the sources, list each one, and index the listings. */
#pragma once

#include "base/random.h"
#include "data/sample.h"

/* A folder's loose files, one archive, or a single photograph with KEY.json beside it. */
typedef enum { SOURCE_FOLDER, SOURCE_ARCHIVE, SOURCE_PHOTO } SourceKind;

typedef struct {
    SourceKind kind;
    const char *path;
    size_t argument; /* which of the paths given it came from; keys join only within one */
} Source;

typedef struct {
    size_t count;
    const Source *items;
} Sources;

typedef struct Member Member;

typedef struct {
    const char *key;
    size_t source; /* of its photograph */
    size_t bytes;  /* of all its files */
    bool seekable; /* dataset_fetch can read it */
    const Member *members[PART_COUNT];
} DatasetEntry;

typedef struct {
    Sources sources;
    size_t count;
    DatasetEntry *entries; /* by argument, then key */
    /* Messages, each naming a file. A fault is a sample that cannot be used: an unsupported
     * format, two photographs with one key, an unsafe name. A stray belongs to no sample. */
    size_t fault_count, stray_count;
    const char *const *faults, *const *strays;
    double depth_unit; /* for the user to set: see Sample */
} Dataset;

bool dataset_find_sources(const char *const *paths, size_t count, Arena *arena, Sources *sources,
                          Error *error);

/* Called for each member of an archive, since listing may mean inflating all of it. */
typedef struct {
    bool (*go_on)(void *context, Error *error); /* may be NULL */
    void *context;
} Heartbeat;

/* The listing holds no pointers, so it can be sent to another rank. */
bool dataset_list_source(const Source *source, Heartbeat heartbeat, Arena *arena, Bytes *listing,
                         Error *error);
/* Of the key of every file that may be part of a sample, so one key may come several times. */
Hashes dataset_key_hashes(Sources sources, const Bytes *listings, Arena *arena);
Dataset dataset_index(Sources sources, const Bytes *listings, Arena *arena);

/* The three steps in one process. A source that cannot be listed is a fault, or an error if it is
 * the only one. */
bool dataset_open(const char *const *paths, size_t count, Arena *arena, Dataset *dataset,
                  Error *error);

/* Forgets every entry's file of one part, so that it is never read. */
void dataset_drop_part(Dataset *dataset, SamplePart part);

/* Reads a seekable entry's files, and sets the sample's key and files. Any thread may call it. */
bool dataset_fetch(const Dataset *dataset, size_t entry, Arena *arena, Sample *sample,
                   Error *error);

/* The sample's key and files last until the visitor returns. */
typedef bool SampleVisitor(void *context, size_t entry, const Sample *sample, Error *error);

/* Visits the entries marked in `wanted` (NULL for all), seekable or not, reading each source that
 * holds one of them from front to back. It does so once, unless the files of many samples lie so
 * far apart that more than STREAM_HELD_BYTES would wait in memory. */
enum { STREAM_HELD_BYTES = 1 << 27 };
bool dataset_stream(const Dataset *dataset, const bool *wanted, SampleVisitor *visit, void *context,
                    Error *error);
