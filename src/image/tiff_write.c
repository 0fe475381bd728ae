#include "image/tiff_write.h"

#include "image/png_write.h"

#include <string.h>

enum { ASCII = 2, SHORT = 3, LONG = 4, RATIONAL = 5, FIELDS = 15 };

typedef struct {
    uint16_t tag, type;
    uint32_t count;
    union {
        uint32_t number; /* or the offset of what does not fit */
        uint16_t small;
    };
} Field;

/* In the machine's byte order, which the file names. */
typedef struct {
    char order[2];
    uint16_t version;
    uint32_t directory_offset;
    char software[14];
    uint16_t field_count;
    Field fields[FIELDS];
    uint32_t next_directory, resolution[2];
} Header;

Bytes tiff_from_plane(Plane plane, Arena *arena) {
    const char order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 'I' : 'M';
    uint32_t size = (uint32_t)(PIXELS(plane) * sizeof *plane.values);
    Header header = {
        {order, order},
        42,
        offsetof(Header, field_count),
        OUR_SOFTWARE,
        FIELDS,
        {
            {256, LONG, 1, .number = plane.width},
            {257, LONG, 1, .number = plane.height},
            {258, SHORT, 1, .small = 32},            /* bits a sample */
            {259, SHORT, 1, .small = 1},             /* no compression */
            {262, SHORT, 1, .small = 1},             /* zero is black */
            {273, LONG, 1, .number = sizeof header}, /* where the one strip starts */
            {277, SHORT, 1, .small = 1},             /* samples a pixel */
            {278, LONG, 1, .number = plane.height},  /* the strip's rows */
            {279, LONG, 1, .number = size},          /* and its bytes */
            {282, RATIONAL, 1, .number = offsetof(Header, resolution)},
            {283, RATIONAL, 1, .number = offsetof(Header, resolution)},
            {284, SHORT, 1, .small = 1}, /* a pixel's samples lie together */
            {296, SHORT, 1, .small = 1}, /* the resolution has no unit */
            {305, ASCII, sizeof OUR_SOFTWARE, .number = offsetof(Header, software)},
            {339, SHORT, 1, .small = 3}, /* floating point */
        },
        0,
        {1, 1},
    };
    uint8_t *file = NEW(arena, uint8_t, sizeof header + size);
    memcpy(mempcpy(file, &header, sizeof header), plane.values, size);
    return (Bytes){file, sizeof header + size};
}

bool tiff_is_prediction(Bytes file) {
    return file.size > sizeof(Header) &&
           !memcmp((const char *)file.data + offsetof(Header, software), OUR_SOFTWARE,
                   sizeof OUR_SOFTWARE);
}
