#include "train/job/sweep.h"

#include <omp.h>

static const double PULSE_INTERVAL = 0.02;
enum { DONE, WORKING, FAILED, STOPPING };

void sweep_begin(Sweep *sweep, JobState *state, const char *name, const char *unit, size_t own) {
    journal_begin(&state->journal, name, unit);
    *sweep =
        (Sweep){.state = state, .total = (size_t)team_total(&state->cluster->team, (int64_t)own)};
}

static void pulse(Sweep *sweep, bool working, bool failed, int64_t *totals) {
    JobState *state = sweep->state;
    int64_t own[PULSE_CELLS] = {[DONE] = (int64_t)sweep->done,
                                [WORKING] = working,
                                [FAILED] = failed,
                                [STOPPING] = job_wants_stop(state) || sweep->halted};
    if (!cluster_pulse(state->cluster, own, !working, totals))
        return;
    journal_report(&state->journal, (Report){.done = (size_t)totals[DONE], .total = sweep->total});
    if (totals[FAILED] || totals[STOPPING])
        sweep->halted = true;
}

bool sweep_advance(Sweep *sweep, Error *error) {
    sweep->done++;
    if (omp_get_thread_num() == 0 && clock_seconds() - sweep->last_pulse > PULSE_INTERVAL) {
        int64_t totals[PULSE_CELLS];
        pulse(sweep, true, false, totals);
        sweep->last_pulse = clock_seconds();
    }
    if (sweep->halted)
        error_set(error, STATUS_STOPPED, "stopped");
    return !sweep->halted;
}

bool sweep_end(Sweep *sweep, bool ok, Error *error) {
    JobState *state = sweep->state;
    bool failed = !ok && error->status != STATUS_STOPPED;
    int64_t totals[PULSE_CELLS] = {0};
    do
        pulse(sweep, false, failed, totals);
    while (totals[WORKING]);
    journal_end(&state->journal);
    if (totals[FAILED])
        return team_agree(&state->cluster->team, !failed, error);
    return !totals[STOPPING] || job_stop(state, error);
}

typedef struct {
    Sweep sweep;
    ParallelBody *body;
    void *context;
} Loop;

static bool run_and_count(void *context, size_t index, Arena *scratch, Error *error) {
    Loop *loop = context;
    return loop->body(loop->context, index, scratch, error) && sweep_advance(&loop->sweep, error);
}

bool job_for_each(const Job *job, const char *name, size_t count, ParallelBody *body, void *context,
                  Error *error) {
    Loop loop = {.body = body, .context = context};
    sweep_begin(&loop.sweep, job->state, name, "items", count);
    return sweep_end(&loop.sweep, parallel_for(count, run_and_count, &loop, error), error);
}
