/* What the programs know of a task. A task is a folder here and a row in the table of table.c. */
#pragma once

#include "data/model_file.h"
#include "data/sample.h"
#include "tasks/tally.h"

typedef struct {
    double x, y, metres;
} Anchor;

/* The metres that are white and black. `far` may be infinite. */
typedef struct {
    double near, far;
} DisparityRange;

/* What the tasks that are asked about one photograph share, so that each step runs once. It starts
 * zeroed but for its arena, whose contents no method takes back, and into which no Prediction
 * points. */
typedef struct {
    Arena *arena;
    struct NeuralPass *pass;
    const struct Hierarchy *hierarchy; /* of the model's one boundary detector */
    LabelMap segments; /* its latest cut at the full size, which a prediction owns */
    int segment_count;
} SharedWork;

/* All that prediction may see. Positions and the camera refer to the full size. */
typedef struct {
    Image photo;       /* may be smaller than the full size: see Task.least_pixels */
    int width, height; /* the full size, which every predicted map has */
    BytePlane visible; /* the photo's, as in a Cutout. Methods get none: see framing.h */
    int left, top;     /* where the picture lies in the user's frame, for messages */
    Camera camera;
    LabelMap segments; /* order: ids is NULL when it is to find them */
    int32_t void_id;
    double detail;         /* edges, order: 0 is as learned; toward 1 finer, toward -1 coarser */
    double object_size;    /* scale: metres, or 0 */
    const Anchor *anchors; /* depth */
    size_t anchor_count;
    DisparityRange range;   /* depth, for its outputs: zeros suit the map */
    bool wants_uncertainty; /* depth */
    int tokens;             /* neural: 0 is the model's own number */
    SharedWork *shared;     /* optional */
} Query;

/* A map that the task does not give is zeroed. The arena given to `predict` owns everything. */
typedef struct {
    json_t *json;
    LabelMap segments; /* only those that the task found itself */
    BytePlane edges;
    Plane depth, uncertainty;
    const void *extra;  /* the task's own, for its outputs */
    const char *source; /* the file that it was read from, or else the photograph, for messages */
} Prediction;

typedef bool Answerer(const void *predictor, const Query *query, Arena *arena,
                      Prediction *prediction, Error *error);

typedef enum { OUTPUT_ON_REQUEST, OUTPUT_BY_DEFAULT, OUTPUT_ALWAYS } OutputPolicy;

/* One kind of file that prediction writes. A table ends with a zeroed Output. */
typedef struct {
    const char *name;   /* for --write */
    const char *suffix; /* after KEY.pred.TASK. */
    OutputPolicy policy;
    /* Leaves `file` empty when this prediction has nothing to put in it. */
    bool (*encode)(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                   Error *error);
    /* Set on the outputs that scoring reads back, which are read in the table's order. */
    bool (*decode)(Bytes file, Arena *arena, Prediction *prediction, Error *error);
    /* Whether scoring needs the file, given those read so far. NULL means that it does. */
    bool (*needed)(const Prediction *prediction);
} Output;

#define ALIGNMENTS "none|median|affine|inverse"
typedef enum { ALIGN_NONE, ALIGN_MEDIAN, ALIGN_AFFINE, ALIGN_INVERSE } Alignment;

typedef struct {
    const char *protocol; /* depth: NULL unless the user named one */
    const char *label;   /* stage: the field that holds the truth; NULL unless the user named one */
    Alignment alignment; /* of predicted depth maps */
} ScoreSettings;

/* What a task takes from a sample's depth map. The notes may give the order or the mean instead. */
typedef enum { MAP_UNUSED, MAP_FOR_ORDER, MAP_FOR_MEAN, MAP_FOR_METRES } MapUse;

typedef struct {
    const char *title, *x_label, *y_label;
    /* A curve through (x[i], y[i]); or, with `names`, a matrix y[truth * count + guess]. */
    size_t count;
    const double *x, *y;
    const char *const *names;
    bool diagonal; /* the ideal is y = x */
} Plot;

typedef LIST(Plot) PlotList;

typedef struct {
    const char *name, *summary;

    /* Checks the whole model and prepares it. Many threads may then share the predictor. */
    bool (*load)(Section model, Arena *arena, const void **predictor, Error *error);
    /* The photograph may be decoded smaller, down to this many pixels. */
    size_t least_pixels;
    bool takes_segments, takes_camera;
    MapUse map_use;
    Answerer *predict;
    /* Optional. Brings `json` and `extra` from the picture to the frame, where the maps already
     * are. */
    void (*frame)(const Query *query, const Picture *picture, Arena *arena, Prediction *prediction);
    const Output *outputs;

    /* `predictor` is NULL, here and below, when scoring files that were written earlier. */
    bool (*has_truth)(const void *predictor, const Sample *sample, const ScoreSettings *settings);
    /* Optional. Checks anyone's prediction, and brings it to the form that the rest expect. */
    bool (*conform)(const void *predictor, const Sample *sample, const ScoreSettings *settings,
                    Arena *arena, Prediction *prediction, Error *error);
    /* Adds one sample's counts to an empty tally. It checks the prediction, which may be anyone's.
     */
    bool (*score)(const void *predictor, const Sample *sample, const Prediction *prediction,
                  const ScoreSettings *settings, Tally *tally, Error *error);
    /* Sets the figures of one sample's tally, or of a sum of them, in a JSON object. */
    void (*figures)(const Tally *tally, const ScoreSettings *settings, json_t *figures);

    /* A simple answer to set beside ours. Leaves prediction->json NULL when there is none. */
    const char *baseline_name;
    Answerer *baseline;

    /* For reports. Samples are ranked by the first of these figures that they have. */
    struct {
        const char *figure;
        bool lower_is_better;
    } rankings[5];
    void (*plots)(const Tally *tally, Arena *arena, PlotList *plots);
    /* Truth and prediction as pictures of at most PREVIEW_PIXELS; either may be left zeroed. */
    bool (*illustrate)(const Sample *sample, const Query *query, const Prediction *prediction,
                       Arena *arena, Image *truth, Image *guess, Error *error);
} Task;

/* Ends with NULL. */
extern const Task *const TASKS[];

/* NULL when there is no such task. */
const Task *task_named(const char *name);
/* NULL when the task has no such output. */
const Output *task_output(const Task *task, const char *name);

/* Outputs that several tasks share. */
bool encode_json(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                 Error *error);
bool decode_json(Bytes file, Arena *arena, Prediction *prediction, Error *error);
bool encode_segments(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                     Error *error);
bool decode_segments(Bytes file, Arena *arena, Prediction *prediction, Error *error);

/* The query that `strata` would make of this sample, without its segments. */
bool query_from_sample(const Task *task, const Sample *sample, Arena *arena, Query *query,
                       Error *error);
