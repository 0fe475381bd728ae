/* Passes that teach nothing: scores on held-out samples, sigma's size, and the ranges of bytes. All
 * are collective, and need student_prepare first. */
#pragma once

#include "train/neural/fitting.h"

/* Means over photographs; NaN where none has the truth. */
typedef struct {
    double log10, delta1; /* of depth */
    double contours;      /* the squared error of the probability of a boundary nearby */
    double sigma_factor;  /* that would put 68% of the truths within sigma */
} Review;

bool review_samples(const Fitting *fitting, RecordList records, Review *review, Error *error);

/* As encoder_save takes them. */
bool review_input_peaks(const Fitting *fitting, Arena *arena, const float **peaks, Error *error);
