/* MPI waits for ever on a host that has gone silent. The watchdog says so, and in the end ends the
 * rank, upon which the launcher ends the others. */
#pragma once

#include "base/ticker.h"

typedef struct {
    _Atomic double waiting_since; /* by clock_seconds; 0 when the rank is not waiting */
    int rank;
    double next_warning;
    Ticker ticker;
} Watchdog;

void watchdog_start(Watchdog *watchdog, int rank);
void watchdog_stop(Watchdog *watchdog);
