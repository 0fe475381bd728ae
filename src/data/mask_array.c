#include "data/mask_array.h"

#include "image/orient.h"

#include <string.h>

static bool has_sides(const size_t *shape, const Sample *sample) {
    size_t width = (size_t)sample->width, height = (size_t)sample->height;
    return (shape[0] == height && shape[1] == width) || (shape[0] == width && shape[1] == height);
}

/* PyTorch's masks have an axis of one channel. */
static void drop_single_axes(Array *array) {
    for (int axis = array->rank - 1; axis >= 0 && array->rank > 2; axis--)
        if (array->shape[axis] == 1)
            memmove(array->shape + axis, array->shape + axis + 1,
                    (size_t)(--array->rank - axis) * sizeof *array->shape);
}

bool mask_array_open(Bytes file, const Sample *sample, Arena *arena, MaskArray *stack,
                     Error *error) {
    Array *array = &stack->array;
    if (!npy_decode(file, arena, array, error))
        return false;
    drop_single_axes(array);
    if (array->rank != 2 && array->rank != 3)
        return fail(error, "has %d dimensions, but must be a mask or a stack of masks",
                    array->rank);
    stack->interleaved =
        array->rank == 3 && !has_sides(array->shape + 1, sample) && has_sides(array->shape, sample);
    stack->count = array->rank == 2 ? 1 : array->shape[stack->interleaved ? 2 : 0];
    const size_t *sides = array->shape + (array->rank == 3 && !stack->interleaved);
    stack->height = (int)sides[0];
    stack->width = (int)sides[1];
    if (!stack->count)
        return fail(error, "holds no mask");
    return sample_map_orientation(sample, PART_SEGMENTS, stack->width, stack->height,
                                  &stack->orientation, error);
}

static Array pick_layer(const MaskArray *stack, size_t layer, Arena *arena) {
    Array picked = {stack->array.type, 1, {PIXELS(*stack)}, NULL};
    const char *items = stack->array.data;
    if (!stack->interleaved) {
        picked.data = items + layer * array_bytes(&picked);
        return picked;
    }
    size_t size = array_bytes(&picked) / PIXELS(*stack);
    char *gathered = arena_alloc(arena, PIXELS(*stack), size);
    for (size_t byte = 0; byte < size; byte++)
        for (size_t i = 0; i < picked.shape[0]; i++)
            gathered[i * size + byte] = items[(i * stack->count + layer) * size + byte];
    picked.data = gathered;
    return picked;
}

bool mask_array_layer(const MaskArray *stack, size_t layer, Arena *arena, LabelMap *mask,
                      Error *error) {
    static const float ID_LIMIT = 1 << 24; /* floats hold every id below it */
    Array picked = pick_layer(stack, layer, arena);
    float *values = NEW(arena, float, PIXELS(*stack));
    array_to_floats(&picked, values);
    LabelMap map = label_map_new(arena, stack->width, stack->height);
    int unfit = 0;
    for (size_t i = 0; i < PIXELS(map); i++) {
        map.ids[i] = (int32_t)(((values[i] >= 0) & (values[i] < ID_LIMIT)) ? values[i] : 0);
        unfit |= (float)map.ids[i] != values[i];
    }
    for (size_t i = 0; unfit && i < PIXELS(map); i++)
        if ((float)map.ids[i] != values[i])
            return fail(error,
                        "holds %g, but a mask must hold whole numbers from 0 to %.0f: threshold "
                        "any probabilities or logits first",
                        values[i], ID_LIMIT - 1);
    *mask = label_map_orient(map, stack->orientation, arena);
    return true;
}
