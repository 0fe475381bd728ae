#include "model/projection.h"

#include "base/simd.h"

bool projection_load(Section section, int dims, Projection *projection, Error *error) {
    Array mean = {ARRAY_F32, 1, {dims}, NULL}, directions = {ARRAY_F32, 2, {ANY_SIZE, dims}, NULL};
    if (!section_get(section, "mean", &mean, error) ||
        !section_get(section, "directions", &directions, error))
        return false;
    if (directions.shape[0] < 1 || directions.shape[0] > (size_t)dims)
        return fail(error, "a projection of %d features has %zu components", dims,
                    directions.shape[0]);
    *projection = (Projection){dims, (int)directions.shape[0], mean.data, directions.data};
    return true;
}

void projection_save(const Projection *projection, Section section) {
    size_t dims = projection->dims, components = projection->components;
    section_put(section, "mean", (Array){ARRAY_F32, 1, {dims}, projection->mean});
    section_put(section, "directions",
                (Array){ARRAY_F32, 2, {components, dims}, projection->directions});
}

void project(const Projection *projection, const float *features, float *components) {
    size_t dims = projection->dims;
    for (int i = 0; i < projection->components; i++) {
        const float *direction = projection->directions + i * dims;
        components[i] = dot(features, direction, dims) - dot(projection->mean, direction, dims);
    }
}
