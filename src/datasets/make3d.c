#include "datasets/import.h"

#include "base/file.h"
#include "base/numeric.h"
#include "data/names.h"
#include "data/walk.h"
#include "datasets/matlab.h"
#include "image/orient.h"
#include "image/resize.h"

#include <stdlib.h>
#include <string.h>

/* The published camera, and the size at which errors are published. */
enum { PHOTO_WIDTH = 1704, PHOTO_HEIGHT = 2272, MAP_WIDTH = 345, MAP_HEIGHT = 460 };
static const Camera CAMERA = {2400.2, 2407.3, 833.7, 1110.7, FOCAL_NOTES};
enum { RANGE_CHANNEL = 3, NO_RETURN_METRES = 80, DEPTH_SCALE = 500 };

static const char PHOTO_PREFIX[] = "img-", SCAN_PREFIX[] = "depth_sph_corr-";

typedef struct {
    const char *id, *path;
    bool is_scan;
} Found;

typedef struct {
    Arena *arena;
    const char *folder;
    LIST(Found) files; /* once sorted: a photograph, its scan, the next photograph... */
} Finder;

static bool note_path(Finder *finder, const char *path) {
    const char *name = path_base(path), *suffix = strrchr(name, '.');
    bool is_photo =
        !strncmp(name, PHOTO_PREFIX, strlen(PHOTO_PREFIX)) && name_parts(name).role == PART_PHOTO;
    bool is_scan =
        !strncmp(name, SCAN_PREFIX, strlen(SCAN_PREFIX)) && suffix && !strcmp(suffix, ".mat");
    if (!suffix || (!is_photo && !is_scan))
        return false;
    const char *id = name + strlen(is_scan ? SCAN_PREFIX : PHOTO_PREFIX);
    PUSH(finder->arena, finder->files,
         (Found){arena_printf(finder->arena, "%.*s", (int)(suffix - id), id), path, is_scan});
    return true;
}

static void note_file(void *context, const char *name, size_t size) {
    (void)size;
    Finder *finder = context;
    note_path(finder, path_join(finder->folder, name, finder->arena));
}

static int by_id(const void *first, const void *second) {
    const Found *a = first, *b = second;
    int order = strcmp(a->id, b->id);
    return order ? order : COMPARE(a->is_scan, b->is_scan);
}

static bool read_ranges(const char *path, Arena *arena, Plane *ranges, Error *error) {
    MatFile file;
    MatArray grid;
    float *columns;
    if (!mat_open(path, arena, &file, error) ||
        !mat_find(file, "Position3DGrid", arena, &grid, error))
        return false;
    if (grid.shape[2] != RANGE_CHANNEL + 1 || grid.shape[3] != 1)
        return fail(error, "%s: `Position3DGrid` must be rows x columns x 4", path);
    if (!mat_slice(&grid, 2, RANGE_CHANNEL, arena, &columns, error))
        return false;
    Plane transposed = {(int)grid.shape[0], (int)grid.shape[1], columns};
    *ranges = plane_orient(transposed, ORIENTATION_TRANSPOSED, arena);
    return true;
}

/* The grid spans the photograph. Nearest, since a mean across an edge is a depth that nothing has.
 */
static Plane depth_along_axis(Plane ranges, Arena *arena) {
    Plane depth = plane_resize_nearest(ranges, MAP_WIDTH, MAP_HEIGHT, arena);
    for (int y = 0; y < MAP_HEIGHT; y++)
        for (int x = 0; x < MAP_WIDTH; x++) {
            double right = ((x + 0.5) * PHOTO_WIDTH / MAP_WIDTH - 0.5 - CAMERA.cx) / CAMERA.fx;
            double down = ((y + 0.5) * PHOTO_HEIGHT / MAP_HEIGHT - 0.5 - CAMERA.cy) / CAMERA.fy;
            float *value = &depth.values[y * MAP_WIDTH + x];
            *value = *value < NO_RETURN_METRES
                         ? (float)(*value / sqrt(1 + square(right) + square(down)))
                         : 0;
        }
    return depth;
}

static bool make_pair(const void *context, size_t index, Arena *arena, NewSample *sample,
                      Error *error) {
    const Found *photo = (const Found *)context + 2 * index, *scan = photo + 1;
    PhotoHeader header;
    Plane ranges;
    if (!import_file(photo->path, PART_PHOTO, arena, sample, error) ||
        !read_ranges(scan->path, arena, &ranges, error))
        return false;
    if (!photo_read_header(sample->files[PART_PHOTO].bytes, arena, &header, error))
        return fail_in(error, "%s", photo->path);
    json_t *notes = camera_notes(CAMERA, (double)header.width / PHOTO_WIDTH, arena);
    json_object_set_new(notes, "depth_scale", json_integer(DEPTH_SCALE));
    sample->key = photo->id;
    sample->files[PART_NOTES] = notes_file(notes, arena);
    sample->files[PART_DEPTH] = depth_file(depth_along_axis(ranges, arena), DEPTH_SCALE, arena);
    return import_verify(sample, (const char *[]){photo->path, scan->path, NULL, photo->path},
                         arena, error);
}

bool import_make3d(const ImportSettings *settings, Arena *arena, Import *import, Error *error) {
    Finder finder = {.arena = arena};
    for (size_t i = 0; i < settings->source_count; i++) {
        const char *path = finder.folder = settings->sources[i];
        if (path_is_folder(path)) {
            if (!folder_walk(path, arena, note_file, &finder, error))
                return false;
        } else if (!note_path(&finder, path)) {
            return fail(error, "%s: is not a folder, an img-ID.jpg or a depth_sph_corr-ID.mat",
                        path);
        }
    }
    const Found *files = finder.files.items;
    size_t count = finder.files.count;
    if (!count)
        return fail(error, "%s: holds no img-ID.jpg or depth_sph_corr-ID.mat",
                    settings->sources[0]);
    qsort(finder.files.items, count, sizeof *files, by_id);
    for (size_t i = 0; i < count; i += 2) {
        if (files[i].is_scan)
            return fail(error, "%s: has no img-%s.jpg of its own", files[i].path, files[i].id);
        if (i + 1 == count || !files[i + 1].is_scan || strcmp(files[i].id, files[i + 1].id) != 0)
            return fail(error, "%s: has no depth_sph_corr-%s.mat of its own", files[i].path,
                        files[i].id);
    }
    *import = (Import){count / 2, make_pair, files, NULL};
    return true;
}
