/* Folders of photographs and of depth maps, as a sensor's software leaves them. */
#include "base/buffer.h"
#include "base/file.h"
#include "data/names.h"
#include "data/walk.h"
#include "datasets/captures/map_file.h"
#include "datasets/captures/pairing.h"
#include "datasets/import.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const double USUAL_MOST_GAP = 0.02; /* seconds, as in TUM's own tool */

typedef enum { PHOTOS, MAPS, MASKS, FILE_KINDS, ANY_KIND = FILE_KINDS } FileRole;

typedef struct {
    Arena *arena;
    FileRole expected;          /* of the folder being walked */
    TextList names[FILE_KINDS]; /* within their folders */
} Finder;

static void note_file(void *context, const char *name, size_t size) {
    (void)size;
    Finder *finder = context;
    int role = name_parts(name).role;
    FileRole kind = finder->expected;
    if (kind == ANY_KIND)
        kind = path_speaks_of_mask(name) ? MASKS : path_speaks_of_depth(name) ? MAPS : PHOTOS;
    /* A mask among photographs and maps may as well be of objects. */
    bool is_stray_mask =
        kind == MASKS && finder->expected == ANY_KIND && !path_speaks_of_depth(name);
    if (role != ROLE_IGNORED && !is_stray_mask &&
        (kind == PHOTOS ? role == PART_PHOTO : name_is_of_map(name)))
        PUSH(finder->arena, finder->names[kind], arena_printf(finder->arena, "%s", name));
}

static bool find_files(const char *folder, FileRole expected, Finder *finder, Error *error) {
    finder->expected = expected;
    return (path_is_folder(folder) || fail(error, "%s: is not a folder", folder)) &&
           folder_walk(folder, finder->arena, note_file, finder, error);
}

typedef struct {
    size_t count;
    const char *example;
} Leftovers;

typedef struct {
    const ImportSettings *settings;
    Arena *arena;
    Captures captures;
    Leftovers unpaired[FILE_KINDS];
    const char *method;
} Frames;

static void leave_out(Frames *frames, FileRole kind, const char *folder, const char *name) {
    if (!frames->unpaired[kind].count++)
        frames->unpaired[kind].example = path_join(folder, name, frames->arena);
}

/* Every capture's folder may be called rgb, so the two above it are part of the name. */
static const char *scene_prefix(const char *folder, Arena *arena) {
    char real[PATH_MAX];
    const char *path = realpath(folder, real) ? real : folder, *start = path + strlen(path);
    for (int parts = 3; start > path && parts;)
        parts -= *--start == '/';
    return arena_printf(arena, "%s", start + (*start == '/'));
}

static bool add_pairs(Frames *frames, const char *const folders[FILE_KINDS], const TextList *names,
                      Error *error) {
    const ImportSettings *settings = frames->settings;
    Arena *arena = frames->arena;
    double gap = settings->most_gap ? settings->most_gap : USUAL_MOST_GAP;
    Pairing pairs = pair_files(names[PHOTOS], names[MAPS], gap, arena);
    if (settings->conversion.preset == PRESET_SUN) { /* whose two files have unrelated names */
        Pairing lone = pair_lone_files(names[PHOTOS], names[MAPS], arena);
        pairs = lone.count > pairs.count ? lone : pairs;
    }
    if (!pairs.count)
        return fail(
            error,
            "%s: none of its %zu photographs pairs with one of the %zu depth maps in %s, by "
            "name, by number or by a time stamp within %g s (--max-gap). `import list` takes any "
            "pairs",
            folders[PHOTOS], names[PHOTOS].count, names[MAPS].count, folders[MAPS], gap);
    frames->method = pairs.method;
    const size_t *masks = pair_files(names[MAPS], names[MASKS], gap, arena).partners;
    bool *used = NEW_ZERO(arena, bool, names[MAPS].count);
    const char *prefix = scene_prefix(folders[PHOTOS], arena);
    for (size_t i = 0; i < names[PHOTOS].count; i++) {
        const char *photo = names[PHOTOS].items[i];
        size_t map = pairs.partners[i];
        if (map == UNPAIRED) {
            leave_out(frames, PHOTOS, folders[PHOTOS], photo);
            continue;
        }
        used[map] = true;
        const char *scene =
            name_normalise(path_join(prefix, path_folder(photo, arena), arena), arena);
        Capture capture = {.paths = {path_join(folders[PHOTOS], photo, arena),
                                     path_join(folders[MAPS], names[MAPS].items[map], arena)},
                           .notes = json_keep(arena, json_pack("{s:o}", "scene", json_name(scene))),
                           .conversion = settings->conversion};
        if (masks[map] != UNPAIRED)
            capture.validity = path_join(folders[MASKS], names[MASKS].items[masks[map]], arena);
        else if (names[MASKS].count || settings->depth_masks)
            return fail(error, "%s: has no validity mask of its own in %s",
                        capture.paths[PART_DEPTH], folders[MASKS]);
        PUSH(arena, frames->captures, capture);
    }
    for (size_t i = 0; i < names[MAPS].count; i++)
        if (!used[i])
            leave_out(frames, MAPS, folders[MAPS], names[MAPS].items[i]);
    return true;
}

static bool add_folders(Frames *frames, const char *photos, const char *maps, Error *error) {
    const char *masks = frames->settings->depth_masks;
    const char *const folders[] = {photos, maps, masks ? masks : maps};
    Finder finder = {.arena = frames->arena};
    if (!(path_is_same(photos, maps) ? find_files(photos, ANY_KIND, &finder, error)
                                     : find_files(photos, PHOTOS, &finder, error) &&
                                           find_files(maps, MAPS, &finder, error)))
        return false;
    if (masks)
        finder.names[MASKS] = (TextList){0};
    return (!masks || find_files(masks, MASKS, &finder, error)) &&
           add_pairs(frames, folders, finder.names, error);
}

static bool make_frame(const void *context, size_t index, Arena *arena, NewSample *sample,
                       Error *error) {
    return capture_make(((const Frames *)context)->captures.items, index, arena, sample, error);
}

static const char *omissions(const void *context, Arena *arena) {
    const Frames *frames = context;
    Buffer text = {.arena = arena};
    buffer_printf(&text, "paired %zu by %s", frames->captures.count, frames->method);
    for (FileRole kind = PHOTOS; kind <= MAPS; kind++) {
        Leftovers left = frames->unpaired[kind];
        if (left.count)
            buffer_printf(&text, "; left %zu %s%s unpaired, such as %s", left.count,
                          kind == PHOTOS ? "photograph" : "depth map", left.count > 1 ? "s" : "",
                          left.example);
    }
    return text.data;
}

bool import_frames(const ImportSettings *settings, Arena *arena, Import *import, Error *error) {
    size_t count = settings->source_count;
    if (count > 1 && count % 2)
        return fail_usage(
            error,
            "import frames takes one folder, or folders of photographs and of depth maps in turn");
    if (count > 2 && settings->depth_masks)
        return fail_usage(error, "--depth-masks goes with one folder of depth maps");
    Frames *frames = NEW(arena, Frames, 1);
    *frames = (Frames){.settings = settings, .arena = arena};
    for (size_t i = 0; i < count; i += 2)
        if (!add_folders(frames, settings->sources[i], settings->sources[i + (count > 1)], error))
            return false;
    *import = (Import){frames->captures.count, make_frame, frames, omissions};
    return captures_assign_keys(frames->captures, arena, error);
}
