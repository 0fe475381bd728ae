#include "base/file.h"
#include "base/numeric.h"
#include "base/random.h"
#include "data/model_file.h"
#include "kernels/kernels.h"
#include "train/job/monitor.h"
#include "train/job/spill.h"
#include "train/job/survey.h"

#include <cblas.h>
#include <string.h>
#include <unistd.h>

static const char *plural(int count) {
    return count == 1 ? "" : "s";
}

static void introduce(Job *job) {
    const JobRequest *request = job->state->request;
    const Cluster *cluster = job->state->cluster;
    int ranks = job->team->size, threads = cluster->allowance.threads;
    bool same_cpus = team_alike(job->team, hash_text(0, kernels()->name));
    bool same_threads = team_alike(job->team, (uint64_t)threads);
    job_say(job, "%s, method %s: %d rank%s on %d host%s, %d thread%s %s, %s%s",
            request->trainer->task->name, request->method->name, ranks, plural(ranks),
            cluster->hosts, plural(cluster->hosts), threads, plural(threads),
            same_threads ? "a rank" : "on rank 0", kernels()->name,
            same_cpus ? "" : " on rank 0 and other instruction sets elsewhere");
    if (cluster->allowance.advice)
        job_say(job, "note: %s", cluster->allowance.advice);
    journal_event(&job->state->journal, "start",
                  json_pack("{s:s, s:s, s:i, s:i, s:i, s:s}", "task", request->trainer->task->name,
                            "method", request->method->name, "ranks", ranks, "hosts",
                            cluster->hosts, "threads", threads, "instruction_set",
                            kernels()->name));
}

static bool folder_is_writable(const char *path, Arena *arena, Error *error) {
    return folder_make(path, arena, error) && (!access(path, W_OK) || cannot_write(path, error));
}

/* On rank 0, before any work. */
static bool claim_outputs(JobState *state, Arena *arena, Error *error) {
    const JobRequest *request = state->request;
    if (!file_claim(request->output, &MODEL_FILE, arena, error))
        return false;
    if (request->log && path_is_same(request->log, request->output))
        return fail(error, "%s: cannot be both the model and the log", request->output);
    if (request->cache && !folder_make(request->cache, arena, error))
        return false;
    if (request->cache)
        transients_remove_abandoned(request->cache, OF_THIS_HOST);
    state->checkpoint = checkpoint_open(state->checkpoint_folder, arena, error);
    if (state->checkpoint && request->restart)
        checkpoint_clear(state->checkpoint_folder);
    return state->checkpoint;
}

static uint64_t settings_identity(const JobRequest *request) {
    uint64_t hash = hash_text(request->settings_hash, request->trainer->task->name);
    return hash_mix(hash_text(hash, request->method->name), (uint64_t)request->seed);
}

static bool resume(Job *job, Error *error) {
    JobState *state = job->state;
    JobIdentity identity = {settings_identity(state->request), state->data_hash};
    bool found = false;
    bool ok = !state->checkpoint || checkpoint_load(state->checkpoint, identity, &found, error);
    if (!team_agree(job->team, ok, error))
        return false;
    int64_t saved[] = {found, found ? (int64_t)state->checkpoint->steps.count : 0};
    job->team->sum(job->team, saved, COUNT_OF(saved));
    state->resumed = saved[0];
    state->steps_saved = (size_t)saved[1];
    if (state->resumed)
        job_say(job, "resuming from the checkpoint in %s", state->checkpoint_folder);
    return true;
}

/* A model is written only once the predictor has accepted it. */
static bool export_model(Job *job, Section model, Error *error) {
    const JobState *state = job->state;
    Section training, reread;
    if (!section_find(model, "training", &training, error))
        training = section_add(model, "training");
    section_set(training, "{s:I, s:i}", "samples", (json_int_t)job->total, "seed",
                state->request->seed);
    Bytes file = model_file_encode(model, job->arena);
    const void *predictor;
    if (!model_file_decode(file, job->arena, &reread, error) ||
        !state->request->trainer->task->load(reread, job->arena, &predictor, error))
        return fail_in(error, "%s: not written, as training gave an unusable model",
                       state->request->output);
    if (!file_check_kind(state->request->output, &MODEL_FILE, job->arena, error) ||
        !file_write(state->request->output, file, FILE_DURABLE, job->arena, error))
        return false;
    say("wrote %s (%.0f kB)", state->request->output, ceil((double)file.size / 1e3));
    return true;
}

static bool train_and_export(Job *job, Error *error) {
    JobState *state = job->state;
    const JobRequest *request = state->request;
    Section model = model_file_new(job->arena);
    section_set(model, "{s:s, s:s}", "task", request->trainer->task->name, "method",
                request->method->name);
    if (!request->method->recipe->train(job, request->method, request->settings, model, error))
        return false;
    job_close_score(job, "", model);
    journal_begin(&state->journal, "export", "");
    bool written = job->team->rank != 0 || export_model(job, model, error);
    journal_end(&state->journal);
    if (!written)
        job_save_if_possible(state); /* so that a full disk does not cost the training */
    if (!team_agree(job->team, written, error))
        return false;
    /* Every host clears up, since the folder may be on a disk of its own. */
    if (state->cluster->leads_host)
        checkpoint_clear(state->checkpoint_folder);
    if (state->cluster->leads_host && !state->checkpoint)
        rmdir(state->checkpoint_folder);
    return true;
}

/* The version of the code that makes features is the program itself, so that nobody has to remember
 * to raise a number. */
static bool hash_program(uint64_t *hash, Arena *arena, Error *error) {
    ArenaMark mark = arena_mark(arena);
    Bytes program;
    if (!file_read("/proc/self/exe", SIZE_MAX, arena, &program, error))
        return false;
    *hash = hash_bytes(0, program.data, program.size);
    arena_rewind(arena, mark);
    return true;
}

static bool prepare(Job *job, Error *error) {
    JobState *state = job->state;
    const JobRequest *request = state->request;
    Arena *arena = state->journal.arena;
    TextList inputs = {0};
    for (size_t i = 0; i < request->data.count; i++)
        PUSH(arena, inputs, request->data.items[i]);
    for (size_t i = 0; i < request->validation.count; i++)
        PUSH(arena, inputs, request->validation.items[i]);
    if (!team_alike(job->team, hash_mix(settings_identity(request), request->skip_bad)))
        return fail(error, "the ranks were given different settings");
    bool ready = kernels_check(error) && hash_program(&state->code_hash, arena, error) &&
                 (job->team->rank != 0 || claim_outputs(state, arena, error)) &&
                 (!request->spill || folder_is_writable(request->spill, arena, error));
    if (!team_agree(job->team, ready, error))
        return false;
    introduce(job);
    return shares_make(job, inputs.items, inputs.count, arena, &state->shares, error) &&
           job_survey(job, error) && resume(job, error);
}

bool job_run(Cluster *cluster, const JobRequest *request, Arena *arena, Error *error) {
    JobState *state = NEW(arena, JobState, 1);
    *state = (JobState){.monitor = job_monitor(),
                        .cluster = cluster,
                        .request = request,
                        .checkpoint_folder = request->checkpoint,
                        .last_saved = clock_seconds()};
    if (!state->checkpoint_folder)
        state->checkpoint_folder = arena_printf(arena, "%s.checkpoint", request->output);
    /* This build of OpenBLAS has threads of its own, which learn/one_thread.h does not reach. */
    if (openblas_get_parallel() == OPENBLAS_THREAD)
        openblas_set_num_threads(1);
    Team *team = &cluster->team;
    bool opened =
        journal_open(&state->journal, cluster, request->started, request->log, arena, error);
    if (!team_agree(team, opened, error))
        return false;
    Spill *spill = spill_new(request->memory ? request->memory : cluster->allowance.memory,
                             request->spill ? request->spill : state->checkpoint_folder, arena);
    team->monitor = &state->monitor;
    team->bulk_pages = &spill->source;

    /* Methods may rewind their arena, so the job's own state is in another. */
    Job *job = NEW(arena, Job, 1);
    *job = (Job){
        .team = team, .arena = arena_child(arena), .seed = (uint64_t)request->seed, .state = state};
    bool done = prepare(job, error) && train_and_export(job, error);
    if (done || error->status == STATUS_STOPPED)
        journal_summarise(&state->journal, spill->most_spilled);
    return done;
}
