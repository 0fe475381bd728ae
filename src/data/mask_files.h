/* The masks of one photograph, in the files that SAM, CVAT and detectors write. */
#pragma once

#include "data/object_sink.h"

/* A path is a PNG, a .npy, a JSON file, or a folder of the first two kinds. A lone file that holds
 * one map sets `labels`. Otherwise that is zeroed, and each object goes to the sink. */
bool mask_files_read(const char *const *paths, size_t count, const ObjectSink *sink, Arena *arena,
                     LabelMap *labels, Error *error);
