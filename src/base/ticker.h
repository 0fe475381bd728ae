/* A thread that calls a function at an interval. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* The caller sets the first three. */
typedef struct {
    void (*call)(void *context);
    void *context;
    double interval; /* seconds */
    bool running;
    pthread_t thread;
    sem_t stop;
} Ticker;

/* Each does nothing if the ticker is already so. */
void ticker_start(Ticker *ticker);
void ticker_stop(Ticker *ticker);
