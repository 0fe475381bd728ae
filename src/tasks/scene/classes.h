/* Classes, which are the values that some field of the samples' JSON takes. */
#pragma once

#include "data/model_file.h"
#include "data/sample.h"

#include <math.h>

enum { MOST_CLASSES = 256 };

typedef struct {
    int count; /* 0 when no training sample had a class */
    const char *const *names;
} ClassNames;

/* A class is a text that is not empty, a number, true or false. */
bool sample_has_class(const Sample *sample, const char *label);
/* NULL when it has none. */
const char *sample_class(const Sample *sample, const char *label, Arena *arena);

/* A least-squares score is roughly a probability, so its logarithm is the cue to calibrate; this
 * one also takes scores near zero and below. */
static inline double class_cue(double score) {
    return 0.3 * asinh(score / 0.07);
}

bool classes_load(Section section, Arena *arena, ClassNames *classes, Error *error);
void classes_save(ClassNames classes, Section section);
