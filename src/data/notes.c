#include "data/sample.h"

#include "base/input_limits.h"
#include "base/numeric.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_ID = (1 << 24) - 1 };
/* Keeps every product of two fields within a float. */
static const double LARGEST_NUMBER = 1e12;

const char *scene_kind_name(SceneKind kind) {
    return kind == KIND_NATURAL ? "natural" : "man-made";
}

static bool says(const json_t *value, const char *text) {
    return json_is_string(value) && !strcasecmp(json_string_value(value), text);
}

/* null is the same as absent, and so is the NaN that pandas writes for it. */
static const json_t *field(const json_t *json, const char *name) {
    const json_t *value = json_object_get(json, name);
    return json_is_null(value) || says(value, "NaN") ? NULL : value;
}

static bool read_number(const json_t *json, const char *name, double *number, Error *error) {
    const json_t *value = field(json, name);
    if (!value)
        return true;
    *number = json_number_value(value);
    if (!json_is_number(value))
        return fail(error, "`%s` must be a number", name);
    return fabs(*number) <= LARGEST_NUMBER || fail(error, "`%s` is too large", name);
}

static bool read_positive(const json_t *json, const char *name, double *number, Error *error) {
    return read_number(json, name, number, error) &&
           (isnan(*number) || *number >= 1 / LARGEST_NUMBER ||
            fail(error, "`%s` must be above 0, not %g", name, *number));
}

static bool read_id(const json_t *value, const char *name, int32_t *id, Error *error) {
    double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number > LARGEST_ID || number != floor(number))
        return fail(error, "a segment id in `%s` must be a whole number from 0 to %d", name,
                    LARGEST_ID);
    *id = (int32_t)number;
    return true;
}

static bool read_ids(const json_t *json, const char *name, Arena *arena, IdList *list,
                     Error *error) {
    const json_t *value = field(json, name);
    if (value && !json_is_array(value))
        return fail(error, "`%s` must be a list of segment ids", name);
    int32_t *ids = NEW(arena, int32_t, json_array_size(value));
    *list = (IdList){value != NULL, json_array_size(value), ids};
    for (size_t i = 0; i < list->count; i++)
        if (!read_id(json_array_get(value, i), name, &ids[i], error))
            return false;
    return true;
}

static bool read_order(Notes *notes, Arena *arena, Error *error) {
    static const char shape[] = "`order` must be a list of [front, behind] pairs";
    const json_t *value = field(notes->json, "order");
    if (value && !json_is_array(value))
        return fail(error, shape);
    OrderedPair *pairs = NEW(arena, OrderedPair, json_array_size(value));
    notes->has_order = value != NULL;
    notes->order_count = json_array_size(value);
    notes->order = pairs;
    for (size_t i = 0; i < notes->order_count; i++) {
        const json_t *pair = json_array_get(value, i);
        if (json_array_size(pair) != 2)
            return fail(error, shape);
        if (!read_id(json_array_get(pair, 0), "order", &pairs[i].front, error) ||
            !read_id(json_array_get(pair, 1), "order", &pairs[i].behind, error))
            return false;
        if (pairs[i].front == pairs[i].behind)
            return fail(error, "`order` puts segment %d in front of itself", pairs[i].front);
    }
    return true;
}

static bool read_points(Notes *notes, Arena *arena, Error *error) {
    const json_t *value = field(notes->json, "points");
    if (value && !json_is_array(value))
        return fail(error, "`points` must be a list of [x, y, metres]");
    KnownPoint *points = NEW(arena, KnownPoint, json_array_size(value));
    notes->point_count = json_array_size(value);
    notes->points = points;
    for (size_t i = 0; i < notes->point_count; i++) {
        const json_t *depth;
        if (!json_fields(json_array_get(value, i), error, "[FFo!]", &points[i].x, &points[i].y,
                         &depth))
            return fail(error, "point %zu of `points` must be [x, y, metres]", i + 1);
        double metres = json_number_value(depth);
        if (!json_is_null(depth) && (metres < 1 / LARGEST_NUMBER || metres > LARGEST_NUMBER))
            return fail(error, "point %zu of `points` must have metres above 0, or null for sky",
                        i + 1);
        points[i].metres = json_is_null(depth) ? INFINITY : metres;
    }
    return true;
}

static bool read_flag(const json_t *json, const char *name, bool *flag, Error *error) {
    const json_t *value = field(json, name);
    *flag = json_is_true(value);
    return !value || json_is_boolean(value) || fail(error, "`%s` must be true or false", name);
}

static bool read_view(Notes *notes, Error *error) {
    return read_positive(notes->json, "view_degrees", &notes->view_degrees, error) &&
           (isnan(notes->view_degrees) || notes->view_degrees < 180 ||
            fail(error, "`view_degrees` must be under 180, not %g", notes->view_degrees));
}

/* Spreadsheets turn a name such as 12 into a number. */
static bool read_name(const json_t *json, const char *name, Arena *arena, const char **text,
                      Error *error) {
    const json_t *value = field(json, name);
    *text = json_is_number(value) ? arena_printf(arena, "%.17g", json_number_value(value))
                                  : json_string_value(value);
    return !value || *text || fail(error, "`%s` must be text", name);
}

static bool read_kind(Notes *notes, Error *error) {
    const json_t *value = field(notes->json, "kind");
    for (SceneKind kind = 0; kind < KIND_COUNT; kind++)
        if (says(value, scene_kind_name(kind)))
            notes->kind = kind;
    return !value || notes->kind != KIND_UNKNOWN ||
           fail(error, "`kind` must be \"%s\" or \"%s\"", scene_kind_name(KIND_MAN_MADE),
                scene_kind_name(KIND_NATURAL));
}

static bool read_unit(Notes *notes, Error *error) {
    static const struct {
        const char *name;
        double scale;
    } units[] = {{"m", 1}, {"cm", 100}, {"mm", 1000}};
    const json_t *value = field(notes->json, "depth_unit");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (says(value, units[i].name))
            notes->unit_scale = units[i].scale;
    return !value || !isnan(notes->unit_scale) ||
           fail(error, "`depth_unit` must be \"m\", \"cm\" or \"mm\"");
}

static bool read_truth(Notes *notes, Arena *arena, Error *error) {
    const json_t *json = notes->json;
    return read_kind(notes, error) &&
           read_positive(json, "depth_scale", &notes->depth_scale, error) &&
           read_order(notes, arena, error) && read_ids(json, "sky", arena, &notes->sky, error) &&
           read_ids(json, "ground", arena, &notes->ground, error) &&
           read_points(notes, arena, error) && read_unit(notes, error) &&
           read_flag(json, "relative", &notes->relative, error) && read_view(notes, error) &&
           read_number(json, "horizon", &notes->horizon, error) &&
           read_positive(json, "mean_depth", &notes->mean_depth, error) &&
           read_number(json, "depth_rank", &notes->depth_rank, error) &&
           read_name(json, "stage", arena, &notes->stage, error) &&
           read_name(json, "scene", arena, &notes->scene, error);
}

/* The fields that prediction reads. The first are the names that tools give the camera matrix. */
static const char *const PREDICTION_FIELDS[] = {
    "K",  "cam_K", "camera_matrix", "intrinsic_matrix", "intrinsics", "fx", "fy",
    "cx", "cy",    "void"};
enum { MATRIX_NAMES = 5 };

/* Three rows of three, or nine in a row, which OpenCV and ROS put under `data`. */
static bool as_matrix(const json_t *value, double k[9]) {
    value = json_is_object(value) ? json_object_get(value, "data") : value;
    Error unused;
    return json_fields(value, &unused,
                       json_array_size(value) == 3 ? "[[FFF!][FFF!][FFF!]]" : "[FFFFFFFFF!]", k,
                       k + 1, k + 2, k + 3, k + 4, k + 5, k + 6, k + 7, k + 8);
}

/* Sets the fields that are not yet given. */
static bool read_matrix(const json_t *json, Camera *camera, Error *error) {
    for (int i = 0; i < MATRIX_NAMES; i++) {
        double k[9];
        if (!as_matrix(field(json, PREDICTION_FIELDS[i]), k))
            continue;
        /* Open3D and MATLAB store it by columns. */
        bool by_rows = !k[3] && !k[6] && !k[7], by_columns = !k[1] && !k[2] && !k[5];
        if (!(by_rows || by_columns) || k[8] != 1 || fmin(k[0], k[4]) <= 0 ||
            fmax(k[0], k[4]) > LARGEST_NUMBER)
            return fail(error, "`%s` must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]",
                        PREDICTION_FIELDS[i]);
        camera->fx = k[0];
        camera->fy = k[4];
        camera->cx = isnan(camera->cx) ? k[by_rows ? 2 : 6] : camera->cx;
        camera->cy = isnan(camera->cy) ? k[by_rows ? 5 : 7] : camera->cy;
        break;
    }
    return true;
}

static bool read_camera(const json_t *json, Camera *camera, Error *error) {
    *camera = (Camera){NAN, NAN, NAN, NAN, FOCAL_UNKNOWN};
    return read_positive(json, "fx", &camera->fx, error) &&
           read_positive(json, "fy", &camera->fy, error) &&
           read_number(json, "cx", &camera->cx, error) &&
           read_number(json, "cy", &camera->cy, error) &&
           (!isnan(camera->fx) || !isnan(camera->fy) || read_matrix(json, camera, error));
}

/* Whether a file that cannot be read has a word before a colon that prediction would have used.
 * Passing over spaces, quotes and NULs finds it however it is quoted or encoded. */
static bool names_prediction_field(Bytes file) {
    char word[32];
    size_t length = 0;
    for (size_t place = 0; place < file.size; place++) {
        const char *at = (const char *)file.data + place;
        word[length] = '\0';
        for (size_t i = 0; *at == ':' && i < COUNT_OF(PREDICTION_FIELDS); i++)
            if (!strcmp(word, PREDICTION_FIELDS[i]))
                return true;
        if (isalnum((unsigned char)*at) || *at == '_') {
            word[length] = *at;
            length = MIN(length + 1, sizeof word - 1);
        } else if (!strchr(" \"'", *at)) {
            length = 0;
        }
    }
    return false;
}

/* For prediction, another program's file of the same name counts as an empty one. */
static const json_t *parse_object(Bytes file, SampleUse use, Arena *arena, Error *error) {
    const json_t *json = json_parse(file, arena, error);
    if (json_is_object(json))
        return json;
    if (json)
        error_set(error, STATUS_FAILED, "must hold a JSON object");
    bool unrelated = use == SAMPLE_FOR_PREDICTION && !names_prediction_field(file);
    return unrelated ? json_keep(arena, json_object()) : NULL;
}

bool notes_parse(Bytes file, SampleUse use, Arena *arena, Notes *notes, Camera *camera,
                 Error *error) {
    if (file.size > LIMIT_JSON_BYTES)
        return fail(error, "has %zu bytes, past the limit of %d", file.size, LIMIT_JSON_BYTES);
    const json_t *json = parse_object(file, use, arena, error);
    if (!json)
        return false;
    *notes = (Notes){.json = json,
                     .depth_scale = NAN,
                     .void_id = NO_VOID,
                     .unit_scale = NAN,
                     .view_degrees = NAN,
                     .horizon = NAN,
                     .mean_depth = NAN,
                     .depth_rank = NAN,
                     .kind = KIND_UNKNOWN};
    /* To other programs `frame` is a number or a name. Where ours is needed, it is asked for. */
    const json_t *frame = field(json, "frame"), *void_id = field(json, "void");
    notes->frame = says(frame, "upright")  ? FRAME_UPRIGHT
                   : says(frame, "stored") ? FRAME_STORED
                                           : FRAME_UNSTATED;
    return (!void_id || read_id(void_id, "void", &notes->void_id, error)) &&
           read_camera(json, camera, error) &&
           (use == SAMPLE_FOR_PREDICTION || read_truth(notes, arena, error));
}
