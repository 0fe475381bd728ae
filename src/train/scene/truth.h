/* What the samples say about whole scenes: mean depth, kind and class. */
#pragma once

#include "tasks/scene/method.h"
#include "train/job.h"

enum { NO_CLASS = -1 };

typedef struct {
    double level;         /* log10 of the mean depth, or NaN */
    double rank;          /* `depth_rank`, or NaN */
    double field_of_view; /* as camera_field_of_view gives it */
    SceneKind kind;
    int class_index; /* NO_CLASS also for a class that training never saw */
    bool has_class;
} SceneTruth;

typedef struct {
    const SceneTruth *items; /* for each of this rank's samples */
    ClassNames classes;      /* of the training folds, sorted */
    size_t levels;           /* training samples that have one, on all ranks */
} SceneTruths;

/* A pass keeps the truth in a record's first parts, and has the rest for itself. */
enum { TRUTH_PARTS = 2 };

/* `label` is the field that holds the class, or NULL. */
bool scene_truth_extract(const Sample *sample, const char *label, Arena *scratch, Record *record,
                         Error *error);

/* Numbers the classes, and gives a level to samples that have only a rank: see learn/rank_fit.h.
 * The job's arena owns the result. Collective. */
bool scene_truth_gather(Job *job, const Record *records, const char *label, SceneTruths *truths,
                        Error *error);

/* Refuses a single class. Some sample has one. */
bool scene_check_classes(const char *label, ClassNames classes, Error *error);
