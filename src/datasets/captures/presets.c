#include "datasets/captures/presets.h"

#include "base/file.h"
#include "base/numeric.h"
#include "data/names.h"

#include <stdlib.h>
#include <unistd.h>

/* Their marks for holes, 0 and 65535, are unknown depth in any map. */
double preset_depth_scale(Preset preset) {
    return preset == PRESET_NONE    ? NAN
           : preset == PRESET_TUM   ? 5000
           : preset == PRESET_KITTI ? 256
                                    : 1000;
}

void preset_unpack(Preset preset, Plane levels) {
    enum { SUN_ROTATION = 3 };
    for (size_t i = 0; preset == PRESET_SUN && i < PIXELS(levels); i++) {
        uint16_t level = (uint16_t)CLAMP(levels.values[i], 0, UINT16_MAX);
        levels.values[i] = (uint16_t)(level >> SUN_ROTATION | level << (16 - SUN_ROTATION));
    }
}

typedef struct {
    Preset preset;
    int width, height;
    double focal, cx, cy;
} KnownCamera;

/* KITTI was calibrated on each of five days, and each day's frames have their own size. */
static const KnownCamera CAMERAS[] = {
    {PRESET_TUM, 640, 480, 525, 319.5, 239.5},
    {PRESET_7SCENES, 640, 480, 585, 320, 240},
    {PRESET_SCANNET, 1296, 968, 1170.188, 647.75, 483.75},
    {PRESET_KITTI, 1242, 375, 721.5377, 609.5593, 172.854},
    {PRESET_KITTI, 1224, 370, 707.0493, 604.0814, 180.5066},
    {PRESET_KITTI, 1238, 374, 718.3351, 600.3891, 181.5122},
    {PRESET_KITTI, 1226, 370, 707.0912, 601.8873, 183.1104},
    {PRESET_KITTI, 1241, 376, 718.856, 607.1928, 185.2157},
};

/* SUN RGB-D mixes four sensors, and keeps each frame's matrix beside its folder of photographs. */
static bool read_sun_camera(const char *photo, Arena *arena, Camera *camera, Error *error) {
    enum { LONGEST_FILE = 4096 };
    const char *path = path_beside(photo, "../intrinsics.txt", arena);
    Bytes file;
    if (access(path, F_OK))
        return true;
    if (!file_read(path, LONGEST_FILE, arena, &file, error))
        return false;
    char *at = arena_printf(arena, "%.*s", (int)file.size, (const char *)file.data);
    double k[9];
    for (size_t i = 0; i < COUNT_OF(k); i++)
        k[i] = strtod(at, &at);
    *camera = (Camera){k[0], k[4], k[2], k[5], FOCAL_NOTES};
    return (k[8] == 1 && k[6] == 0 && k[7] == 0 && isfinite(k[0] + k[4] + k[2] + k[5])) ||
           fail(error, "%s: must hold the nine numbers fx 0 cx 0 fy cy 0 0 1", path);
}

bool preset_camera(Preset preset, const char *path, int width, int height, Arena *arena,
                   Camera *camera, Error *error) {
    static const double SAME_SHAPE = 0.02;
    *camera = (Camera){.source = FOCAL_UNKNOWN};
    if (preset == PRESET_SUN)
        return read_sun_camera(path, arena, camera, error);
    const KnownCamera *known = NULL;
    for (const KnownCamera *each = CAMERAS; each < CAMERAS + COUNT_OF(CAMERAS); each++)
        if (each->preset == preset && (!known || (each->width == width && each->height == height)))
            known = each;
    if (!known)
        return true;
    double across = (double)width / known->width, down = (double)height / known->height;
    if (fabs(across / down - 1) > SAME_SHAPE)
        return fail(error,
                    "%s: is %dx%d, so it was cropped or stretched from the preset's %dx%d: give "
                    "its camera with --camera",
                    path, width, height, known->width, known->height);
    *camera = (Camera){across * known->focal, down * known->focal, across * (known->cx + 0.5) - 0.5,
                       down * (known->cy + 0.5) - 0.5, FOCAL_NOTES};
    return true;
}
