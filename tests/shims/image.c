/* The image kernels and codecs, on the caller's arrays. */
#include "shim.h"

#include "image/codec.h"
#include "image/colour.h"
#include "image/filter.h"
#include "image/pnm.h"
#include "image/resize.h"

#include <string.h>

static double finish(void *result, const void *data, size_t size, Arena *arena) {
    memcpy(result, data, size);
    arena_free(arena);
    return (double)size;
}

double shim_image_resize(uint8_t *rgb, int width, int height, uint8_t *result, int new_width,
                         int new_height) {
    Arena arena = {0};
    Image resized = image_resize((Image){width, height, rgb}, new_width, new_height, &arena);
    return finish(result, resized.rgb, 3 * PIXELS(resized), &arena);
}

double shim_plane_resize(float *values, int width, int height, float *result, int new_width,
                         int new_height, int nearest) {
    Arena arena = {0};
    Plane resized = (nearest ? plane_resize_nearest : plane_resize)((Plane){width, height, values},
                                                                    new_width, new_height, &arena);
    return finish(result, resized.values, PIXELS(resized) * sizeof(float), &arena);
}

/* The result is L, a, b, Y, Cb, Cr and grey. */
double shim_colour_planes(uint8_t *rgb, int width, int height, float *result) {
    Arena arena = {0};
    Image image = {width, height, rgb};
    ColourPlanes spaces[] = {image_lab(image, &arena), image_ycbcr(image, &arena)};
    size_t size = PIXELS(image) * sizeof(float);
    for (int i = 0; i < 6; i++, result += PIXELS(image))
        memcpy(result, spaces[i / 3].channel[i % 3].values, size);
    return finish(result, image_grey(image, &arena).values, size, &arena);
}

/* The result is the blurred plane, and the gradients along x and y. */
double shim_blur_and_gradient(float *values, int width, int height, double sigma, float *result) {
    Arena arena = {0};
    Plane plane = {width, height, values}, along_x, along_y;
    size_t size = PIXELS(plane) * sizeof(float);
    plane_gradient(plane, &arena, &along_x, &along_y);
    memcpy(result + PIXELS(plane), along_x.values, size);
    memcpy(result + 2 * PIXELS(plane), along_y.values, size);
    return finish(result, plane_blur(plane, (float)sigma, &arena).values, size, &arena);
}

/* `kind` is 'i' for an image, 'j' for the same as JPEG, 'b' bytes, 'l' levels or 'm' a mask. */
double shim_raster_encode(int kind, void *pixels, int width, int height, uint8_t *result) {
    Arena arena = {0};
    Bytes file = kind == 'i'   ? png_from_image((Image){width, height, pixels}, &arena)
                 : kind == 'j' ? jpeg_from_image((Image){width, height, pixels}, 95, &arena)
                 : kind == 'b' ? png_from_bytes((BytePlane){width, height, pixels}, &arena)
                 : kind == 'l' ? png_from_levels(pixels, width, height, 1000, &arena)
                               : png_from_mask((LabelMap){width, height, pixels}, &arena);
    return finish(result, file.data, file.size, &arena);
}

double shim_pnm_bytes(const void *file, int size) {
    size_t bytes;
    return pnm_picture_bytes((Bytes){file, size}, &bytes, &(Error){0}) ? (double)bytes : -1;
}

double shim_photo_width(const void *file, int size, int least_pixels) {
    Arena arena = {0};
    Error error;
    Cutout photo = {0};
    photo_decode((Bytes){file, size}, least_pixels, &arena, &photo, &error);
    arena_free(&arena);
    return photo.image.width;
}
