/* What neural training keeps of a sample: a small copy of its photograph and whatever truth it has,
 * in one block without pointers. Any rank can make views of it. */
#pragma once

#include "data/sample.h"
#include "tasks/neural/model.h"

/* A depth map's cell holds one of these, or ln(metres) in fixed point. */
enum { CELL_UNKNOWN, CELL_SKY, CELL_SOLID, CELL_ONE_METRE = 1 << 15, CELL_STEPS = 2048 };

/* x and y are shares of the photograph's sides. */
typedef struct {
    float x, y;
    uint32_t cell;
} RecordPoint;

typedef struct {
    uint16_t length, id; /* as train/edges/contour_loss.h numbers them */
} IdRun;

/* The points follow it, then the runs, the cells and the JPEG. */
typedef struct {
    Size photo, map; /* the runs have the photograph's size; a sample without a map has 0 x 0 */
    uint32_t point_count, run_count, jpeg_size;
    uint32_t has_map_depths, is_relative, is_model_labelled, has_camera;
    float log_focal;      /* from the camera or `view_degrees`; else NaN */
    float mean_log_depth; /* from any truth; else NaN */
} NeuralRecord;

static inline const RecordPoint *record_points(const NeuralRecord *record) {
    return (const RecordPoint *)(record + 1);
}

static inline const IdRun *record_runs(const NeuralRecord *record) {
    return (const IdRun *)(record_points(record) + record->point_count);
}

static inline const uint16_t *record_cells(const NeuralRecord *record) {
    return (const uint16_t *)(record_runs(record) + record->run_count);
}

static inline Bytes record_jpeg(const NeuralRecord *record) {
    return (Bytes){record_cells(record) + PIXELS(record->map), record->jpeg_size};
}

bool has_depth_truth(const Sample *sample);

/* Large enough for views of twice `tokens`, or of half the photograph's sides. A sample
 * without a depth map gets one from `labeller`, unless that is NULL. */
bool neural_record_make(const Sample *sample, int tokens, bool keeps_segments,
                        const NeuralModel *labeller, Arena *arena, Bytes *record, Error *error);

/* Of a picture and a model's depths, which are infinite in the sky. */
Bytes neural_record_of_map(Image photo, Plane depth, Arena *arena);
