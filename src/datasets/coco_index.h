/* An index of COCO's and InstaOrder's files. They run to hundreds of megabytes, and as a tree would
 * take ten times that, so each item is kept as its stretch of text and parsed again when needed. */
#pragma once

#include "data/json.h"

typedef enum { COCO_IMAGE, COCO_INSTANCE, COCO_ORDERS } CocoKind;

typedef struct {
    const char *image; /* the image's id, as text */
    CocoKind kind;
    size_t place; /* among all items */
    const char *file;
    Bytes text;
} CocoItem;

typedef struct {
    LIST(CocoItem) items;
    LIST(size_t) images; /* where each image is in `items`; its annotations follow it */
} CocoIndex;

/* The index keeps pointers to `name` and into `file`. */
bool coco_index_add(CocoIndex *index, const char *name, Bytes file, Arena *arena, Error *error);
/* Groups the items by image. */
bool coco_index_finish(CocoIndex *index, Arena *arena, Error *error);

static inline const CocoItem *coco_image(const CocoIndex *index, size_t image) {
    return &index->items.items[index->images.items[image]];
}

/* An id, whether written as a number or as a string. NULL for anything else. */
const char *coco_id(const json_t *value, Arena *arena);
