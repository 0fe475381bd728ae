/* One photograph's objects in JSON: COCO's results or annotations, SA-1B's, or SAM's own list. */
#pragma once

#include "data/object_sink.h"

/* An object is named FILE#ID by its annotation's `id`, or without one FILE[PLACE]. */
bool coco_objects_read(SampleFile file, const ObjectSink *sink, Arena *arena, Error *error);
