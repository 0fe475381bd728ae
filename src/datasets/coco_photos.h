/* Finding the photographs that a COCO file names. Labelling tools write their own storage paths. */
#pragma once

#include "datasets/coco_index.h"

typedef struct {
    const char *path;
    const char *name; /* within its folder */
} CocoPhoto;

/* One for each of the index's images: the file at the longest ending of its `file_name` in one of
 * the folders, else the only file under them that has its base name. */
const CocoPhoto *coco_find_photos(const CocoIndex *index, const char *const *folders,
                                  size_t folder_count, Arena *arena, Error *error);
