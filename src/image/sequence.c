#include "image/sequence.h"

#include "image/pnm.h"
#include "image/signature.h"

#include <ctype.h>
#include <string.h>

static size_t big_endian(const uint8_t *bytes, int count) {
    size_t value = 0;
    while (count--)
        value = value << 8 | *bytes++;
    return value;
}

/* A chunk is its length, its name, its data and a checksum. */
static bool png_picture_bytes(const uint8_t *data, size_t size, size_t *bytes, Error *error) {
    for (size_t at = 8; at + 8 <= size;) {
        const uint8_t *name = data + at + 4;
        if (!isalpha(name[0]) || !isalpha(name[1]) || !isalpha(name[2]) || !isalpha(name[3]))
            return fail(error, "the PNG has something else where a chunk belongs");
        at += 12 + big_endian(data + at, 4);
        if (!memcmp(name, "IEND", 4)) {
            *bytes = at;
            break;
        }
    }
    return true;
}

/* Segments are skipped by their lengths, since EXIF's may hold a whole JPEG. In coded data 0xff is
 * followed only by 0, or by a marker. */
static bool jpeg_picture_bytes(const uint8_t *data, size_t size, size_t *bytes, Error *error) {
    enum { FIRST_RESTART = 0xd0, START = 0xd8, END = 0xd9, FILL = 0xff };
    for (size_t at = 2; at < size;) {
        const uint8_t *mark = memchr(data + at, FILL, size - at - 1);
        if (!mark)
            break;
        int code = mark[1];
        at = (size_t)(mark - data) + (code == FILL ? 1 : 2);
        if (code == START)
            return fail(error, "the JPEG is cut short by the start of another");
        if (code == END) {
            *bytes = at;
            break;
        }
        if (code > 1 && code != FILL && (code < FIRST_RESTART || code > START))
            at += at + 2 <= size ? big_endian(data + at, 2) : 2;
    }
    return true;
}

bool sequence_picture_bytes(Bytes start, size_t *bytes, Error *error) {
    *bytes = 0;
    switch (image_format(start)) {
    case FORMAT_PNM:
        return pnm_picture_bytes(start, bytes, error);
    case FORMAT_PNG:
        return png_picture_bytes(start.data, start.size, bytes, error);
    case FORMAT_JPEG:
        return jpeg_picture_bytes(start.data, start.size, bytes, error);
    default:
        return start.size < SIGNATURE_BYTES || wrong_format(start, SEQUENCE_FORMATS, error);
    }
}
