/* A bank of Gabor filters, and the signatures of a whole photograph that are made from it
 * (Oliva and Torralba, 2001; Torralba and Oliva, 2002).
 *
 * The photograph is resampled to a square, its contrast is normalised locally, and it is padded
 * with its mirror image. Filter i * GABOR_ORIENTATIONS + j then has the transfer function
 *
 *     exp(-3.5 (f / f_i - 1)^2 - 2 pi t^2),   f_i = 0.3 / 1.85^i cycles a pixel,
 *
 * where t is the frequency's angle plus pi j / 8, wrapped. A narrow band has a smooth magnitude, so
 * only every second or fourth response is computed: folding the filtered spectrum onto a
 * small grid and inverting that gives those samples exactly. */
#pragma once

#include "image/image.h"

enum {
    GABOR_SIDE = 128,
    GABOR_SCALES = 4,
    GABOR_ORIENTATIONS = 8,
    GABOR_FILTERS = GABOR_SCALES * GABOR_ORIENTATIONS,
    GABOR_BLOCKS = 4, /* along each side */
    GABOR_LOCAL_DIMS = GABOR_FILTERS * GABOR_BLOCKS * GABOR_BLOCKS,
    GABOR_PAIR_DIMS = GABOR_FILTERS * (GABOR_FILTERS + 1) / 2,
};

/* The filters and FFTW's plans. The arena owns them, and threads may share them. */
typedef struct GaborBank GaborBank;
const GaborBank *gabor_bank_new(Arena *arena);

/* Each plane covers the photograph; those of the coarser scales are smaller. */
typedef struct {
    Plane magnitude[GABOR_FILTERS];
} GaborResponse;

/* `grey` has any size, and values from 0 to 255. */
GaborResponse gabor_respond(const GaborBank *bank, Plane grey, Arena *arena);

/* GIST: GABOR_LOCAL_DIMS mean magnitudes, by filter, then block row, then block column. */
void gabor_gist(const GaborResponse *response, float *gist);

/* The logarithm of each filter's mean energy. */
void gabor_global_energy(const GaborResponse *response, float *signature);
/* The fourth root of the mean energy in each block: a logarithm would dwell on blank sky. */
void gabor_local_energy(const GaborResponse *response, float *signature);

/* GABOR_PAIR_DIMS values, the lower triangle by rows. With A_ij the mean product of two magnitudes,
 * the diagonal holds ln A_ii and the rest ln(A_ij^2 / (A_ii A_jj)). */
void gabor_correlations(const GaborResponse *response, float *signature, Arena *scratch);
