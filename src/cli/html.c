#include "cli/html.h"

#include "base/numeric.h"
#include "data/json.h"
#include "image/codec.h"
#include "image/resize.h"

#include <string.h>

enum { PICTURE_PIXELS = 480 * 360, PICTURE_QUALITY = 88, LONGEST_SIDE = 2048 };

void html_text(Buffer *page, const char *text) {
    const char *valid = json_string_value(json_keep(page->arena, json_name(text ? text : "")));
    for (const char *next = valid; *next; next++) {
        if (strchr("<>&\"'", *next))
            buffer_printf(page, "&#%d;", *next);
        else
            buffer_append(page, (unsigned char)*next < ' ' ? " " : next, 1);
    }
}

void html_element(Buffer *page, const char *opening, const char *text) {
    buffer_printf(page, "<%s>", opening);
    html_text(page, text);
    buffer_printf(page, "</%.*s>", (int)strcspn(opening, " "), opening);
}

void html_number(Buffer *page, double value) {
    if (isnan(value))
        buffer_printf(page, "&ndash;");
    else if (fabs(value) < 1e15 && (value == rint(value) || fabs(value) >= 1e4))
        buffer_printf(page, "%.0f", value + 0.0);
    else
        buffer_printf(page, "%.4g", value);
}

static void append_base64(Buffer *page, Bytes bytes) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < bytes.size; start += 3) {
        uint8_t three[3] = {0};
        size_t count = MIN(bytes.size - start, sizeof three);
        memcpy(three, (const uint8_t *)bytes.data + start, count);
        unsigned bits = three[0] << 16 | three[1] << 8 | three[2];
        char *four = buffer_extend(page, 4);
        for (size_t i = 0; i < 4; i++)
            four[i] = i <= count ? DIGITS[bits >> (18 - 6 * i) & 63] : '=';
    }
}

void html_picture(Buffer *page, Image picture, const char *description) {
    Size size = size_within(picture.width, picture.height, PICTURE_PIXELS);
    Image small = image_resize(picture, MIN(size.width, LONGEST_SIDE),
                               MIN(size.height, LONGEST_SIDE), page->arena);
    buffer_printf(page, "<img width='%d' height='%d' alt='", small.width, small.height);
    html_text(page, description);
    buffer_printf(page, "' src='data:image/jpeg;base64,");
    append_base64(page, jpeg_from_image(small, PICTURE_QUALITY, page->arena));
    buffer_printf(page, "'>");
}
