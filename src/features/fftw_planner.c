#include "features/fftw_planner.h"

#include <fftw3.h>
#include <pthread.h>

/* FFTW's own lock keeps the host's planning apart from ours. This one keeps a fork from copying
 * that lock while we hold it. */
static pthread_mutex_t planning = PTHREAD_MUTEX_INITIALIZER;

void planner_enter(void) {
    pthread_mutex_lock(&planning);
}

void planner_leave(void) {
    pthread_mutex_unlock(&planning);
}

/* On loading, since a plan that the host has already begun would hold no lock. */
__attribute__((constructor)) static void share_planner(void) {
    fftwf_make_planner_thread_safe();
    pthread_atfork(planner_enter, planner_leave, planner_leave);
}
