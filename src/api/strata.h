/* Strata: depth from a single photograph. Build with `pkg-config --cflags --libs strata`.
 *
 * The library never prints or exits. A call that fails returns NULL or false, and puts the reason
 * in its `error` unless that is NULL. Threads may share a model; each uses a result of its own. */
#ifndef STRATA_H
#define STRATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct strata_model strata_model;
typedef struct strata_result strata_result;

typedef struct {
    char message[1024];
} strata_error;

const char *strata_version(void);

/* A task is "order", "edges", "depth", "scale" or "stage". These two also take "all". The installed
 * model is the neural one, or the light one where the build could not make that. */
strata_model *strata_model_installed(const char *task, strata_error *error);
strata_model *strata_model_light(const char *task, strata_error *error);
/* As strata_model_installed, for a program that brings the shipped models in a folder of its own.
 */
strata_model *strata_model_shipped(const char *folder, const char *task, strata_error *error);
strata_model *strata_model_open(const char *path, strata_error *error);
strata_model *strata_model_from_memory(const void *data, size_t size, strata_error *error);
const char *strata_model_task(const strata_model *model); /* "all" if it answers several */
/* Such as "neural". NULL if the model does not answer that task. */
const char *strata_model_method(const strata_model *model, const char *task);
void strata_model_free(strata_model *model);

typedef enum {
    STRATA_RGB,
    STRATA_BGR,
    STRATA_RGBA, /* these two ignore the fourth byte */
    STRATA_BGRA,
    STRATA_GREY,
    STRATA_RGBA_CUTOUT, /* these two obey alpha, by which the colours are not premultiplied */
    STRATA_BGRA_CUTOUT
} strata_format;

/* An upright sRGB photograph, a byte a channel, top row first. */
typedef struct {
    const uint8_t *pixels;
    int width, height;
    ptrdiff_t stride; /* bytes from one row to the next; 0 for rows without padding */
    strata_format format;
} strata_image;

typedef struct {
    double x, y, metres;
} strata_anchor;

/* Zero is the default of every field. */
typedef struct {
    int width, height;            /* of the original, if the image is a smaller copy of it */
    double fx, fy, cx, cy;        /* the camera; like all that follows, in the original's pixels */
    const int32_t *segments;      /* order: an id a pixel, 0 to 2^24 - 1; NULL finds the segments */
    const int32_t *void_id;       /* order: an id that is no segment */
    double detail;                /* edges, order: from -1 (coarser segments) to 1 (finer) */
    double object_size;           /* scale: metres, to be told the size in pixels */
    const strata_anchor *anchors; /* depth: distances that are known */
    size_t anchor_count;
    bool uncertainty;         /* depth */
    int threads;              /* 0 is OpenMP's default */
    const char *focal_source; /* for the JSON: "json" or "exif", if not the caller's own choice */
} strata_options;

/* Reads photographs' files, in the formats that `strata` does. It sets `image` to the upright
 * pixels, which last until the photo's next reading, and in `options` the size and whatever of the
 * camera is still zero. So clear those between files. Where the format allows, it saves time with a
 * smaller copy of at least `least_pixels`; 0 asks for the full size. */
typedef struct strata_photo strata_photo;
strata_photo *strata_photo_new(void); /* NULL when memory runs out */
bool strata_photo_open(strata_photo *photo, const char *path, size_t least_pixels,
                       strata_image *image, strata_options *options, strata_error *error);
bool strata_photo_decode(strata_photo *photo, const void *data, size_t size, size_t least_pixels,
                         strata_image *image, strata_options *options, strata_error *error);
void strata_photo_free(strata_photo *photo);
/* The `least_pixels` that the model can use. `tokens` is as for strata_result_set_tokens. */
size_t strata_pixels_needed(const strata_model *model, int tokens);

/* These set the focal length in `options`. A view is that of the picture between any black bars:
 * horizontal, or as a 35 mm equivalent, with the other 0. A block of EXIF counts only if there is
 * no focal length yet, and its own suits the image. */
bool strata_focal_from_view(const strata_image *image, double degrees, double millimetres,
                            strata_options *options, strata_error *error);
bool strata_focal_from_exif(const strata_image *image, const void *exif, size_t size,
                            strata_options *options, strata_error *error);

/* A result keeps its memory from one prediction to the next. NULL when memory runs out. */
strata_result *strata_result_new(void);
void strata_result_free(strata_result *result);

/* Most of that memory is workspace, which the answers do not need. A program that keeps many
 * results can lend each the workspace of one spare result, by a swap before its prediction and one
 * after. */
void strata_result_swap_workspace(strata_result *result, strata_result *other);

/* How many patches a neural model divides this result's photographs into: more give more detail for
 * more time. From 16 to 4096, which prediction checks; 0 is the model's own number. */
void strata_result_set_tokens(strata_result *result, int tokens);

/* Which tasks this result's predictions run, as "depth,order". A model that lacks one then fails.
 * NULL, as at first, is all that the model answers. */
bool strata_result_set_tasks(strata_result *result, const char *tasks, strata_error *error);

/* Runs the model's tasks, which share one pass of a neural model. `options` may be NULL. Keeps no
 * hold on the image or the options. */
bool strata_predict(const strata_model *model, const strata_image *image,
                    const strata_options *options, strata_result *result, strata_error *error);

/* For order: a mask for each object, which may overlap, in place of `options.segments`. They are
 * segments 1, 2, ... as added, and what none covers is segment 0. Where two overlap, the smaller
 * has the pixel. `inside` has a byte for each pixel of the original, 0 outside the object; it and
 * `name`, which is for the JSON and may be NULL, are not kept. */
typedef struct strata_masks strata_masks;
strata_masks *strata_masks_new(int width, int height, strata_error *error);
bool strata_masks_add(strata_masks *masks, const uint8_t *inside, const char *name,
                      strata_error *error);
void strata_masks_free(strata_masks *masks);

/* As strata_predict. `masks` may be NULL. */
bool strata_predict_masks(const strata_model *model, const strata_image *image,
                          const strata_masks *masks, const strata_options *options,
                          strata_result *result, strata_error *error);

/* The frames of one video or camera. Predict each as a photograph, on any thread, and then give the
 * results to strata_stream_steady in the frames' order, one at a time. It changes a result's depth,
 * and the files made from it, so that the frames share a camera and do not flicker. It finds cuts,
 * where it starts afresh, and adds the fields "frame" and "shot", which count from 0. A stream has
 * a fixed size, and keeps no hold on a result. */
typedef struct strata_stream strata_stream;
strata_stream *strata_stream_new(void); /* NULL when memory runs out */
bool strata_stream_steady(strata_stream *stream, strata_result *result, strata_error *error);
void strata_stream_cut(strata_stream *stream); /* the next frame begins a shot, whatever it shows */
void strata_stream_free(strata_stream *stream);

/* What follows lasts until the result's next prediction, and needs the model to stay. Maps have the
 * original's size, without padding. What no task gives is NULL, NaN or -1. */
const float *strata_depth(const strata_result *result);       /* metres; infinity: no surface */
const float *strata_uncertainty(const strata_result *result); /* sigma, in log10 */
const uint8_t *strata_edges(const strata_result *result);     /* belief, 0 off the lines */
const int32_t *strata_segments(const strata_result *result);  /* those that it found itself */
int strata_layer(const strata_result *result, int32_t id);    /* 0 is nearest */

/* A field of the task's JSON: "mean_depth", "sigma" and "kind"; "stage". A name is the first task's
 * that has it, unless it says whose, as "edges.segments". */
double strata_number(const strata_result *result, const char *field);
const char *strata_text(const strata_result *result, const char *field);

/* The metres that are white and black in this result's "disparity", from now on: at least 0.001,
 * and more, up to infinity. With two zeros, as at first, each map gets a range that suits it. */
bool strata_result_set_range(strata_result *result, double nearest, double farthest,
                             strata_error *error);

/* One of the files that `strata --write` names, such as "json", "preview" or "glb". Its size is 0
 * when this prediction has nothing to put in it. Asked for again, it is the same memory. Where
 * several tasks have one of that name, say whose: "depth.json". */
const void *strata_encode(strata_result *result, const char *output, size_t *size,
                          strata_error *error);

typedef struct {
    double fx, fy, cx, cy;
} strata_camera;

/* Writes x, y and z for each pixel that has a surface, row by row, and returns how many there are.
 * `points` has room for every pixel. As in "ply", the camera looks along -z, and y is up. */
size_t strata_points(const float *depth, int width, int height, const strata_camera *camera,
                     float *points);

#ifdef __cplusplus
}
#endif
#endif
