/* What fit.c and review.c both know of a run. */
#pragma once

#include "train/neural/fit.h"
#include "train/neural/student.h"
#include "train/neural/view.h"

typedef LIST(const NeuralRecord *) RecordList;

typedef struct {
    Job *job;
    Objectives objectives;
    Student student;
    RecordList held_out, fitted; /* this rank's parts of two small samples, for scores and ranges */
} Fitting;
