/* From the heads' scores to a calibrated estimate.
 *
 * The range of levels (log10 depths) is cut into overlapping bands. For each, one head says whether
 * the photograph lies in the band, and another, fitted to that band alone, says where. Together
 * they make a mixture of Gaussians, whose median is the estimate. So a room is not pulled toward
 * the landscapes, and a photograph that could be either gets a wide sigma. */
#pragma once

#include "tasks/scene/method.h"

enum { MOST_BANDS = 7, CLASS_CUES = 2, KIND_CUES = 2 };
static const double WITHIN_ONE_SIGMA = 0.6827;

typedef struct {
    double centre, spread; /* of the levels, and of the error within the band */
    double stretch;        /* of sigma, to cover 68% of the truths */
} Band;

/* Of the estimated levels of a class's photographs. */
typedef struct {
    double mean, spread;
} ClassLevel;

/* The weights are those of model/softmax.h, over the cues below. */
typedef struct {
    int bands, classes;
    Band band[MOST_BANDS];
    double band_weights[1 + MOST_BANDS], kind_weights[KIND_CUES], class_weights[CLASS_CUES];
    const ClassLevel *class_levels;
} Readout;

/* The heads, in order: the kind; the bands; the place within each band; the classes. */
enum { KIND_HEAD, FIRST_BAND_HEAD };

static inline int first_place_head(const Readout *readout) {
    return FIRST_BAND_HEAD + readout->bands;
}

static inline int first_class_head(const Readout *readout) {
    return FIRST_BAND_HEAD + 2 * readout->bands;
}

static inline int readout_heads(const Readout *readout) {
    return first_class_head(readout) + readout->classes;
}

bool readout_load(Section section, int classes, Readout *readout, Error *error);
void readout_save(const Readout *readout, Section section);

/* Each fills a zeroed table with a row for each choice. A band has its score, and a one in a column
 * of its own; a class has its score, and the log likelihood of `level`. */
void band_cues(const Readout *readout, const double *scores, double *cues);
void kind_cues(const double *scores, double *cues);
void class_cues(const Readout *readout, const double *scores, double level, double *cues);

typedef struct {
    double level, sigma;
    double bands[MOST_BANDS]; /* probabilities */
} LevelEstimate;

LevelEstimate readout_level(const Readout *readout, const double *scores);
SceneEstimate readout_estimate(const Readout *readout, const double *scores, Arena *arena);
