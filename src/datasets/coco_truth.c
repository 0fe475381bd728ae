#include "datasets/coco_truth.h"

#include "base/numeric.h"
#include "data/coco_mask.h"
#include "image/orient.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Keeps the table of pairs small. */
enum { MOST_INSTANCES = 4096 };

/* What InstaOrder says of two instances, the first against the second. */
enum { NEARER = 1, DEPTH_GIVEN = 2, HIDES = 4, RANGES_OVERLAP = 8 };

typedef struct {
    const char *annotation;
    json_t *json;
    Runs runs;
    size_t area;
    int32_t id;
    bool crowd; /* and to be left out */
} Instance;

typedef struct {
    Arena *arena;
    Size size;
    bool keep_crowds;
    LIST(Instance) instances;
    uint8_t *relations; /* by id; NULL when InstaOrder has nothing on this image */
} Scene;

static uint8_t *relation(const Scene *scene, int32_t first, int32_t second) {
    return &scene->relations[(size_t)(first - 1) * scene->instances.count + (second - 1)];
}

static bool hides(const Scene *scene, int32_t front, int32_t behind) {
    return scene->relations && *relation(scene, front, behind) & HIDES &&
           !(*relation(scene, behind, front) & HIDES);
}

static bool is_set(const json_t *json, const char *flag) {
    const json_t *value = json_object_get(json, flag);
    return json_is_true(value) || json_number_value(value) != 0;
}

static bool read_image(Scene *scene, const json_t *json, Error *error) {
    json_int_t width, height;
    if (!json_whole(json_object_get(json, "width"), &width) ||
        !json_whole(json_object_get(json, "height"), &height))
        return fail(error, "its `width` and `height` must be whole numbers");
    if (!raster_check_size((size_t)MAX(width, 0), (size_t)MAX(height, 0), error))
        return false;
    scene->size = (Size){(int)width, (int)height};
    return true;
}

static bool read_instance(Scene *scene, json_t *json, Error *error) {
    if (scene->instances.count == MOST_INSTANCES)
        return fail(error, "is past the limit of %d annotations", MOST_INSTANCES);
    Instance instance = {.annotation = coco_id(json_object_get(json, "id"), scene->arena),
                         .json = json,
                         .id = (int32_t)scene->instances.count + 1,
                         .crowd = !scene->keep_crowds && is_set(json, "iscrowd")};
    if (!instance.annotation)
        return fail(error, "an annotation has no `id`");
    if (!coco_mask_runs(json_object_get(json, "segmentation"), scene->size, scene->arena,
                        &instance.runs, error))
        return fail_in(error, "annotation %s", instance.annotation);
    for (size_t i = 0; i < instance.runs.count; i++)
        instance.area += instance.runs.items[i].end - instance.runs.items[i].start;
    PUSH(scene->arena, scene->instances, instance);
    return true;
}

static bool read_place(const char **text, const int32_t *ids, size_t count, int32_t *id) {
    char *end;
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    size_t place = strtoul(*text, &end, 10);
    *text = end + strspn(end, " ");
    *id = place < count ? ids[place] : 0;
    return *id != 0;
}

/* "0<2", "0=2" or "0<2 & 2<0". The numbers are places in `ids`. Each '<' marks its pair with
 * `before`, and each pair gets `both_ways`. */
static bool read_order(Scene *scene, const char *text, int before, int both_ways,
                       const int32_t *ids, size_t count) {
    do {
        int32_t first, second;
        if (!read_place(&text, ids, count, &first) || (*text != '<' && *text != '='))
            return false;
        bool tie = *text++ == '=';
        if (!read_place(&text, ids, count, &second))
            return false;
        if (!tie)
            *relation(scene, first, second) |= before;
        *relation(scene, first, second) |= both_ways;
        *relation(scene, second, first) |= both_ways;
    } while (*text == '&' && ++text);
    return !*text;
}

static bool read_orders(Scene *scene, const json_t *json, Error *error) {
    const json_t *named = json_object_get(json, "instance_ids");
    size_t count = json_array_size(named), known = scene->instances.count;
    int32_t *ids = NEW_ZERO(scene->arena, int32_t, count);
    for (size_t i = 0; i < count; i++) {
        const char *annotation = coco_id(json_array_get(named, i), scene->arena);
        for (size_t j = 0; annotation && j < known; j++)
            if (!strcmp(annotation, scene->instances.items[j].annotation))
                ids[i] = scene->instances.items[j].id;
        if (!ids[i])
            return fail(error, "`instance_ids` names annotation %s, which the image does not have",
                        annotation ? annotation : "?");
    }
    if (!scene->relations)
        scene->relations = NEW_ZERO(scene->arena, uint8_t, known * known);
    for (int of_depth = 0; of_depth < 2; of_depth++) {
        const json_t *items = json_object_get(json, of_depth ? "depth" : "occlusion");
        for (size_t i = 0; i < json_array_size(items); i++) {
            const json_t *item = json_array_get(items, i);
            const char *text;
            if (!json_fields(item, error, "{s:s}", "order", &text))
                return false;
            int depth_marks = DEPTH_GIVEN | (is_set(item, "overlap") ? RANGES_OVERLAP : 0);
            if (!read_order(scene, text, of_depth ? NEARER : HIDES, of_depth ? depth_marks : 0, ids,
                            count))
                return fail(error, "the order \"%s\" is malformed, or is outside `instance_ids`",
                            text);
        }
    }
    return true;
}

static int largest_first(const void *first, const void *second) {
    const Instance *a = first, *b = second;
    return a->area != b->area ? COMPARE(b->area, a->area) : COMPARE(a->id, b->id);
}

static LabelMap paint(const Scene *scene) {
    size_t count = scene->instances.count;
    Instance *sorted = NEW_COPY(scene->arena, Instance, scene->instances.items, count);
    qsort(sorted, count, sizeof *sorted, largest_first);
    LabelMap columns = label_map_new(scene->arena, scene->size.height, scene->size.width);
    memset(columns.ids, 0, PIXELS(columns) * sizeof *columns.ids);
    for (const Instance *instance = sorted; instance < sorted + count; instance++)
        for (size_t i = 0; !instance->crowd && i < instance->runs.count; i++)
            for (size_t at = instance->runs.items[i].start; at < instance->runs.items[i].end; at++)
                if (!columns.ids[at] || !hides(scene, columns.ids[at], instance->id))
                    columns.ids[at] = instance->id;
    return label_map_orient(columns, ORIENTATION_TRANSPOSED, scene->arena);
}

/* Of two instances whose ranges of depth overlap, the nearer may be the hidden one, as is a table
 * that reaches forward from under a cup. */
static bool in_front(const Scene *scene, int32_t front, int32_t behind) {
    uint8_t said = *relation(scene, front, behind), reverse = *relation(scene, behind, front);
    if (!(said & DEPTH_GIVEN) || (said & RANGES_OVERLAP && (said | reverse) & HIDES))
        return hides(scene, front, behind);
    return said & NEARER && !(reverse & NEARER);
}

static void describe(const Scene *scene, CocoTruth *truth) {
    LabelMap mask = truth->mask;
    int32_t count = (int32_t)scene->instances.count;
    bool *visible = NEW_ZERO(scene->arena, bool, count + 1);
    for (size_t i = 0; i < PIXELS(mask); i++)
        visible[mask.ids[i]] = true;
    json_t *instances = json_keep(scene->arena, json_array()),
           *order = json_keep(scene->arena, json_array());
    for (int32_t id = 1; id <= count; id++) {
        const Instance *instance = &scene->instances.items[id - 1];
        truth->outcomes[visible[id]       ? COCO_KEPT
                        : !instance->area ? COCO_NO_MASK
                        : instance->crowd ? COCO_CROWD
                                          : COCO_COVERED]++;
        if (!visible[id])
            continue;
        const json_t *json = instance->json;
        json_array_append_new(instances, json_pack("{s:i, s:O, s:O*}", "id", id, "annotation",
                                                   json_object_get(json, "id"), "category_id",
                                                   json_object_get(json, "category_id")));
        for (int32_t other = 1; scene->relations && other <= count; other++)
            if (visible[other] && in_front(scene, id, other))
                json_array_append_new(order, json_pack("[i, i]", id, other));
    }
    truth->notes =
        json_keep(scene->arena, json_pack("{s:i, s:O, s:O*}", "void", 0, "instances", instances,
                                          "order", json_array_size(order) ? order : NULL));
}

bool coco_truth(const CocoIndex *index, size_t image, bool keep_crowds, Arena *arena,
                CocoTruth *truth, Error *error) {
    size_t end =
        image + 1 < index->images.count ? index->images.items[image + 1] : index->items.count;
    Scene scene = {.arena = arena, .keep_crowds = keep_crowds};
    for (size_t i = index->images.items[image]; i < end; i++) {
        const CocoItem *item = &index->items.items[i];
        json_t *json = json_parse(item->text, arena, error);
        if (!json || !(item->kind == COCO_IMAGE      ? read_image(&scene, json, error)
                       : item->kind == COCO_INSTANCE ? read_instance(&scene, json, error)
                                                     : read_orders(&scene, json, error)))
            return fail_in(error, "%s: image %s", item->file, item->image);
    }
    *truth = (CocoTruth){.mask = paint(&scene)};
    describe(&scene, truth);
    return true;
}
