#include "cli/interrupt.h"

#include "base/numeric.h"
#include "base/transient.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static sem_t signalled;
static atomic_int fatal_signal;

static void on_signal(int number) {
    fatal_signal = number;
    sem_post(&signalled);
}

/* A thread, since a handler may neither take a lock nor walk a folder. */
static void *await_signal(void *unused) {
    while (sem_wait(&signalled))
        continue;
    transients_remove_all();
    signal(fatal_signal, SIG_DFL);
    raise(fatal_signal);
    _exit(128 + fatal_signal); /* a container's first process ignores the signal */
    return unused;
}

void interrupts_watch(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    pthread_t thread;
    if (sem_init(&signalled, 0, 0) || pthread_create(&thread, NULL, await_signal, NULL))
        return;
    pthread_detach(thread);
    struct sigaction before, watch = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        if (!sigaction(SIGNALS[i], NULL, &before) && before.sa_handler != SIG_IGN) /* as by nohup */
            sigaction(SIGNALS[i], &watch, NULL);
}
