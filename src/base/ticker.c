#include "base/ticker.h"

#include <math.h>
#include <time.h>

enum { SECOND = 1000000000 };

static void *run(void *context) {
    Ticker *ticker = context;
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        long nanoseconds = until.tv_nsec + lround(ticker->interval * SECOND);
        until = (struct timespec){until.tv_sec + nanoseconds / SECOND, nanoseconds % SECOND};
        if (!sem_timedwait(&ticker->stop, &until))
            return NULL;
        ticker->call(ticker->context);
    }
}

void ticker_start(Ticker *ticker) {
    if (!ticker->running)
        ticker->running =
            !sem_init(&ticker->stop, 0, 0) && !pthread_create(&ticker->thread, NULL, run, ticker);
}

void ticker_stop(Ticker *ticker) {
    if (!ticker->running)
        return;
    sem_post(&ticker->stop);
    pthread_join(ticker->thread, NULL);
    sem_destroy(&ticker->stop);
    ticker->running = false;
}
