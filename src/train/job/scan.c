#include "train/job/scan.h"

#include <omp.h>

static const double PULSE_INTERVAL = 0.02;
enum { DONE, WORKING, FAILED, STOPPING };

void scan_begin(Scan *scan, JobState *state, const char *name, const char *unit, size_t own) {
    journal_begin(&state->journal, name, unit);
    *scan =
        (Scan){.state = state, .total = (size_t)team_total(&state->cluster->team, (int64_t)own)};
}

static void pulse(Scan *scan, bool working, bool failed, int64_t *totals) {
    JobState *state = scan->state;
    int64_t own[PULSE_CELLS] = {[DONE] = (int64_t)scan->done,
                                [WORKING] = working,
                                [FAILED] = failed,
                                [STOPPING] = job_wants_stop(state) || scan->halted};
    if (!cluster_pulse(state->cluster, own, !working, totals))
        return;
    journal_report(&state->journal, (Report){.done = (size_t)totals[DONE], .total = scan->total});
    if (totals[FAILED] || totals[STOPPING])
        scan->halted = true;
}

bool scan_advance(Scan *scan, Error *error) {
    scan->done++;
    if (omp_get_thread_num() == 0 && clock_seconds() - scan->last_pulse > PULSE_INTERVAL) {
        int64_t totals[PULSE_CELLS];
        pulse(scan, true, false, totals);
        scan->last_pulse = clock_seconds();
    }
    if (scan->halted)
        error_set(error, STATUS_STOPPED, "stopped");
    return !scan->halted;
}

bool scan_end(Scan *scan, bool ok, Error *error) {
    JobState *state = scan->state;
    bool failed = !ok && error->status != STATUS_STOPPED;
    int64_t totals[PULSE_CELLS] = {0};
    do
        pulse(scan, false, failed, totals);
    while (totals[WORKING]);
    journal_end(&state->journal);
    if (totals[FAILED])
        return team_agree(&state->cluster->team, !failed, error);
    return !totals[STOPPING] || job_stop(state, error);
}

typedef struct {
    Scan scan;
    ParallelBody *body;
    void *context;
} Loop;

static bool run_and_count(void *context, size_t index, Arena *scratch, Error *error) {
    Loop *loop = context;
    return loop->body(loop->context, index, scratch, error) && scan_advance(&loop->scan, error);
}

bool job_for_each(const Job *job, const char *name, size_t count, ParallelBody *body, void *context,
                  Error *error) {
    Loop loop = {.body = body, .context = context};
    scan_begin(&loop.scan, job->state, name, "items", count);
    return scan_end(&loop.scan, parallel_for(count, run_and_count, &loop, error), error);
}
