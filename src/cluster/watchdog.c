#include "cluster/watchdog.h"

#include "base/progress.h"

#include <unistd.h>

enum { FIRST_WARNING_SECONDS = 30, GIVE_UP_SECONDS = 3600 };

static void check(void *context) {
    Watchdog *watchdog = context;
    double since = watchdog->waiting_since, waited = since ? clock_seconds() - since : 0;
    if (waited > GIVE_UP_SECONDS) {
        say("strata-train: rank %d: no answer from the other ranks for an hour; the same command "
            "goes on from the last checkpoint",
            watchdog->rank);
        _exit(STATUS_FAILED);
    }
    if (waited < FIRST_WARNING_SECONDS) {
        watchdog->next_warning = FIRST_WARNING_SECONDS;
    } else if (waited >= watchdog->next_warning) {
        watchdog->next_warning *= 4;
        /* Two ranks speak, since either may be the one that is awaited. */
        if (watchdog->rank < 2)
            say("rank %d has waited %.0f s for the other ranks: a host or a link may be down",
                watchdog->rank, waited);
    }
}

void watchdog_start(Watchdog *watchdog, int rank) {
    watchdog->rank = rank;
    watchdog->next_warning = FIRST_WARNING_SECONDS;
    watchdog->ticker = (Ticker){.call = check, .context = watchdog, .interval = 1};
    ticker_start(&watchdog->ticker);
}

void watchdog_stop(Watchdog *watchdog) {
    ticker_stop(&watchdog->ticker);
}
