/* The portable float map: a header of text, then rows of floats from the bottom up. Netpbm's
 * library does not read it. */
#include "datasets/captures/map_file.h"

#include "base/numeric.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool pfm_decode(Bytes file, Arena *arena, Array *array, Error *error) {
    char header[128] = "", *end;
    memcpy(header, file.data, MIN(file.size, sizeof header - 1));
    size_t channels = header[1] == 'F' ? 3 : 1;
    size_t width = strtoull(header + 2, &end, 10), height = strtoull(end, &end, 10);
    /* Its sign gives the byte order. Writers disagree on what its size means. */
    double scale = strtod(end, &end);
    if (!isnormal(scale) || !isspace((unsigned char)*end))
        return fail(error, "the PFM's header is damaged");
    if (!raster_check_size(width, height, error))
        return false;
    size_t start = (size_t)(end - header) + 1, row = width * channels;
    size_t bytes = row * height * sizeof(float);
    start += *end == '\r' && end[1] == '\n' && file.size - start > bytes;
    if (file.size - start != bytes)
        return fail(error, "the PFM's size of %zux%zu needs %zu bytes, and it has %zu", width,
                    height, bytes, file.size - start);
    uint32_t *words = NEW(arena, uint32_t, row * height);
    for (size_t y = 0; y < height; y++)
        memcpy(words + (height - 1 - y) * row,
               (const char *)file.data + start + y * row * sizeof *words, row * sizeof *words);
    if ((scale < 0) != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__))
        for (size_t i = 0; i < row * height; i++)
            words[i] = __builtin_bswap32(words[i]);
    *array = (Array){ARRAY_F32, 3, {height, width, channels}, words};
    return true;
}
