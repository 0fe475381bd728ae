/* Checking data sets before a job waits in a queue for them. */
#pragma once

#include "base/buffer.h"
#include "tasks/depth/unit_check.h"

typedef struct {
    double depth_unit; /* as in a Dataset */
    ReferenceOpener *open_reference;
} CheckSettings;

/* Decodes everything. The report has a line for each fault and warning, and for each set what every
 * task can use of it. A set with no samples is a fault. Fails only if it cannot finish. */
bool datasets_check(const char *const *paths, size_t count, CheckSettings settings, Buffer *report,
                    size_t *faults, Error *error);
