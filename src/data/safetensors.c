#include "data/safetensors.h"

#include "base/input_limits.h"

#include <endian.h>
#include <math.h>
#include <string.h>

static bool find_bytes(Safetensors tensors, const json_t *entry, Bytes *bytes, Error *error) {
    json_int_t start, end;
    if (!json_fields(entry, error, "{s:[II]}", "data_offsets", &start, &end))
        return false;
    if (start < 0 || end < start)
        return fail(error, "its place in the file is impossible");
    if ((size_t)end > tensors.data.size)
        return fail(error, "the file is cut short");
    *bytes = (Bytes){(const char *)tensors.data.data + start, (size_t)(end - start)};
    return true;
}

bool safetensors_open(Bytes file, Arena *arena, Safetensors *tensors, Error *error) {
    static const char pointer[] = "version https://git-lfs";
    const char *bytes = file.data;
    uint64_t length;
    if (file.size >= sizeof pointer && !memcmp(bytes, pointer, sizeof pointer - 1))
        return fail(error, "is a Git LFS pointer, not the weights: run git lfs pull");
    if (file.size <= sizeof length || bytes[sizeof length] != '{')
        return fail(error, "is not a safetensors file");
    memcpy(&length, bytes, sizeof length);
    length = le64toh(length);
    bytes += sizeof length, file.size -= sizeof length;
    if (length > LIMIT_JSON_BYTES)
        return fail(error, "is not a safetensors file, or its header is past the limit of %d bytes",
                    LIMIT_JSON_BYTES);
    if (length > file.size)
        return fail(error, "is cut short within its header");
    json_t *header = json_parse((Bytes){bytes, length}, arena, error), *entry;
    if (!header)
        return fail_in(error, "its header");
    *tensors = (Safetensors){header, {bytes + length, file.size - length}};
    const char *name;
    json_object_foreach (header, name, entry) {
        if (strcmp(name, "__metadata__") != 0 && !find_bytes(*tensors, entry, &(Bytes){0}, error))
            return fail_in(error, "%s", name);
    }
    return true;
}

static bool has_shape(const json_t *shape, Array wanted) {
    bool same = json_array_size(shape) == (size_t)wanted.rank;
    for (int axis = 0; same && axis < wanted.rank; axis++)
        same = json_integer_value(json_array_get(shape, axis)) == (json_int_t)wanted.shape[axis];
    return same;
}

static bool read_entry(Safetensors tensors, const json_t *entry, Array wanted, float *values,
                       Error *error) {
    const char *type;
    const json_t *shape;
    Bytes bytes;
    if (!json_fields(entry, error, "{s:s, s:o}", "dtype", &type, "shape", &shape) ||
        !find_bytes(tensors, entry, &bytes, error))
        return false;
    bool is_single = !strcmp(type, "F32"), is_half = !strcmp(type, "F16");
    if (!is_single && !is_half && strcmp(type, "BF16") != 0)
        return fail(error, "holds %s, not F32, F16 or BF16", type);
    size_t count = array_count(&wanted);
    if (!has_shape(shape, wanted) || bytes.size != count * (is_single ? 4 : 2))
        return fail(error, "has another shape than the architecture needs");
    const uint8_t *stored = bytes.data;
    if (is_single)
        memcpy(values, stored, bytes.size);
    for (size_t i = 0; !is_single && i < count; i++) {
        uint32_t bits = stored[2 * i] | stored[2 * i + 1] << 8;
        if (is_half)
            values[i] = float_from_half((uint16_t)bits);
        else
            memcpy(&values[i], &(uint32_t){bits << 16}, sizeof bits);
    }
    return array_is_finite(&(Array){ARRAY_F32, 1, {count}, values}) ||
           fail(error, "holds a number that is not finite");
}

bool safetensors_read(Safetensors tensors, const char *name, Array wanted, float *values,
                      Error *error) {
    const json_t *entry = json_object_get(tensors.header, name);
    if (!entry)
        return fail(error, "has no tensor %s: it holds another architecture", name);
    return read_entry(tensors, entry, wanted, values, error) || fail_in(error, "%s", name);
}
