#include "datasets/import.h"

#include "base/numeric.h"
#include "datasets/matlab.h"
#include "image/orient.h"

/* The colour camera that the toolbox publishes, at 640x480. */
enum { PUBLISHED_WIDTH = 640, DEPTH_SCALE = 1000 };
static const Camera CAMERA = {518.8579, 519.4696, 325.5824, 253.7362, FOCAL_NOTES};

typedef struct {
    size_t index;
    const char *folder;
} Frame;

typedef struct {
    MatArray images, depths, labels, instances;
    bool segmented;
    int width, height;
    const char **scenes;
    LIST(Frame) frames;
} Nyu;

/* MATLAB's columns are our rows. */
static Plane upright(const Nyu *nyu, float *columns, Arena *arena) {
    return plane_orient((Plane){nyu->height, nyu->width, columns}, ORIENTATION_TRANSPOSED, arena);
}

static NewFile photo_file(const Nyu *nyu, float *channels, Arena *arena) {
    Image photo = image_new(arena, nyu->width, nyu->height);
    for (int channel = 0; channel < 3; channel++) {
        Plane plane = upright(nyu, channels + channel * PIXELS(photo), arena);
        for (size_t i = 0; i < PIXELS(photo); i++)
            photo.rgb[3 * i + channel] = (uint8_t)CLAMP(plane.values[i], 0, 255);
    }
    return (NewFile){".png", png_from_image(photo, arena)};
}

/* A segment for each instance of each class, numbered as they come. Unlabelled pixels are 0. */
static NewFile mask_file(Plane labels, Plane instances, Arena *arena) {
    typedef struct {
        float label, instance;
    } Object;
    LIST(Object) objects = {0};
    LabelMap mask = label_map_new(arena, labels.width, labels.height);
    size_t found = 0;
    for (size_t i = 0; i < PIXELS(mask); i++) {
        Object object = {labels.values[i], instances.values[i]};
        if (!(object.label > 0)) {
            mask.ids[i] = 0;
            continue;
        }
        /* The search starts at the last pixel's object, which it nearly always is. */
        size_t tried = 0;
        for (; tried < objects.count; tried++, found = (found + 1) % objects.count)
            if (objects.items[found].label == object.label &&
                objects.items[found].instance == object.instance)
                break;
        if (tried == objects.count) {
            found = objects.count;
            PUSH(arena, objects, object);
        }
        mask.ids[i] = (int32_t)found + 1;
    }
    return (NewFile){".seg.png", png_from_mask(mask, arena)};
}

static bool make_frame(const void *context, size_t index, Arena *arena, NewSample *sample,
                       Error *error) {
    const Nyu *nyu = context;
    Frame frame = nyu->frames.items[index];
    float *channels, *depths, *labels, *instances;
    if (!mat_slice(&nyu->images, 3, frame.index, arena, &channels, error) ||
        !mat_slice(&nyu->depths, 2, frame.index, arena, &depths, error))
        return false;
    sample->key = arena_printf(arena, "%snyu%04zu", frame.folder, frame.index + 1);
    sample->files[PART_PHOTO] = photo_file(nyu, channels, arena);
    sample->files[PART_DEPTH] = depth_file(upright(nyu, depths, arena), DEPTH_SCALE, arena);
    if (nyu->segmented) {
        if (!mat_slice(&nyu->labels, 2, frame.index, arena, &labels, error) ||
            !mat_slice(&nyu->instances, 2, frame.index, arena, &instances, error))
            return false;
        sample->files[PART_SEGMENTS] =
            mask_file(upright(nyu, labels, arena), upright(nyu, instances, arena), arena);
    }
    json_t *notes = camera_notes(CAMERA, (double)nyu->width / PUBLISHED_WIDTH, arena);
    json_object_update_new(notes, json_pack("{s:i, s:s, s:s*}", "void", 0, "kind",
                                            scene_kind_name(KIND_MAN_MADE), "scene",
                                            nyu->scenes[frame.index]));
    sample->files[PART_NOTES] = notes_file(notes, arena);
    const char *name =
        arena_printf(arena, "%s: frame %zu", nyu->images.source.path, frame.index + 1);
    return import_verify(sample, (const char *[]){name, name, name, name}, arena, error);
}

static bool find_map(const Nyu *nyu, const char *name, Arena *arena, MatArray *map, Error *error) {
    const size_t *wanted = nyu->images.shape;
    if (!mat_find(nyu->images.source, name, arena, map, error))
        return false;
    if (map->shape[0] != wanted[0] || map->shape[1] != wanted[1] || map->shape[2] != wanted[3] ||
        map->shape[3] != 1)
        return fail(error, "%s: `%s` must be %zu x %zu x %zu, to match `images`", map->source.path,
                    name, wanted[0], wanted[1], wanted[3]);
    return true;
}

static bool open_frames(Nyu *nyu, MatFile file, Arena *arena, Error *error) {
    if (!mat_find(file, "images", arena, &nyu->images, error))
        return false;
    const size_t *shape = nyu->images.shape;
    if (shape[2] != 3)
        return fail(error, "%s: `images` must be rows x columns x 3 x frames", file.path);
    if (!raster_check_size(shape[1], shape[0], error))
        return fail_in(error, "%s: `images`", file.path);
    nyu->height = (int)shape[0];
    nyu->width = (int)shape[1];
    nyu->scenes = mat_texts(file, "scenes", shape[3], arena);
    nyu->segmented = mat_has(file, "labels");
    return find_map(nyu, "depths", arena, &nyu->depths, error) &&
           (!nyu->segmented || (find_map(nyu, "labels", arena, &nyu->labels, error) &&
                                find_map(nyu, "instances", arena, &nyu->instances, error)));
}

static bool add_split(Nyu *nyu, MatFile file, const char *name, const char *folder, Arena *arena,
                      Error *error) {
    MatArray list;
    float *numbers;
    if (!mat_find(file, name, arena, &list, error) ||
        !mat_slice(&list, 2, 0, arena, &numbers, error))
        return false;
    size_t frames = nyu->images.shape[3];
    for (size_t i = 0; i < list.shape[0] * list.shape[1]; i++) {
        if (!(numbers[i] >= 1 && numbers[i] <= (float)frames))
            return fail(error, "%s: `%s` names frame %g, but the frames are 1 to %zu", file.path,
                        name, numbers[i], frames);
        PUSH(arena, nyu->frames, (Frame){(size_t)numbers[i] - 1, folder});
    }
    return true;
}

static bool choose_frames(Nyu *nyu, const MatFile *splits, NyuSplit split, Arena *arena,
                          Error *error) {
    if (splits) {
        bool both = split == SPLIT_BOTH;
        return (split == SPLIT_TEST ||
                add_split(nyu, *splits, "trainNdxs", both ? "train/" : "", arena, error)) &&
               (split == SPLIT_TRAIN ||
                add_split(nyu, *splits, "testNdxs", both ? "test/" : "", arena, error));
    }
    for (size_t i = 0; i < nyu->images.shape[3]; i++)
        PUSH(arena, nyu->frames, (Frame){i, ""});
    return true;
}

bool import_nyu(const ImportSettings *settings, Arena *arena, Import *import, Error *error) {
    size_t count = settings->source_count;
    if (count > 2 || (count == 1 && settings->split != SPLIT_BOTH))
        return fail_usage(
            error, "import nyu takes nyu_depth_v2_labeled.mat and, for the splits, splits.mat");
    MatFile files[2] = {{0}};
    for (size_t i = 0; i < count; i++)
        if (!mat_open(settings->sources[i], arena, &files[i], error))
            return false;
    int labelled = count == 2 && mat_has(files[1], "images");
    Nyu *nyu = NEW_ZERO(arena, Nyu, 1);
    if (!open_frames(nyu, files[labelled], arena, error) ||
        !choose_frames(nyu, count == 2 ? &files[!labelled] : NULL, settings->split, arena, error))
        return false;
    *import = (Import){nyu->frames.count, make_frame, nyu, NULL};
    return true;
}
