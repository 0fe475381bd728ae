#include "image/image.h"

#include "base/input_limits.h"

bool raster_check_size(size_t width, size_t height, Error *error) {
    if (!width || !height)
        return fail(error, "has no pixels");
    if (width > LIMIT_SIDE || height > LIMIT_SIDE || width * height > LIMIT_PIXELS)
        return fail(error, "is %zux%zu, past the limit of %d pixels and %d a side", width, height,
                    LIMIT_PIXELS, LIMIT_SIDE);
    return true;
}
