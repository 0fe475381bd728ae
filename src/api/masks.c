#include "api/handles.h"

#include <stdlib.h>

typedef struct {
    strata_masks *masks;
    int width, height;
    const uint8_t *inside;
    const char *name;
} Call;

static bool create(void *context, Error *error) {
    Call *call = context;
    if (!api_check_size(call->width, call->height, error))
        return fail_in(error, "the masks");
    call->masks = calloc(1, sizeof *call->masks);
    if (!call->masks)
        out_of_memory();
    call->masks->objects = objects_new(call->width, call->height, &call->masks->arena);
    return true;
}

strata_masks *strata_masks_new(int width, int height, strata_error *error) {
    Call call = {.width = width, .height = height};
    if (api_call(create, &call, error))
        return call.masks;
    strata_masks_free(call.masks);
    return NULL;
}

static bool add(void *context, Error *error) {
    const Call *call = context;
    if (!call->masks || !call->inside)
        return fail(error, "no %s were given", call->masks ? "pixels" : "masks");
    return objects_add(&call->masks->objects, call->inside, call->name, &call->masks->arena, error);
}

bool strata_masks_add(strata_masks *masks, const uint8_t *inside, const char *name,
                      strata_error *error) {
    return api_call(add, &(Call){.masks = masks, .inside = inside, .name = name}, error);
}

void strata_masks_free(strata_masks *masks) {
    if (masks)
        arena_free(&masks->arena);
    free(masks);
}

bool api_take_masks(const strata_masks *masks, const strata_options *options, Arena *arena,
                    Query *query, Error *error) {
    LabelMap map = masks->objects.map;
    if (options->segments)
        return fail(error, "give masks or `segments`, not both");
    if (map.width != query->width || map.height != query->height)
        return fail(error, "the masks are %dx%d, but the photograph is %dx%d", map.width,
                    map.height, query->width, query->height);
    size_t area = 0;
    for (size_t id = 1; id < masks->objects.masks.count; id++)
        area += masks->objects.masks.items[id].area;
    query->segments =
        (LabelMap){map.width, map.height, NEW_COPY(arena, int32_t, map.ids, PIXELS(map))};
    query->void_id = options->void_id ? *options->void_id : NO_VOID;
    return area || fail(error, "no mask covers any pixel");
}
