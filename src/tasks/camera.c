#include "tasks/camera.h"

#include "base/numeric.h"

static const double DEGREE = M_PI / 180;

double camera_field_of_view(Camera camera, int width, int height) {
    if (camera.source == FOCAL_UNKNOWN)
        return NAN;
    double extent = width >= height ? width / camera.fx : height / camera.fy;
    return 2 * atan(extent / 2) / DEGREE;
}

Camera camera_resolve(Camera given, int width, int height, double field_of_view) {
    if (given.source != FOCAL_UNKNOWN)
        return given;
    double focal = MAX(width, height) / (2 * tan(field_of_view * DEGREE / 2));
    return (Camera){focal, focal, given.cx, given.cy, FOCAL_MODEL};
}

json_t *camera_json(Camera camera) {
    static const char *const SOURCES[] = {
        [FOCAL_UNKNOWN] = "unknown",     [FOCAL_OPTION] = "option",
        [FOCAL_NOTES] = "json",          [FOCAL_EXIF] = "exif",
        [FOCAL_MODEL] = "model default", [FOCAL_ESTIMATED] = "estimated"};
    return json_pack("{s:f, s:f, s:f, s:f, s:s}", "fx", camera.fx, "fy", camera.fy, "cx", camera.cx,
                     "cy", camera.cy, "source", SOURCES[camera.source]);
}

void camera_save_default(Section model, double field_of_view) {
    section_set(model, "{s:f}", "field_of_view", field_of_view);
}

bool camera_load_default(Section model, double *field_of_view, Error *error) {
    if (!json_fields(model.json, error, "{s:F}", "field_of_view", field_of_view))
        return false;
    if (!(*field_of_view >= 0.001 && *field_of_view < 180))
        return fail(error, "the default field of view, %g degrees, is impossible", *field_of_view);
    return true;
}
