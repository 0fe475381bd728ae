/* The options that ordering's methods share. */
#pragma once

#include "base/option.h"

typedef struct {
    double c;          /* 0 to choose it */
    const char *edges; /* for edges_embed */
} OrderSettings;

extern const Option ORDER_OPTIONS[];

/* Refuses --C for a model without an SVM. */
bool order_check(const OrderSettings *settings, bool has_svm, Error *error);
