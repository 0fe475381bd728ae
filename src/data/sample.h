/* One photograph with whatever truth came with it. The files are held as bytes, and each is
 * decoded only when asked for. Every error names the file. */
#pragma once

#include "data/json.h"
#include "image/codec.h"
#include "image/picture.h"

typedef enum { PART_PHOTO, PART_DEPTH, PART_SEGMENTS, PART_NOTES, PART_COUNT } SamplePart;

typedef struct {
    const char *name; /* for messages, as "set.tar: a.jpg"; NULL when the sample has no such file */
    Bytes bytes;
    const char *fault; /* static text, when the file could not be read; sample_open reports it */
} SampleFile;

typedef enum {
    FOCAL_UNKNOWN,
    FOCAL_OPTION,
    FOCAL_NOTES,
    FOCAL_EXIF,
    FOCAL_MODEL,
    FOCAL_ESTIMATED
} FocalSource;

/* In pixels of the upright photograph at its full size. A pixel's centre is at whole numbers. */
typedef struct {
    double fx, fy, cx, cy;
    FocalSource source;
} Camera;

typedef struct {
    int32_t front, behind;
} OrderedPair;

typedef struct {
    bool given;
    size_t count;
    const int32_t *ids;
} IdList;

/* In the upright photograph: x and y round to one of its pixels. `metres` is INFINITY for sky. */
typedef struct {
    double x, y, metres;
} KnownPoint;

enum { NO_VOID = -1 };
typedef enum { KIND_UNKNOWN = -1, KIND_MAN_MADE, KIND_NATURAL, KIND_COUNT } SceneKind;

/* Whether a mask and a depth map lie as the photograph is shown, or as its pixels are stored. */
typedef enum { FRAME_UNSTATED, FRAME_UPRIGHT, FRAME_STORED } MapFrame;

/* KEY.json, checked. An absent number is NaN and an absent text NULL. */
typedef struct {
    const json_t *json; /* every field; an empty object when there is no file */
    double depth_scale;
    double unit_scale; /* `depth_unit`, as units a metre */
    bool relative;     /* the depths are right only up to one factor */
    int32_t void_id;
    MapFrame frame;
    bool has_order;
    size_t order_count;
    const OrderedPair *order;
    IdList sky, ground;
    size_t point_count;
    const KnownPoint *points;
    double horizon, mean_depth, depth_rank;
    double view_degrees; /* across the longer side */
    SceneKind kind;
    const char *stage, *scene;
} Notes;

typedef struct Sample {
    const char *key;
    SampleFile files[PART_COUNT];
    double set_unit; /* units a metre of the maps in its set that declare none; 0 if not given */
    /* Set by sample_open: */
    int width, height; /* upright, at full size */
    int orientation;
    bool panorama; /* by its XMP */
    Camera camera; /* from the notes, else EXIF; the centre defaults to the photograph's */
    Notes notes;
    /* Set by sample_narrow, if it finds bars or transparency: */
    const struct Sample *whole;
    Picture picture;
} Sample;

/* Prediction reads only the camera, `void` and `frame`, so a fault in the truth does
 * not stop it. */
typedef enum { SAMPLE_FOR_PREDICTION, SAMPLE_WITH_TRUTH } SampleUse;

/* Reads the photograph's header and the notes. */
bool sample_open(Sample *sample, SampleUse use, Arena *arena, Error *error);

static inline bool sample_has(const Sample *sample, SamplePart part) {
    return sample->files[part].name != NULL;
}

/* `least_pixels` is as for photo_decode. */
bool sample_photo(const Sample *sample, size_t least_pixels, Arena *arena, Image *photo,
                  Error *error);

/* The whole frame, also of a sample that was narrowed. */
bool sample_cutout(const Sample *sample, size_t least_pixels, Arena *arena, Cutout *photo,
                   Error *error);

/* The turn that brings a mask or depth map of this size onto the upright photograph. */
bool sample_map_orientation(const Sample *sample, SamplePart part, int width, int height,
                            int *orientation, Error *error);

/* At the photograph's full size. Checks that `order`, `sky` and `ground` name ids that it has. */
bool sample_segments(const Sample *sample, Arena *arena, LabelMap *segments, Error *error);

/* The depth map's units a metre, as the notes, the PNG or the set declare; else NaN. */
double sample_declared_scale(const Sample *sample);
/* That, or else 1000 for a PNG and 1 for floats. */
double sample_depth_scale(const Sample *sample);

/* Metres at the map's own resolution, 0 where unknown. Something is known. */
bool sample_depth(const Sample *sample, Arena *arena, Plane *depth, Error *error);

/* Of the known depths. */
double depth_geometric_mean(Plane depth);

/* `mean_depth`, else the depth map's geometric mean, else NaN. */
bool sample_mean_depth(const Sample *sample, Arena *arena, double *metres, Error *error);

/* Checks KEY.json's text. `camera` gets the fields that are given, and NaN for the others. */
bool notes_parse(Bytes file, SampleUse use, Arena *arena, Notes *notes, Camera *camera,
                 Error *error);

/* "man-made" or "natural". */
const char *scene_kind_name(SceneKind kind);
