/* A mixture of linear regressions, as in Torralba and Oliva (2002):
 *
 *     f(D, v) = sum_i p_i N(v; mu_i, X_i) N(D; a_i + v . b_i, sigma_i^2).
 *
 * Each term is one Gaussian over (v, D). With D last, the Cholesky factor of its covariance holds
 * that of X_i, and in its last row the regression and sigma_i. The arrays belong to the learner's
 * arena, or to the model file. */
#pragma once

#include "data/model_file.h"

enum { MIXTURE_MOST_CLUSTERS = 64, MIXTURE_MOST_DIMS = 128 };

typedef struct {
    int clusters, dims;    /* of v */
    const double *shares;  /* clusters */
    const double *means;   /* clusters x (dims + 1) */
    const double *factors; /* clusters x (dims + 1) x (dims + 1), lower triangles */
} Mixture;

bool mixture_load(Section section, int dims, Mixture *mixture, Error *error);
void mixture_save(const Mixture *mixture, Section section);

/* What is known of D given v: its mean and spread, and ln f(v) less a constant. */
typedef struct {
    double mean, sigma, log_density;
} Conditional;

/* One cluster's, whose density includes its share. */
Conditional mixture_cluster(const Mixture *mixture, int cluster, const float *features);
/* The sigma includes the disagreement between the parts. There is no density. */
Conditional conditionals_blend(const Conditional *parts, const double *chances, int count);
/* The blend of all clusters. */
Conditional mixture_predict(const Mixture *mixture, const float *features);
