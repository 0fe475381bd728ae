#include "data/text.h"

#include <iconv.h>
#include <string.h>

size_t utf8_length(const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || length > size)
        return 0;
    uint32_t code = bytes[0] & 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static bool starts_with(Bytes file, const char *mark) {
    return file.size >= strlen(mark) && !memcmp(file.data, mark, strlen(mark));
}

static bool from_utf16(Bytes file, Arena *arena, Bytes *text, Error *error) {
    size_t unread = file.size, room = file.size / 2 * 3;
    char *source = (char *)file.data, *start = NEW(arena, char, room), *end = start;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return fail(error, "is in UTF-16, which this system cannot convert: save it as UTF-8");
    iconv(converter, &source, &unread, &end, &room);
    iconv_close(converter);
    *text = (Bytes){start, (size_t)(end - start)};
    return !unread || fail(error, "is marked as UTF-16, but is cut or in another encoding");
}

bool text_decode(Bytes file, Arena *arena, Bytes *text, Error *error) {
    *text = file;
    if (starts_with(file, "\xef\xbb\xbf"))
        *text = (Bytes){(const char *)file.data + 3, file.size - 3};
    else if ((starts_with(file, "\xff\xfe") || starts_with(file, "\xfe\xff")) &&
             !from_utf16(file, arena, text, error))
        return false;
    const char *characters = text->data;
    for (size_t at = 0, line = 1, length; at < text->size; at += length) {
        length = utf8_length(characters + at, text->size - at);
        if (!length || !characters[at])
            return fail(error,
                        "line %zu: the encoding is neither UTF-8 nor UTF-16 with a byte-order "
                        "mark: save the file as UTF-8",
                        line);
        line += characters[at] == '\n';
    }
    return true;
}
