#include "datasets/import.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/input_limits.h"
#include "data/names.h"
#include "datasets/coco_photos.h"
#include "datasets/coco_truth.h"

typedef struct {
    CocoIndex index;
    const CocoPhoto *photos;
    MapFrame frame;
    bool keep_crowds;
    size_t *outcomes; /* of the annotations on the images made so far */
} Coco;

static const char *describe_omissions(const size_t outcomes[COCO_OUTCOMES], Arena *arena) {
    static const char *const reasons[] = {[COCO_CROWD] = "marked `iscrowd`, which --crowds keeps",
                                          [COCO_NO_MASK] = "without a mask",
                                          [COCO_COVERED] = "wholly covered by others"};
    Buffer text = {.arena = arena};
    for (int outcome = COCO_KEPT + 1; outcome < COCO_OUTCOMES; outcome++)
        if (outcomes[outcome])
            buffer_printf(&text, "%s %zu %s",
                          text.size ? ";" : "annotations left out:", outcomes[outcome],
                          reasons[outcome]);
    return text.data;
}

static const char *omissions(const void *coco, Arena *arena) {
    return describe_omissions(((const Coco *)coco)->outcomes, arena);
}

/* Before anything is written. The first image usually settles it. */
static bool check_something_is_kept(const Coco *coco, Arena *arena, Error *error) {
    size_t outcomes[COCO_OUTCOMES] = {0};
    Arena *scratch = arena_child(arena);
    for (size_t i = 0; !outcomes[COCO_KEPT] && i < coco->index.images.count; i++) {
        CocoTruth truth;
        if (!coco_truth(&coco->index, i, coco->keep_crowds, scratch, &truth, error))
            return false;
        for (int outcome = 0; outcome < COCO_OUTCOMES; outcome++)
            outcomes[outcome] += truth.outcomes[outcome];
        arena_reset(scratch);
    }
    const char *omitted = describe_omissions(outcomes, arena);
    return outcomes[COCO_KEPT] || !omitted ||
           fail(error, "%s: would give no segment at all: %s", coco_image(&coco->index, 0)->file,
                omitted);
}

static bool make_image(const void *context, size_t index, Arena *arena, NewSample *sample,
                       Error *error) {
    const Coco *coco = context;
    const CocoItem *item = coco_image(&coco->index, index);
    const char *place = arena_printf(arena, "%s: image %s", item->file, item->image);
    const char *path = coco->photos[index].path;
    CocoTruth truth;
    if (!coco_truth(&coco->index, index, coco->keep_crowds, arena, &truth, error))
        return false;
    for (int outcome = 0; outcome < COCO_OUTCOMES; outcome++)
#pragma omp atomic
        coco->outcomes[outcome] += truth.outcomes[outcome];
    if (!import_file(path, PART_PHOTO, arena, sample, error))
        return fail_in(error, "%s", place);
    sample->key = path_stem(coco->photos[index].name, arena);
    if (coco->frame != FRAME_UNSTATED)
        json_object_set_new(truth.notes, "frame",
                            json_string(coco->frame == FRAME_STORED ? "stored" : "upright"));
    if (truth.outcomes[COCO_KEPT]) {
        sample->files[PART_SEGMENTS] = (NewFile){".seg.png", png_from_mask(truth.mask, arena)};
        sample->files[PART_NOTES] = notes_file(truth.notes, arena);
    }
    return import_verify(sample, (const char *[]){path, NULL, place, place}, arena, error);
}

bool import_coco(const ImportSettings *settings, Arena *arena, Import *import, Error *error) {
    Coco *coco = NEW_ZERO(arena, Coco, 1);
    coco->frame = settings->frame;
    coco->keep_crowds = settings->crowds;
    coco->outcomes = NEW_ZERO(arena, size_t, COCO_OUTCOMES);
    LIST(const char *) folders = {0};
    for (size_t i = 0; i < settings->source_count; i++) {
        const char *path = settings->sources[i];
        Bytes file;
        if (path_is_folder(path))
            PUSH(arena, folders, path);
        else if (!file_read(path, LIMIT_MEMBER_BYTES, arena, &file, error) ||
                 !coco_index_add(&coco->index, path, file, arena, error))
            return false;
    }
    if (folders.count == settings->source_count)
        return fail_usage(
            error, "import coco needs COCO's JSON file, as well as the folder of photographs");
    if (!coco_index_finish(&coco->index, arena, error))
        return false;
    if (!folders.count && coco->index.items.count)
        PUSH(arena, folders, path_folder(coco->index.items.items[0].file, arena));
    coco->photos = coco_find_photos(&coco->index, folders.items, folders.count, arena, error);
    *import = (Import){coco->index.images.count, make_image, coco, omissions};
    return coco->photos && check_something_is_kept(coco, arena, error);
}
