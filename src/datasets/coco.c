#include "datasets/import.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "data/names.h"
#include "datasets/coco_truth.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    CocoIndex index;
    LIST(const char *) folders;
    MapFrame frame;
} Coco;

static const char *find_photo(const Coco *coco, const char *name, Arena *arena) {
    for (size_t i = 1; i < coco->folders.count; i++) {
        const char *path = path_join(coco->folders.items[i], name, arena);
        if (!access(path, F_OK))
            return path;
    }
    return path_join(coco->folders.items[0], name, arena);
}

static bool make_image(const void *context, size_t index, Arena *arena, NewSample *sample,
                       Error *error) {
    const Coco *coco = context;
    const CocoItem *item = &coco->index.items.items[coco->index.images.items[index]];
    const char *place = arena_printf(arena, "%s: image %s", item->file, item->image);
    CocoTruth truth;
    if (!coco_truth(&coco->index, index, arena, &truth, error))
        return false;
    const char *name = name_normalise(truth.file_name, arena);
    if (name_escapes(name))
        return fail(error, "%s: its `file_name`, %s, leads outside the folder of photographs",
                    place, name);
    const char *path = find_photo(coco, name, arena);
    if (!import_file(path, PART_PHOTO, arena, sample, error))
        return fail_in(error, "%s", place);
    sample->key = path_stem(name, arena);
    if (coco->frame != FRAME_UNSTATED)
        json_object_set_new(truth.notes, "frame",
                            json_string(coco->frame == FRAME_STORED ? "stored" : "upright"));
    if (json_array_size(json_object_get(truth.notes, "instances"))) {
        sample->files[PART_SEGMENTS] = (NewFile){".seg.png", png_from_mask(truth.mask, arena)};
        sample->files[PART_NOTES] = notes_file(truth.notes, arena);
    }
    return import_verify(sample, (const char *[]){path, NULL, place, place}, arena, error);
}

bool import_coco(const ImportSettings *settings, Arena *arena, Import *import, Error *error) {
    Coco *coco = NEW_ZERO(arena, Coco, 1);
    coco->frame = settings->frame;
    for (size_t i = 0; i < settings->source_count; i++) {
        const char *path = settings->sources[i];
        Bytes file;
        if (path_is_folder(path))
            PUSH(arena, coco->folders, path);
        else if (!file_read(path, LIMIT_MEMBER_BYTES, arena, &file, error) ||
                 !coco_index_add(&coco->index, path, file, arena, error))
            return false;
    }
    if (coco->folders.count == settings->source_count)
        return fail_usage(
            error, "import coco needs COCO's JSON file, as well as the folder of photographs");
    if (!coco_index_finish(&coco->index, arena, error))
        return false;
    if (!coco->folders.count && coco->index.items.count)
        PUSH(arena, coco->folders, path_folder(coco->index.items.items[0].file, arena));
    *import = (Import){coco->index.images.count, make_image, coco};
    return true;
}
