#include "api/handles.h"

#include "api/photo.h"
#include "base/input_limits.h"
#include "image/png_write.h"
#include "tasks/depth/levels.h"
#include "tasks/framing.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

strata_result *strata_result_new(void) {
    return calloc(1, sizeof(strata_result));
}

void strata_result_free(strata_result *result) {
    if (!result)
        return;
    arena_free(&result->arena);
    arena_free(&result->shared);
    free(result);
}

void strata_result_swap_workspace(strata_result *result, strata_result *other) {
    if (!result || !other)
        return;
    Arena own = result->shared;
    result->shared = other->shared;
    other->shared = own;
}

void strata_result_set_tokens(strata_result *result, int tokens) {
    if (result)
        result->tokens = tokens;
}

typedef struct {
    strata_result *result;
    const char *names;
} Choosing;

static bool choose_tasks(void *context, Error *error) {
    const Choosing *call = context;
    if (!call->result)
        return fail(error, "no result was given");
    SCOPED Arena scratch = {0};
    TaskSet tasks = 0;
    if (call->names && task_or_all(call->names) != &ALL_TASKS &&
        !task_set_parse(call->names, &scratch, &tasks, error))
        return false;
    call->result->tasks = tasks;
    return true;
}

bool strata_result_set_tasks(strata_result *result, const char *tasks, strata_error *error) {
    return api_call(choose_tasks, &(Choosing){result, tasks}, error);
}

typedef struct {
    strata_result *result;
    DisparityRange range;
} Ranging;

static bool set_range(void *context, Error *error) {
    const Ranging *call = context;
    strata_result *result = call->result;
    if (!result)
        return fail(error, "no result was given");
    if ((call->range.near || call->range.far) && !disparity_range_check(call->range, error))
        return false;
    result->range = call->range;
    for (size_t i = 0; i < result->count; i++) {
        Answer *answer = &result->answers[i];
        const Output *disparity = task_output(answer->task, "disparity");
        answer->query.range = call->range;
        if (disparity)
            answer->files[disparity - answer->task->outputs] = (Bytes){0};
    }
    return true;
}

bool strata_result_set_range(strata_result *result, double nearest, double farthest,
                             strata_error *error) {
    return api_call(set_range, &(Ranging){result, {nearest, farthest}}, error);
}

typedef struct {
    const strata_model *model;
    const strata_image *image;
    const strata_masks *masks;
    const strata_options *options;
    strata_result *result;
} Predicting;

/* `answer->query` is the task's. */
static bool answer_task(const LoadedTask *loaded, const strata_masks *masks, Arena *arena,
                        Answer *answer, Error *error) {
    const Task *task = answer->task = loaded->task;
    if (!task->takes_segments)
        answer->query.segments = (LabelMap){0};
    if (!predict_framed(task, task->predict, loaded->predictor, &answer->query, arena,
                        &answer->prediction, error))
        return false;
    if (masks && task->takes_segments)
        objects_name(&masks->objects, answer->query.void_id, answer->prediction.json, arena);
    size_t outputs = 0;
    while (task->outputs[outputs].name)
        outputs++;
    answer->files = NEW_ZERO(arena, Bytes, outputs);
    return true;
}

static bool make_query(const Predicting *call, TaskSet tasks, Query *query, Error *error) {
    strata_result *result = call->result;
    if (result->tokens && (result->tokens < LEAST_TOKENS || result->tokens > LIMIT_TOKENS))
        return fail(error, "the number of tokens, %d, is not from %d to %d", result->tokens,
                    LEAST_TOKENS, LIMIT_TOKENS);
    bool takes_segments = tasks_take_segments(tasks);
    if (!api_check_pinhole(tasks, call->options, error) ||
        !api_query(takes_segments, call->image, call->options, &result->arena, query, error))
        return false;
    query->tokens = result->tokens;
    query->range = result->range;
    return !takes_segments || !call->masks ||
           api_take_masks(call->masks, call->options, &result->arena, query, error);
}

static bool predict(void *context, Error *error) {
    const Predicting *call = context;
    strata_result *result = call->result;
    if (!call->model || !result)
        return fail(error, "no %s was given", result ? "model" : "result");
    Arena *arena = &result->arena;
    result->count = 0;
    arena_reset(arena);
    arena_reset(&result->shared);
    LoadedTasks loaded = call->model->tasks;
    TaskSet tasks = result->tasks ? result->tasks : tasks_loaded(loaded);
    if (!tasks_check_held(tasks_loaded(loaded), tasks, arena, error))
        return fail_in(error, "the model");
    Query query;
    if (!make_query(call, tasks, &query, error))
        return false;
    result->answers = NEW(arena, Answer, loaded.count);
    size_t count = 0;
    const ArraySet *file = NULL;
    for (const LoadedTask *each = loaded.items; each < loaded.items + loaded.count; each++) {
        if (!(tasks & task_set(each->task)))
            continue;
        if (each->section.set != file) /* another file's weights would give other answers */
            query.shared = NEW_COPY(arena, SharedWork, &(SharedWork){.arena = &result->shared}, 1);
        file = each->section.set;
        result->answers[count] = (Answer){.query = query};
        if (!answer_task(each, call->masks, arena, &result->answers[count++], error))
            return false;
    }
    result->count = count;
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

/* Each map from the first task that gives it. */
static Prediction maps_of(const strata_result *result) {
    Prediction maps = {0};
    for (size_t i = result->count; i--;) {
        const Prediction *own = &result->answers[i].prediction;
        maps.depth = own->depth.values ? own->depth : maps.depth;
        maps.uncertainty = own->uncertainty.values ? own->uncertainty : maps.uncertainty;
        maps.edges = own->edges.values ? own->edges : maps.edges;
        maps.segments = own->segments.ids ? own->segments : maps.segments;
    }
    return maps;
}

const float *strata_depth(const strata_result *result) {
    return maps_of(result).depth.values;
}

const float *strata_uncertainty(const strata_result *result) {
    return maps_of(result).uncertainty.values;
}

const uint8_t *strata_edges(const strata_result *result) {
    return maps_of(result).edges.values;
}

const int32_t *strata_segments(const strata_result *result) {
    return maps_of(result).segments.ids;
}

static const json_t *find_field(const strata_result *result, const char *name) {
    const json_t *value = NULL;
    for (size_t i = 0; name && !value && i < result->count; i++)
        value = json_object_get(result->answers[i].prediction.json,
                                name_within_task(result->answers[i].task, name));
    return value;
}

/* The JSON lists segments by rising id. */
int strata_layer(const strata_result *result, int32_t id) {
    const json_t *segments = find_field(result, "order.segments");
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
    const json_t *value = find_field(result, field);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *strata_text(const strata_result *result, const char *field) {
    return json_string_value(find_field(result, field));
}

typedef struct {
    strata_result *result;
    const char *name;
    Bytes file;
} Encoding;

static bool find_output(const strata_result *result, const char *name, const Answer **answer,
                        const Output **output, Error *error) {
    *output = NULL;
    for (const Answer *each = result->answers; each < result->answers + result->count; each++) {
        const Output *own = task_output_within(each->task, name);
        if (own && *output)
            return fail(error, "several tasks have an output '%s': name one, as in '%s.%s'", name,
                        each->task->name, name);
        if (own)
            *answer = each, *output = own;
    }
    return *output || fail(error, "%s has no output '%s'",
                           result->count == 1 ? result->answers->task->name : "the result", name);
}

static bool encode(void *context, Error *error) {
    Encoding *call = context;
    strata_result *result = call->result;
    if (!result || !result->count)
        return fail(error, "the result holds no prediction");
    const Answer *answer;
    const Output *output;
    if (!find_output(result, call->name ? call->name : "", &answer, &output, error))
        return false;
    Bytes *kept = &answer->files[output - answer->task->outputs];
    if (!kept->data) {
        if (!output->encode(&answer->query, &answer->prediction, &result->arena, &call->file,
                            error))
            return false;
        *kept = call->file.size ? png_as_prediction(call->file, &result->arena) : (Bytes){"", 0};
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
