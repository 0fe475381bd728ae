#include "train/job/monitor.h"

#include "base/numeric.h"

#include <stdatomic.h>

/* Ranks compare notes about this often, however quick a step's ticks are. */
static const double POLL_INTERVAL = 0.1;
/* The part of a time limit that is left for saving and for the launcher. */
static const double MARGIN_SHARE = 0.1, LARGEST_MARGIN = 120;

static atomic_bool stop_requested;

void job_request_stop(void) {
    stop_requested = true;
}

bool job_wants_stop(JobState *state) {
    double now = clock_seconds(), limit = state->request->time_limit;
    if (state->last_poll)
        state->longest_pause = MAX(state->longest_pause, now - state->last_poll);
    state->last_poll = now;
    double margin =
        MIN(MARGIN_SHARE * limit, LARGEST_MARGIN) + state->longest_pause + state->saving_seconds;
    /* A run that has added nothing goes on, or a chain of short jobs would never finish. */
    return stop_requested ||
           (limit && state->advanced && now - state->request->started + margin >= limit);
}

bool job_checkpoint_due(const JobState *state) {
    double interval = state->request->checkpoint_interval;
    return clock_seconds() - state->last_saved >=
           (interval ? interval : DEFAULT_CHECKPOINT_INTERVAL);
}

bool job_save(JobState *state, Error *error) {
    double started = clock_seconds();
    bool saved = !state->checkpoint || checkpoint_write(state->checkpoint, error);
    for (size_t i = 0; saved && i < state->extractions.count; i++)
        saved = extraction_save(state->extractions.items[i], error);
    state->last_saved = clock_seconds();
    state->saving_seconds = state->last_saved - started;
    if (saved)
        journal_event(&state->journal, "checkpoint", json_object());
    return saved;
}

void job_save_if_possible(JobState *state) {
    Error error;
    if (!job_save(state, &error))
        say("%s; training goes on without this checkpoint", error.message);
}

bool job_stop(JobState *state, Error *error) {
    /* Before the survey is over there is nothing to save. */
    if (team_agree(&state->cluster->team, !state->samples || job_save(state, error), error))
        error_set(error, STATUS_STOPPED, "stopped at a checkpoint in %s; the same command goes on",
                  state->checkpoint_folder);
    return false;
}

static void begin(Monitor *monitor, const Step *step) {
    JobState *state = (JobState *)monitor;
    Team *team = step->team;
    journal_begin(&state->journal, step->name, "steps");
    state->in_step = true;
    state->ticks = 0;
    state->next_poll = state->poll_stride = 1;
    if (state->steps_ended >= state->steps_saved)
        return;
    bool restored = state->checkpoint &&
                    checkpoint_restore(state->checkpoint, state->steps_ended, state->lineage, step);
    team->broadcast(team, &restored, sizeof restored, 0);
    if (!restored)
        state->steps_saved = state->steps_ended;
    for (size_t i = 0; restored && i < step->region_count; i++)
        team->broadcast(team, step->regions[i].data, step->regions[i].size, 0);
}

static void keep(JobState *state, const Step *step) {
    if (state->checkpoint)
        checkpoint_keep(state->checkpoint, state->steps_ended, state->lineage, step);
}

static bool tick(Monitor *monitor, const Step *step, Report report, Error *error) {
    JobState *state = (JobState *)monitor;
    journal_report(&state->journal, report);
    state->ticks++;
    /* A learner may tick before its first round as well as after it. */
    if (state->ticks > 1 && step->region_count && state->steps_ended + 1 >= state->steps_saved)
        state->advanced = true;
    if (state->ticks < state->next_poll)
        return true;
    enum { SLOW, STOP, SAVE, VOTES };
    int64_t votes[VOTES] = {[SLOW] = clock_seconds() - state->last_poll > POLL_INTERVAL};
    votes[STOP] = job_wants_stop(state);
    votes[SAVE] = job_checkpoint_due(state);
    step->team->max(step->team, votes, VOTES);
    state->poll_stride =
        votes[SLOW] ? (state->poll_stride + 1) / 2 : MIN(2 * state->poll_stride, (size_t)16);
    state->next_poll = state->ticks + state->poll_stride;
    if (votes[STOP] || votes[SAVE])
        keep(state, step);
    if (votes[STOP]) {
        journal_end(&state->journal);
        return job_stop(state, error);
    }
    if (votes[SAVE])
        job_save_if_possible(state);
    return true;
}

static void end(Monitor *monitor, const Step *step) {
    JobState *state = (JobState *)monitor;
    keep(state, step);
    if (step->region_count && state->steps_ended >= state->steps_saved)
        state->advanced = true;
    state->in_step = false;
    state->steps_ended++;
    journal_end(&state->journal);
}

static bool wants_stop(Monitor *monitor) {
    JobState *state = (JobState *)monitor;
    return !state->in_step && job_wants_stop(state);
}

static bool stop(Monitor *monitor, Error *error) {
    return job_stop((JobState *)monitor, error);
}

Monitor job_monitor(void) {
    return (Monitor){begin, tick, end, wants_stop, stop};
}
