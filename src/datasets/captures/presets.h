/* What the makers of common sensors and sets say of their files. */
#pragma once

#include "data/sample.h"

#define CAPTURE_PRESETS "none|tum|7scenes|kitti|scannet|sun|realsense"
typedef enum {
    PRESET_NONE,
    PRESET_TUM,
    PRESET_7SCENES,
    PRESET_KITTI,
    PRESET_SCANNET,
    PRESET_SUN,
    PRESET_REALSENSE
} Preset;

/* Units a metre of its maps of integers; NaN for PRESET_NONE. */
double preset_depth_scale(Preset preset);

/* Undoes whatever else it does to those integers. */
void preset_unpack(Preset preset, Plane levels);

/* At the size of the photograph at `path`. The source is FOCAL_UNKNOWN if the preset has none. */
bool preset_camera(Preset preset, const char *path, int width, int height, Arena *arena,
                   Camera *camera, Error *error);
