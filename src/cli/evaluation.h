/* Scoring a model, or predictions on disk, against the truth of a data set. */
#pragma once

#include "cli/client.h"
#include "tasks/depth/unit_check.h"

typedef struct {
    const Task *task;
    const strata_model *model; /* NULL: read `predictions` */
    const char *predictions;
    ClientSettings client;
    ScoreSettings scoring;
    bool keeps_rows;
    Inputs inputs;

    /* Set by evaluation_run: */
    UnitCheck units;
    Tally total, baseline;
    size_t scored, failed;
    json_t **rows; /* with `keeps_rows`, each entry's figures; NULL if it was not scored */
} Evaluation;

/* A sample that cannot be scored is printed and counted. It fails if the truth's unit seems wrong.
 */
bool evaluation_run(Evaluation *evaluation, Arena *arena, Error *error);

/* The model's answer for an open sample, or the stored one. */
bool evaluation_answer(const Evaluation *evaluation, const Sample *sample, strata_result *result,
                       Arena *scratch, Prediction *prediction, Error *error);

/* The arena owns the object. */
json_t *evaluation_figures(const Evaluation *evaluation, const Tally *tally, Arena *arena);
/* NULL when there is no baseline. */
json_t *evaluation_baseline(const Evaluation *evaluation, Arena *arena);

/* gallery.c: the HTML page. Needs the rows. */
Bytes evaluation_report(const Evaluation *evaluation, const char *source, Arena *arena);
