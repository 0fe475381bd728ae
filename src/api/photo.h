/* Photographs' files, for the rest of the library and for `strata`, whose samples may have notes.
 */
#pragma once

#include "api/handles.h"

/* As strata_photo_open, for a sample that is open. The arena owns the pixels. */
bool api_take_sample(const Sample *sample, size_t least_pixels, Arena *arena, strata_image *image,
                     strata_options *options, Error *error);

/* Fails if the options came from a panorama, and one of the tasks needs a camera. */
bool api_check_pinhole(TaskSet tasks, const strata_options *options, Error *error);
