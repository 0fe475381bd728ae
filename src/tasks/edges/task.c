#include "tasks/edges/task.h"

#include "base/numeric.h"
#include "image/draw.h"
#include "regions/lines.h"
#include "tasks/edges/enlarge.h"
#include "tasks/edges/method.h"
#include "tasks/edges/published/detectors.h"
#include "tasks/edges/score.h"

#include <string.h>

static bool load(Section model, Arena *arena, const void **predictor, Error *error) {
    const EdgeDetector *detector;
    bool ok = edge_detector_load(model, arena, &detector, error);
    *predictor = detector;
    return ok;
}

static void answer(const Hierarchy *hierarchy, const Query *query, Arena *arena,
                   Prediction *prediction) {
    int count;
    prediction->edges = hierarchy_lines(hierarchy, query->width, query->height, arena);
    prediction->segments = query_segments(hierarchy, query->detail, query, arena, &count);
    prediction->json = json_keep(arena, json_pack("{s:i}", "segments", count));
}

static bool predict(const void *predictor, const Query *query, Arena *arena, Prediction *prediction,
                    Error *error) {
    (void)error;
    answer(edge_detect_query(predictor, query, arena), query, arena, prediction);
    return true;
}

static bool baseline(const void *predictor, const Query *query, Arena *arena,
                     Prediction *prediction, Error *error) {
    (void)predictor, (void)error;
    Hierarchy hierarchy = gradient_hierarchy(edge_working_photo(query->photo, arena), arena);
    answer(&hierarchy, query, arena, prediction);
    return true;
}

/* Dark lines on white. Each pixel shows the strongest under it, so that shrinking loses none. */
static Image draw_lines(BytePlane lines, Arena *arena) {
    Size size = size_within(lines.width, lines.height, PANEL_PIXELS);
    Image picture = image_filled(arena, size.width, size.height, (Rgb){255, 255, 255});
    for (int y = 0; y < lines.height; y++) {
        uint8_t *row = picture.rgb + 3 * ((size_t)y * size.height / lines.height * size.width);
        const uint8_t *beliefs = lines.values + (size_t)y * lines.width;
        for (int x = 0; (x = next_on_line(beliefs, x, lines.width)) < lines.width; x++) {
            uint8_t *pixel = row + 3 * ((size_t)x * size.width / lines.width);
            memset(pixel, MIN(*pixel, 255 - beliefs[x]), 3);
        }
    }
    return picture;
}

static Image draw_segments(Image photo, LabelMap segments, Arena *arena) {
    Size size = size_within(segments.width, segments.height, PANEL_PIXELS);
    Image picture = image_resize(photo, size.width, size.height, arena);
    picture.rgb = NEW_COPY(arena, uint8_t, picture.rgb, 3 * PIXELS(picture));
    draw_outlines(picture, label_map_resize(segments, size.width, size.height, arena),
                  (Rgb){255, 255, 0});
    return picture;
}

static bool encode_lines(const Query *query, const Prediction *prediction, Arena *arena,
                         Bytes *file, Error *error) {
    (void)query, (void)error;
    *file = png_from_bytes(prediction->edges, arena);
    return true;
}

static bool decode_lines(Bytes file, Arena *arena, Prediction *prediction, Error *error) {
    LabelMap levels;
    if (!mask_decode(file, arena, &levels, error))
        return false;
    prediction->edges = byte_plane_new(arena, levels.width, levels.height);
    for (size_t i = 0; i < PIXELS(levels); i++) {
        if (levels.ids[i] > UINT8_MAX)
            return fail(error, "beliefs must be 8-bit grey");
        prediction->edges.values[i] = (uint8_t)levels.ids[i];
    }
    return true;
}

static bool encode_preview(const Query *query, const Prediction *prediction, Arena *arena,
                           Bytes *file, Error *error) {
    (void)error;
    *file = png_from_image(image_beside(draw_segments(query->photo, prediction->segments, arena),
                                        draw_lines(prediction->edges, arena), arena),
                           arena);
    return true;
}

/* Lines can be scored without segments, as those of another program. */
static bool never_needed(const Prediction *prediction) {
    (void)prediction;
    return false;
}

static const Output OUTPUTS[] = {
    {"png", "png", OUTPUT_BY_DEFAULT, encode_lines, decode_lines, NULL},
    {"seg", "seg.png", OUTPUT_BY_DEFAULT, encode_segments, decode_segments, never_needed},
    {"preview", "preview.png", OUTPUT_BY_DEFAULT, encode_preview, NULL, NULL},
    {0},
};

static bool has_truth(const void *predictor, const Sample *sample, const ScoreSettings *settings) {
    (void)predictor, (void)settings;
    return sample_has(sample, PART_SEGMENTS);
}

static bool illustrate(const Sample *sample, const Query *query, const Prediction *prediction,
                       Arena *arena, Image *truth, Image *guess, Error *error) {
    LabelMap segments;
    if (!sample_segments(sample, arena, &segments, error))
        return false;
    *truth = draw_segments(query->photo, segments, arena);
    *guess = draw_lines(prediction->edges, arena);
    return true;
}

const Task EDGES_TASK = {
    .name = "edges",
    .summary = "where the occlusion boundaries are, and the segments they enclose",
    .load = load,
    .least_pixels = EDGE_WORKING_PIXELS,
    .predict = predict,
    .outputs = OUTPUTS,
    .has_truth = has_truth,
    .score = edges_score,
    .figures = edges_figures,
    .baseline_name = "colour gradient",
    .baseline = baseline,
    .rankings = {{"ap", false}, {"covering", false}},
    .plots = edges_plots,
    .illustrate = illustrate,
};
