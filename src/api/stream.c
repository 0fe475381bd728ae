#include "api/handles.h"

#include "tasks/depth/steady.h"

#include <omp.h>
#include <stdlib.h>

struct strata_stream {
    VideoPast past;
};

strata_stream *strata_stream_new(void) {
    return calloc(1, sizeof(strata_stream));
}

void strata_stream_free(strata_stream *stream) {
    free(stream);
}

void strata_stream_cut(strata_stream *stream) {
    if (stream)
        stream->past.width = 0;
}

typedef struct {
    strata_stream *stream;
    strata_result *result;
} Steadying;

static bool steady(void *context, Error *error) {
    const Steadying *call = context;
    strata_result *result = call->result;
    if (!call->stream || !result)
        return fail(error, "no %s was given", result ? "stream" : "result");
    for (size_t i = 0; i < result->count; i++) {
        Answer *answer = &result->answers[i];
        if (answer->task != &DEPTH_TASK)
            continue;
        depth_steady(&call->stream->past, &answer->query, &result->arena, &answer->prediction);
        for (size_t file = 0; DEPTH_TASK.outputs[file].name; file++)
            answer->files[file] = (Bytes){0};
        return true;
    }
    return fail(error, "the result holds no depth");
}

bool strata_stream_steady(strata_stream *stream, strata_result *result, strata_error *error) {
    int usual_threads = omp_get_max_threads();
    omp_set_num_threads(1); /* the work is slight, and other threads may be predicting */
    bool done = api_call(steady, &(Steadying){stream, result}, error);
    omp_set_num_threads(usual_threads);
    return done;
}
