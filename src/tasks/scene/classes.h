/* Classes, which are the values that some field of the samples' JSON takes. */
#pragma once

#include "data/model_file.h"
#include "data/sample.h"

enum { MOST_CLASSES = 256 };

typedef struct {
    int count; /* 0 when no training sample had a class */
    const char *const *names;
} ClassNames;

/* A class is a text that is not empty, a number, true or false. */
bool sample_has_class(const Sample *sample, const char *label);
/* NULL when it has none. */
const char *sample_class(const Sample *sample, const char *label, Arena *arena);

bool classes_load(Section section, Arena *arena, ClassNames *classes, Error *error);
void classes_save(ClassNames classes, Section section);
