#include "api/handles.h"

#include "base/input_limits.h"
#include "tasks/framing.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

strata_result *strata_result_new(void) {
    return calloc(1, sizeof(strata_result));
}

void strata_result_free(strata_result *result) {
    if (result)
        arena_free(&result->arena);
    free(result);
}

void strata_result_set_tokens(strata_result *result, int tokens) {
    if (result)
        result->tokens = tokens;
}

typedef struct {
    const strata_model *model;
    const strata_image *image;
    const strata_masks *masks;
    const strata_options *options;
    strata_result *result;
} Predicting;

static bool predict(void *context, Error *error) {
    const Predicting *call = context;
    strata_result *result = call->result;
    if (!call->model || !result)
        return fail(error, "no %s was given", result ? "model" : "result");
    const Task *task = call->model->task;
    const strata_masks *masks = task->takes_segments ? call->masks : NULL;
    Prediction prediction = {0};
    *result = (strata_result){.arena = result->arena, .tokens = result->tokens};
    arena_reset(&result->arena);
    if (result->tokens && (result->tokens < LEAST_TOKENS || result->tokens > LIMIT_TOKENS))
        return fail(error, "the number of tokens, %d, is not from %d to %d", result->tokens,
                    LEAST_TOKENS, LIMIT_TOKENS);
    if (!api_query(task, call->image, call->options, &result->arena, &result->query, error) ||
        (masks && !api_take_masks(masks, call->options, &result->arena, &result->query, error)))
        return false;
    result->query.tokens = result->tokens;
    if (!predict_framed(task, task->predict, call->model->predictor, &result->query, &result->arena,
                        &prediction, error))
        return false;
    if (masks)
        objects_name(&masks->objects, result->query.void_id, prediction.json, &result->arena);
    size_t outputs = 0;
    while (task->outputs[outputs].name)
        outputs++;
    result->files = NEW_ZERO(&result->arena, Bytes, outputs);
    result->task = task;
    result->prediction = prediction;
    return true;
}

bool strata_predict(const strata_model *model, const strata_image *image,
                    const strata_options *options, strata_result *result, strata_error *error) {
    return strata_predict_masks(model, image, NULL, options, result, error);
}

bool strata_predict_masks(const strata_model *model, const strata_image *image,
                          const strata_masks *masks, const strata_options *options,
                          strata_result *result, strata_error *error) {
    Predicting call = {model, image, masks, options ? options : &(strata_options){0}, result};
    int usual_threads = omp_get_max_threads(); /* a setting of the calling thread alone */
    if (call.options->threads > 0)
        omp_set_num_threads(call.options->threads);
    bool done = api_call(predict, &call, error);
    omp_set_num_threads(usual_threads);
    return done;
}

const float *strata_depth(const strata_result *result) {
    return result->prediction.depth.values;
}

const float *strata_uncertainty(const strata_result *result) {
    return result->prediction.uncertainty.values;
}

const uint8_t *strata_edges(const strata_result *result) {
    return result->prediction.edges.values;
}

const int32_t *strata_segments(const strata_result *result) {
    return result->prediction.segments.ids;
}

/* The JSON lists segments by rising id. */
int strata_layer(const strata_result *result, int32_t id) {
    const json_t *segments = json_object_get(result->prediction.json, "segments");
    for (size_t low = 0, high = json_array_size(segments); low < high;) {
        size_t middle = (low + high) / 2;
        const json_t *segment = json_array_get(segments, middle);
        json_int_t found = json_integer_value(json_object_get(segment, "id"));
        if (found == id)
            return (int)json_integer_value(json_object_get(segment, "layer"));
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

double strata_number(const strata_result *result, const char *field) {
    const json_t *value = json_object_get(result->prediction.json, field);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *strata_text(const strata_result *result, const char *field) {
    return json_string_value(json_object_get(result->prediction.json, field));
}

typedef struct {
    strata_result *result;
    const char *name;
    Bytes file;
} Encoding;

static bool encode(void *context, Error *error) {
    Encoding *call = context;
    strata_result *result = call->result;
    if (!result || !result->task)
        return fail(error, "the result holds no prediction");
    const Output *output = call->name ? task_output(result->task, call->name) : NULL;
    if (!output)
        return fail(error, "%s has no output '%s'", result->task->name,
                    call->name ? call->name : "");
    Bytes *kept = &result->files[output - result->task->outputs];
    if (!kept->data) {
        if (!output->encode(&result->query, &result->prediction, &result->arena, &call->file,
                            error))
            return false;
        *kept = call->file.size ? call->file : (Bytes){"", 0};
    }
    call->file = *kept;
    return true;
}

const void *strata_encode(strata_result *result, const char *output, size_t *size,
                          strata_error *error) {
    Encoding call = {.result = result, .name = output};
    bool done = api_call(encode, &call, error);
    if (size)
        *size = done ? call.file.size : 0;
    return done ? call.file.data : NULL;
}
