#include "cli/frames.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "cli/picture_pipe.h"

#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* More workers would only wait for the steps that go in order. */
enum { MOST_WORKERS = 16, PIPE_BYTES = 1 << 20 };

typedef struct {
    const FrameSteps *steps;
    strata_stream *stream;
    strata_result *results[MOST_WORKERS];
    pthread_mutex_t reading; /* guards the next two */
    PicturePipe input;
    size_t read;
    pthread_mutex_t turns; /* guards the next two */
    size_t steadied, written;
    pthread_cond_t turn_passed;
    Progress progress; /* these are for the frame whose turn it is to write */
    bool has_failed;
    Error *error;
} Video;

typedef struct {
    Video *video;
    strata_result *result;
    Arena *scratch;
    size_t index;
    Sample sample;
} Frame;

static bool read_frame(void *context, Error *error) {
    Frame *frame = context;
    SampleFile *photo = &frame->sample.files[PART_PHOTO];
    frame->sample.key = arena_printf(frame->scratch, "frame-%06zu", frame->index);
    photo->name = arena_printf(frame->scratch, "standard input: frame %zu", frame->index);
    return pipe_next_picture(&frame->video->input, frame->scratch, &photo->bytes, error) ||
           fail_in(error, "%s", photo->name);
}

static bool call(ClientBody *body, Frame *frame, Error *error) {
    return body(frame->video->steps->context, frame->index, &frame->sample, frame->result,
                frame->scratch, error);
}

static bool predict_frame(void *context, Error *error) {
    Frame *frame = context;
    return sample_open(&frame->sample, SAMPLE_FOR_PREDICTION, frame->scratch, error) &&
           call(frame->video->steps->predict, frame, error);
}

static bool steady_frame(const Frame *frame, Error *error) {
    strata_error cause;
    return strata_stream_steady(frame->video->stream, frame->result, &cause) ||
           fail(error, "%s: %s", frame->sample.files[PART_PHOTO].name, cause.message);
}

static bool encode_frame(void *context, Error *error) {
    Frame *frame = context;
    return call(frame->video->steps->encode, frame, error);
}

static bool write_frame(void *context, Error *error) {
    Frame *frame = context;
    return call(frame->video->steps->write, frame, error);
}

static void await_turn(Video *video, const size_t *turn, size_t index) {
    pthread_mutex_lock(&video->turns);
    while (*turn != index)
        pthread_cond_wait(&video->turn_passed, &video->turns);
    pthread_mutex_unlock(&video->turns);
}

static void pass_turn(Video *video, size_t *turn) {
    pthread_mutex_lock(&video->turns);
    ++*turn;
    pthread_cond_broadcast(&video->turn_passed);
    pthread_mutex_unlock(&video->turns);
}

/* Returns whether there was a frame. One that fails still takes its turns, and each step is
 * guarded, so that no other waits for ever. */
static bool answer_next(Frame *frame) {
    Video *video = frame->video;
    Error error;
    pthread_mutex_lock(&video->reading);
    frame->index = video->read;
    bool sound = guarded(read_frame, frame, &error);
    bool exists = !sound || frame->sample.files[PART_PHOTO].bytes.size;
    video->read += exists;
    if (!sound)
        video->input.is_abandoned = true;
    pthread_mutex_unlock(&video->reading);
    if (!exists)
        return false;

    sound = sound && guarded(predict_frame, frame, &error);
    await_turn(video, &video->steadied, frame->index);
    sound = sound && steady_frame(frame, &error);
    pass_turn(video, &video->steadied);
    sound = sound && guarded(encode_frame, frame, &error);

    await_turn(video, &video->written, frame->index);
    if (!video->has_failed && !(sound && guarded(write_frame, frame, &error))) {
        *video->error = error;
        video->input.is_abandoned = video->has_failed = true;
    }
    progress_show(&video->progress, frame->index + 1, NULL);
    pass_turn(video, &video->written);
    return true;
}

static bool work(void *context, size_t worker, Arena *scratch, Error *error) {
    (void)error;
    Video *video = context;
    while (answer_next(&(Frame){video, video->results[worker], .scratch = scratch}))
        arena_reset(scratch);
    return true;
}

static void free_stream(void *stream) {
    strata_stream_free(stream);
}

bool frames_run(const FrameSteps *steps, Arena *arena, Error *error) {
    if (isatty(STDIN_FILENO))
        return fail_usage(error, "- reads pictures from a pipe, and standard input is a terminal");
    Video video = {.steps = steps,
                   .stream = strata_stream_new(),
                   .reading = PTHREAD_MUTEX_INITIALIZER,
                   .input = {STDIN_FILENO, .waiting.arena = arena_child(arena)},
                   .turns = PTHREAD_MUTEX_INITIALIZER,
                   .turn_passed = PTHREAD_COND_INITIALIZER,
                   .progress = progress_start("depth", "frames", 0),
                   .error = error};
    if (!video.stream)
        out_of_memory();
    arena_defer(arena, free_stream, video.stream);
    size_t workers = (size_t)MIN(omp_get_max_threads(), MOST_WORKERS);
    for (size_t worker = 0; worker < workers; worker++)
        video.results[worker] = client_result(arena);
    /* Where these are pipes, the neighbours can then pass a whole frame without waiting for us. */
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
    bool done = parallel_for(workers, work, &video, error) && !video.has_failed;
    progress_end(&video.progress);
    return done && (video.read || fail(error, "standard input: holds no picture"));
}
