/* A sum of regression trees, as gradient boosting leaves it. */
#pragma once

#include "data/model_file.h"

typedef struct Forest Forest;

/* Checks every shape and index, and that the forest takes `dims` features. */
bool forest_load(Section section, int dims, Arena *arena, const Forest **forest, Error *error);
void forest_save(const Forest *forest, Section section);

/* Scores are values for regression and log odds for classification. `rows` is count x dims. */
void forest_predict(const Forest *forest, const float *rows, size_t count, float *scores);

/* The same with a plane for each feature, as per-pixel features come: columns[feature][row]. */
void forest_predict_columns(const Forest *forest, const float *const *columns, size_t count,
                            float *scores);
