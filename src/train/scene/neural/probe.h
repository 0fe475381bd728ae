/* Linear probes of a frozen network's scene descriptors, by ridge regression. All calls are
 * collective. */
#pragma once

#include "learn/scaling.h"
#include "model/linear.h"
#include "tasks/scene/neural/descriptor.h"
#include "train/scene/truth.h"

/* The arrays have a row for each of this rank's samples. */
typedef struct {
    SceneTruths truths;
    MapSummary *maps;
    double *point_levels; /* log10 of the mean depth that `points` imply, or NaN */
    int dims;
    Scaling scaling;
    const int16_t *rows; /* standardised, then a constant, as learn/multi_ridge.h takes them */
} ProbeData;

#define PROBE_INIT_OPTION(place)                                                                   \
    {                                                                                              \
        "init", "PATH",                                                                            \
            "use this neural model or encoder's folder as it is (default: the shipped model)",     \
            OPTION_TEXT, .offset = (place)                                                         \
    }

/* log10 of the geometric mean of the `points` that are known in metres, or NaN. Not collective. */
double level_of_points(const Sample *sample);

/* Copies the network that `init` names, as it is, into the root of `model`. */
bool probe_take_network(Job *job, const char *init, Section model, Error *error);

/* Describes every sample with the network at the root of `model`. `label` may be NULL. */
bool probe_data_make(Job *job, Section model, const char *label, bool with_layout, Arena *bulk,
                     ProbeData *data, Error *error);

typedef struct {
    const char *name; /* for progress */
    int outputs;
    const float *targets; /* samples x outputs */
    const float *weights; /* from 0, for a sample without the truth, to 1 */
    /* It takes the one with the least squared error across folds. */
    const double *penalties;
    size_t penalty_count;
} ProbeProblem;

typedef struct {
    Linear linear;
    double *out_of_fold; /* samples x outputs, each from a fit that did not see the sample's fold */
} Probe;

bool probe_fit(Job *job, const ProbeData *data, const ProbeProblem *problem, Arena *bulk,
               Probe *probe, Error *error);
