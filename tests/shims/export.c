#include "shim.h"

#include "base/file.h"
#include "tasks/depth/cloud.h"
#include "tasks/depth/mesh.h"

/* `camera` is fx, fy, cx and cy. */
double shim_export(int as_mesh, uint8_t *rgb, float *depth, int width, int height,
                   const double *camera, const char *path) {
    Arena arena = {0};
    Query query = {{width, height, rgb},
                   width,
                   height,
                   .camera = {camera[0], camera[1], camera[2], camera[3], FOCAL_OPTION}};
    Prediction prediction = {.depth = {width, height, depth}};
    Bytes file;
    Error error;
    bool ok = (as_mesh ? encode_mesh : encode_cloud)(&query, &prediction, &arena, &file, &error) &&
              file_write(path, file, FILE_PLAIN, &arena, &error);
    arena_free(&arena);
    return ok;
}
