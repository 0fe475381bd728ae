/* Progress and messages on standard error: a bar on a terminal, occasional lines in a log.
 * For the programs; the library never prints. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *phase, *unit;
    size_t total; /* 0 when not known */
    double started, last_shown;
    bool on_terminal, shown;
} Progress;

/* Seconds on a clock that never goes back. */
double clock_seconds(void);

Progress progress_start(const char *phase, const char *unit, size_t total);
/* Cheap when nothing is due. `detail` may be NULL. One thread at a time. */
void progress_show(Progress *progress, size_t done, const char *detail);
void progress_end(Progress *progress);

/* One line, in place of any bar. Control characters from users' names are shown as '?'. */
void say(const char *format, ...) PRINTF_LIKE(1);
