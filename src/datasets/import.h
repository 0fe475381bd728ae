/* Importers turn another layout into samples for dataset_write. */
#pragma once

#include "datasets/captures/capture.h"

#define IMPORT_SPLITS "both|train|test"
typedef enum { SPLIT_BOTH, SPLIT_TRAIN, SPLIT_TEST } NyuSplit;

typedef struct {
    const char *const *sources;
    size_t source_count;
    int split;               /* nyu: a NyuSplit */
    int frame;               /* coco: a MapFrame */
    bool crowds;             /* coco: they are instances like any other */
    Conversion conversion;   /* frames, list */
    const char *depth_masks; /* frames: a folder of validity masks */
    double most_gap;         /* frames: seconds between paired time stamps; 0 for the default */
} ImportSettings;

typedef struct {
    size_t count;
    SampleMaker *make;
    const void *context;
    /* What was left out, or NULL, once the samples are made. The function may be NULL too. */
    const char *(*omissions)(const void *context, Arena *arena);
} Import;

/* Reads what it needs to list the samples. The arena owns the result. */
typedef bool Importer(const ImportSettings *settings, Arena *arena, Import *import, Error *error);

/* Folders or files: img-ID.jpg and depth_sph_corr-ID.mat. */
Importer import_make3d;
/* nyu_depth_v2_labeled.mat, and optionally splits.mat. */
Importer import_nyu;
/* COCO's instances, optionally InstaOrder's file, and the folder of photographs. */
Importer import_coco;
/* One folder of photographs and depth maps, or folders of each in turn. */
Importer import_frames;
/* CSV files with a row a sample, or a row a measured point. */
Importer import_list;

/* Reads a user's photograph or mask, with the suffix that its content calls for. */
bool import_file(const char *path, SamplePart part, Arena *arena, NewSample *sample, Error *error);

/* The sample as a set would give it, with its files called by `names`. */
Sample import_trial(const NewSample *sample, const char *const names[PART_COUNT]);

/* Decodes the sample as training will. Errors call its files by `names`. */
bool import_verify(const NewSample *sample, const char *const names[PART_COUNT], Arena *arena,
                   Error *error);

/* New notes, owned by the arena, with the camera of a photograph resized by `zoom`. */
json_t *camera_notes(Camera camera, double zoom, Arena *arena);

/* KEY.depth.png from metres. What is not positive, or is past 16 bits, becomes unknown. */
NewFile depth_file(Plane metres, double depth_scale, Arena *arena);
