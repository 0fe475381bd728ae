#include "tasks/task.h"

#include <string.h>

const Output *task_output(const Task *task, const char *name) {
    for (const Output *output = task->outputs; output->name; output++)
        if (!strcmp(output->name, name))
            return output;
    return NULL;
}

enum { JSON_DIGITS = 7 };

bool encode_json(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                 Error *error) {
    (void)query, (void)error;
    if (prediction->json)
        *file = json_text(prediction->json, false, JSON_DIGITS, arena);
    return true;
}

bool decode_json(Bytes file, Arena *arena, Prediction *prediction, Error *error) {
    prediction->json = json_parse(file, arena, error);
    return prediction->json;
}

bool encode_segments(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                     Error *error) {
    (void)query, (void)error;
    if (prediction->segments.ids)
        *file = png_from_mask(prediction->segments, arena);
    return true;
}

bool decode_segments(Bytes file, Arena *arena, Prediction *prediction, Error *error) {
    return mask_decode(file, arena, &prediction->segments, error);
}

bool query_from_sample(const Task *task, const Sample *sample, Arena *arena, Query *query,
                       Error *error) {
    *query = (Query){.width = sample->width,
                     .height = sample->height,
                     .camera = sample->camera,
                     .void_id = NO_VOID};
    return sample_photo(sample, task->least_pixels, arena, &query->photo, error);
}
