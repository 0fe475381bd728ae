#include "tasks/framing.h"

#include "base/numeric.h"
#include "data/sample_picture.h"
#include "image/bars.h"

static bool narrow_query(const Picture *picture, Arena *arena, Query *query, Error *error) {
    Anchor *anchors = NEW_COPY(arena, Anchor, query->anchors, query->anchor_count);
    for (Anchor *anchor = anchors; anchor < anchors + query->anchor_count; anchor++) {
        if (!picture_shows(picture, anchor->x, anchor->y))
            return fail(error, "the anchor at %g,%g lies %s", anchor->x, anchor->y,
                        picture->visible.values ? "where the photograph is transparent"
                                                : "in a black bar beside the picture");
        anchor->x -= picture->left;
        anchor->y -= picture->top;
    }
    query->anchors = anchors;
    query->photo = image_inside(picture, query->photo, arena);
    query->visible = (BytePlane){0};
    query->left = picture->left;
    query->top = picture->top;
    query->width = picture->width;
    query->height = picture->height;
    query->camera = camera_inside(picture, query->camera);
    if (query->segments.ids)
        query->segments = label_map_inside(picture, query->segments, arena);
    return true;
}

static void frame_maps(const Picture *picture, Arena *arena, Prediction *prediction) {
    if (prediction->depth.values)
        prediction->depth = plane_framed(picture, prediction->depth, INFINITY, arena);
    if (prediction->uncertainty.values)
        prediction->uncertainty = plane_framed(picture, prediction->uncertainty, INFINITY, arena);
    if (prediction->edges.values)
        prediction->edges = lines_framed(picture, prediction->edges, arena);
    if (prediction->segments.ids) {
        int32_t last = 0;
        for (size_t i = 0; i < PIXELS(prediction->segments); i++)
            last = MAX(last, prediction->segments.ids[i]);
        prediction->segments = label_map_framed(picture, prediction->segments, last + 1, arena);
    }
}

static void shift_number(json_t *number, int shift) {
    json_real_set(number, json_real_value(number) + shift);
}

bool predict_framed(const Task *task, Answerer *predict, const void *predictor, const Query *query,
                    Arena *arena, Prediction *prediction, Error *error) {
    Picture picture =
        picture_find((Cutout){query->photo, query->visible}, (Size){query->width, query->height});
    if (picture_is_whole(&picture))
        return predict(predictor, query, arena, prediction, error);
    Query inside = *query;
    if (!narrow_query(&picture, arena, &inside, error) ||
        !predict(predictor, &inside, arena, prediction, error))
        return false;
    frame_maps(&picture, arena, prediction);
    const json_t *camera = json_object_get(prediction->json, "camera");
    if (camera) {
        shift_number(json_object_get(camera, "cx"), picture.left);
        shift_number(json_object_get(camera, "cy"), picture.top);
    }
    if (task->frame && prediction->json)
        task->frame(query, &picture, arena, prediction);
    return true;
}
