#include "datasets/coco_photos.h"

#include "base/file.h"
#include "data/names.h"
#include "data/walk.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    const char *const *folders;
    size_t folder_count;
    Arena *arena, *scratch;
    /* Every file under the folders, once a name has needed them. */
    LIST(CocoPhoto) files;
    json_t *by_base; /* a place in `files`, or null if several have that base name */
    const char *walking;
} Finder;

static void note_file(void *context, const char *name, size_t size) {
    (void)size;
    Finder *finder = context;
    const char *base = path_base(name);
    json_t *place = json_object_get(finder->by_base, base)
                        ? json_null()
                        : json_integer((json_int_t)finder->files.count);
    if (json_object_set_new_nocheck(finder->by_base, base, place))
        out_of_memory();
    name = arena_printf(finder->arena, "%s", name);
    PUSH(finder->arena, finder->files,
         (CocoPhoto){path_join(finder->walking, name, finder->arena), name});
}

static bool find_by_base(Finder *finder, const char *name, CocoPhoto *photo, Error *error) {
    if (!finder->by_base) {
        finder->by_base = json_keep(finder->arena, json_object());
        for (size_t i = 0; i < finder->folder_count; i++) {
            finder->walking = finder->folders[i];
            if (!folder_walk(finder->walking, finder->arena, note_file, finder, error))
                return false;
        }
    }
    const json_t *place = json_object_get(finder->by_base, path_base(name));
    if (!finder->files.count || !json_is_integer(place))
        return fail(
            error, "its photograph, %s, is not in %s%s, and %s: give the folder that holds it",
            name, finder->folders[0], finder->folder_count > 1 ? " or the other folders" : "",
            place ? "several files below have its base name" : "no file below has its base name");
    *photo = finder->files.items[json_integer_value(place)];
    return true;
}

static bool find_photo(Finder *finder, const CocoItem *image, CocoPhoto *photo, Error *error) {
    arena_reset(finder->scratch);
    const json_t *json = json_parse(image->text, finder->scratch, error);
    const char *name;
    if (!json || !json_fields(json, error, "{s:s}", "file_name", &name))
        return false;
    name = name_normalise(name, finder->arena);
    for (const char *ending = name; *ending;
         ending += strcspn(ending, "/"), ending += *ending == '/')
        for (size_t i = 0; !name_escapes(ending) && i < finder->folder_count; i++)
            if (!access(path_join(finder->folders[i], ending, finder->scratch), F_OK)) {
                *photo = (CocoPhoto){path_join(finder->folders[i], ending, finder->arena), ending};
                return true;
            }
    return find_by_base(finder, name, photo, error);
}

const CocoPhoto *coco_find_photos(const CocoIndex *index, const char *const *folders,
                                  size_t folder_count, Arena *arena, Error *error) {
    Finder finder = {folders, folder_count, arena, .scratch = arena_child(arena)};
    CocoPhoto *photos = NEW(arena, CocoPhoto, index->images.count);
    for (size_t i = 0; i < index->images.count; i++) {
        const CocoItem *image = coco_image(index, i);
        if (!find_photo(&finder, image, &photos[i], error)) {
            error_locate(error, "%s: image %s", image->file, image->image);
            return NULL;
        }
    }
    return photos;
}
