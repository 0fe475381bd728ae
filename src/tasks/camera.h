/* The camera that prediction assumes. A model keeps a default field of view, in degrees across
 * the photograph's longer side, for photographs that come without a focal length. */
#pragma once

#include "data/model_file.h"
#include "data/sample.h"

/* NaN when the focal length is unknown. */
double camera_field_of_view(Camera camera, int width, int height);

/* `given` if it has a focal length; else one from `field_of_view`, with source FOCAL_MODEL. */
Camera camera_resolve(Camera given, int width, int height, double field_of_view);

/* A new reference: {"fx", "fy", "cx", "cy", "source"}. */
json_t *camera_json(Camera camera);

/* train/camera.h learns the default. */
void camera_save_default(Section model, double field_of_view);
bool camera_load_default(Section model, double *field_of_view, Error *error);
