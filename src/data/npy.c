#include "data/npy.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "base/simd.h"
#include "image/codec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

static const char magic[] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};
enum { PREAMBLE = sizeof magic + 4, LONGEST_HEADER = 1 << 16 };

/* NumPy's kind and size. */
static const char *const type_codes[] = {
    [ARRAY_U8] = "u1",  [ARRAY_I8] = "i1",  [ARRAY_U16] = "u2", [ARRAY_I16] = "i2",
    [ARRAY_I32] = "i4", [ARRAY_F16] = "f2", [ARRAY_F32] = "f4", [ARRAY_F64] = "f8",
    [ARRAY_U32] = "u4", [ARRAY_I64] = "i8", [ARRAY_U64] = "u8", [ARRAY_BOOL] = "b1",
};

static size_t item_size(const Array *array) {
    return (size_t)(type_codes[array->type][1] - '0');
}

size_t array_count(const Array *array) {
    size_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

size_t array_bytes(const Array *array) {
    return array_count(array) * item_size(array);
}

bool npy_is(Bytes file) {
    return file.size >= sizeof magic && !memcmp(file.data, magic, sizeof magic);
}

Bytes npy_encode(const Array *array, Arena *arena) {
    return npy_encode_at(array, 0, arena);
}

static Buffer header_of(const Array *array, size_t offset, Arena *arena) {
    Buffer file = {.arena = arena};
    buffer_append(&file, magic, sizeof magic);
    buffer_append(&file, "\1\0\0", PREAMBLE - sizeof magic);
    buffer_printf(&file, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                  item_size(array) == 1 ? '|' : NATIVE_ORDER, type_codes[array->type]);
    for (int axis = 0; axis < array->rank; axis++)
        buffer_printf(&file, "%s%zu", axis ? ", " : "", array->shape[axis]);
    buffer_printf(&file, "%s), }", array->rank == 1 ? "," : "");
    buffer_printf(&file, "%*s",
                  (int)(round_up(offset + file.size + 1, ARENA_ALIGNMENT) - offset - file.size),
                  "\n");
    file.data[PREAMBLE - 2] = (char)(file.size - PREAMBLE); /* under 256 at any rank */
    return file;
}

Bytes npy_encode_at(const Array *array, size_t offset, Arena *arena) {
    Buffer file = header_of(array, offset, arena);
    buffer_append(&file, array->data, array_bytes(array));
    return buffer_bytes(&file);
}

typedef struct {
    bool swapped, column_major;
} Layout;

/* The header is a Python dictionary. Returns where a key's value starts, or "". */
static const char *header_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    found += strspn(found, "'\" ");
    return *found == ':' ? found + 1 + strspn(found + 1, " ") : "";
}

static bool parse_type(const char *value, Array *array, Layout *layout, Error *error) {
    if (strlen(value) >= 5 && strchr("<>|=", value[1]) && value[4] == value[0])
        for (size_t type = 0; type < COUNT_OF(type_codes); type++)
            if (!strncmp(value + 2, type_codes[type], 2)) {
                array->type = (ArrayType)type;
                layout->swapped = strchr("<>", value[1]) && value[1] != NATIVE_ORDER;
                return true;
            }
    return fail(error, "the .npy holds an unsupported type, %.*s",
                (int)MIN(strcspn(value, ",}"), 20), value);
}

static bool parse_shape(const char *value, Array *array, Error *error) {
    if (*value != '(')
        return fail(error, "the .npy header has no shape");
    size_t bytes = item_size(array);
    for (value++; *(value += strspn(value, ", L")) != ')';) {
        if (!isdigit((unsigned char)*value))
            return fail(error, "the .npy header has a malformed shape");
        if (array->rank == ARRAY_MAX_RANK)
            return fail(error, "the .npy has more than %d dimensions", ARRAY_MAX_RANK);
        char *end;
        size_t size = strtoull(value, &end, 10);
        if (size > INT32_MAX || __builtin_mul_overflow(bytes, MAX(size, 1), &bytes))
            return fail(error, "the .npy's shape is past the limit of what can be held");
        array->shape[array->rank++] = size;
        value = end;
    }
    return true;
}

/* Copies the items into C order and the machine's byte order. */
static void rearrange(Array *array, Layout layout, Arena *arena) {
    size_t size = item_size(array), count = array_count(array);
    size_t strides[ARRAY_MAX_RANK], place[ARRAY_MAX_RANK] = {0}, stride = size, offset = 0;
    for (int i = 0; i < array->rank; i++) {
        int axis = layout.column_major ? i : array->rank - 1 - i;
        strides[axis] = stride;
        stride *= array->shape[axis];
    }
    const uint8_t *stored = array->data;
    uint8_t *items = arena_alloc(arena, count, size);
    for (size_t i = 0; i < count; i++) {
        for (size_t byte = 0; byte < size; byte++)
            items[i * size + byte] = stored[offset + (layout.swapped ? size - 1 - byte : byte)];
        for (int axis = array->rank - 1; axis >= 0; axis--) {
            offset += strides[axis];
            if (++place[axis] < array->shape[axis])
                break;
            offset -= place[axis] * strides[axis];
            place[axis] = 0;
        }
    }
    array->data = items;
}

bool npy_decode(Bytes file, Arena *arena, Array *array, Error *error) {
    const uint8_t *bytes = file.data;
    if (file.size < PREAMBLE + 2 || !npy_is(file))
        return fail(error, "is not a NumPy .npy file");
    int version = bytes[sizeof magic];
    if (version < 1 || version > 3)
        return fail(error, "is a .npy of the unknown version %d", version);
    size_t start = version == 1 ? PREAMBLE : PREAMBLE + 2, length = 0;
    for (size_t i = start; i > PREAMBLE - 2; i--)
        length = length << 8 | bytes[i - 1];
    if (length > file.size - start || length > LONGEST_HEADER)
        return fail(error, "the .npy header is cut short or damaged");
    const char *header = arena_printf(arena, "%.*s", (int)length, (const char *)bytes + start);
    const char *order = header_value(header, "fortran_order");
    Layout layout = {.column_major = !strncmp(order, "True", 4)};
    if (!layout.column_major && strncmp(order, "False", 5) != 0)
        return fail(error, "the .npy header has no memory order");
    *array = (Array){.data = bytes + start + length};
    if (!parse_type(header_value(header, "descr"), array, &layout, error) ||
        !parse_shape(header_value(header, "shape"), array, error))
        return false;
    if (array_bytes(array) > file.size - start - length)
        return fail(error, "the .npy is cut short: its shape needs %zu bytes, and it has %zu",
                    array_bytes(array), file.size - start - length);
    if (layout.swapped || layout.column_major || (uintptr_t)array->data % item_size(array))
        rearrange(array, layout, arena);
    return true;
}

Bytes npy_from_plane(Plane plane, Arena *arena) {
    return npy_encode(&(Array){ARRAY_F32, 2, {plane.height, plane.width}, plane.values}, arena);
}

/* The header may have no other key, so its layout is the mark: the padding is inside the braces. */
static const char prediction_mark[] = {' ', ' ', '}', '\n'};

bool npy_is_prediction(Bytes file) {
    if (file.size < PREAMBLE || !npy_is(file))
        return false;
    const uint8_t *bytes = file.data;
    size_t end = PREAMBLE + (size_t)(bytes[PREAMBLE - 2] | bytes[PREAMBLE - 1] << 8);
    return end <= file.size &&
           !memcmp(bytes + end - sizeof prediction_mark, prediction_mark, sizeof prediction_mark);
}

Plane npy_prediction_new(int width, int height, Arena *arena, Bytes *file) {
    Array array = {ARRAY_F32, 2, {height, width}, NULL};
    Buffer header = header_of(&array, 0, arena);
    *strchr(header.data + PREAMBLE, '}') = ' ';
    memcpy(header.data + header.size - sizeof prediction_mark, prediction_mark,
           sizeof prediction_mark);
    size_t size = header.size + array_bytes(&array);
    void *bytes = NEW(arena, char, size);
    *file = (Bytes){bytes, size};
    return (Plane){width, height, mempcpy(bytes, header.data, header.size)};
}

Bytes npy_from_prediction(Plane plane, Arena *arena) {
    Bytes file;
    memcpy(npy_prediction_new(plane.width, plane.height, arena, &file).values, plane.values,
           PIXELS(plane) * sizeof(float));
    return file;
}

float float_from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float magnitude =
        exponent == 31 ? (fraction ? NAN : INFINITY)
                       : ldexpf((float)(fraction + (exponent ? 1024 : 0)), MAX(exponent, 1) - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

bool array_holds_floats(const Array *array) {
    return type_codes[array->type][0] == 'f';
}

void array_to_floats(const Array *array, float *values) {
    size_t count = array_count(array);
#define CONVERT(kind, Type, convert)                                                               \
    case kind:                                                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = (float)convert(((const Type *)array->data)[i]);                            \
        break
    switch (array->type) {
        CONVERT(ARRAY_BOOL, uint8_t, !!);
        CONVERT(ARRAY_U8, uint8_t, +);
        CONVERT(ARRAY_I8, int8_t, +);
        CONVERT(ARRAY_U16, uint16_t, +);
        CONVERT(ARRAY_I16, int16_t, +);
        CONVERT(ARRAY_U32, uint32_t, +);
        CONVERT(ARRAY_I32, int32_t, +);
        CONVERT(ARRAY_U64, uint64_t, +);
        CONVERT(ARRAY_I64, int64_t, +);
        CONVERT(ARRAY_F16, uint16_t, float_from_half);
        CONVERT(ARRAY_F32, float, );
        CONVERT(ARRAY_F64, double, +);
    }
#undef CONVERT
}

bool npy_to_plane(Bytes file, Arena *arena, Plane *plane, Error *error) {
    Array array;
    if (!npy_decode(file, arena, &array, error))
        return false;
    if (!array_holds_floats(&array))
        return fail(error, "holds integers, but must hold floats in metres");
    if (array.rank != 2 && !(array.rank == 3 && array.shape[2] == 1))
        return fail(error, "has %d dimensions, but must have rows and columns", array.rank);
    if (!raster_check_size(array.shape[1], array.shape[0], error))
        return false;
    *plane = plane_new(arena, (int)array.shape[1], (int)array.shape[0]);
    array_to_floats(&array, plane->values);
    return true;
}

KERNEL static bool all_finite(const Array *array) {
    size_t count = array_count(array);
    int faults = 0;
    if (array->type == ARRAY_F16)
        for (size_t i = 0; i < count; i++)
            faults |= (((const uint16_t *)array->data)[i] & 0x7c00) == 0x7c00;
    if (array->type == ARRAY_F32)
        for (size_t i = 0; i < count; i++)
            faults |= !isfinite(((const float *)array->data)[i]);
    if (array->type == ARRAY_F64)
        for (size_t i = 0; i < count; i++)
            faults |= !isfinite(((const double *)array->data)[i]);
    return !faults;
}

bool array_is_finite(const Array *array) {
    return all_finite(array);
}
