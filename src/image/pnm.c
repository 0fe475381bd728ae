#include "image/pnm.h"

#include "base/numeric.h"
#include "image/formats.h"
#include "image/stored_pixels.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const uint8_t *at, *end;
    bool ran_out;
    bool is_plain, is_bitmap;
    uint32_t white;
    StoredPixels pixels;
} Parser;

static bool cut_short(Parser *parser, Error *error) {
    parser->ran_out = true;
    return fail(error, "the PNM is cut short");
}

/* Stops at the end of the comment's line. */
static void skip_comment(Parser *parser) {
    if (parser->at < parser->end && *parser->at == '#')
        while (parser->at < parser->end && *parser->at != '\n' && *parser->at != '\r')
            parser->at++;
}

static bool read_number(Parser *parser, bool one_digit, uint32_t *number, Error *error) {
    for (skip_comment(parser); parser->at < parser->end && isspace(*parser->at);
         skip_comment(parser))
        parser->at++;
    if (parser->at == parser->end)
        return cut_short(parser, error);
    if (!isdigit(*parser->at))
        return fail(error, "the PNM has something else where a number belongs");
    uint64_t value = 0;
    do {
        value = 10 * value + (*parser->at++ - '0');
        value = MIN(value, (uint64_t)UINT32_MAX);
    } while (!one_digit && parser->at < parser->end && isdigit(*parser->at));
    *number = (uint32_t)value;
    return true;
}

static bool parse_header(Bytes file, Parser *parser, Error *error) {
    const uint8_t *start = file.data;
    *parser = (Parser){.white = 1};
    if (file.size < 2)
        return cut_short(parser, error);
    int kind = start[1] - '0';
    if (start[0] != 'P' || kind < 1 || kind > 6)
        return fail(error, "is not a PNM image");
    parser->at = start + 2;
    parser->end = start + file.size;
    parser->is_plain = kind <= 3;
    parser->is_bitmap = kind % 3 == 1;
    uint32_t width, height;
    if (!read_number(parser, false, &width, error) || !read_number(parser, false, &height, error) ||
        (!parser->is_bitmap && !read_number(parser, false, &parser->white, error)))
        return false;
    skip_comment(parser);
    if (parser->at == parser->end)
        return cut_short(parser, error);
    if (!isspace(*parser->at++))
        return fail(error, "the PNM's header does not end in white space");
    if (!parser->white || parser->white > UINT16_MAX)
        return fail(error, "the PNM's largest value is not from 1 to %d", UINT16_MAX);
    parser->pixels = (StoredPixels){(int)width, (int)height, .channels = kind % 3 ? 1 : 3,
                                    .sample_bytes = parser->white == UINT16_MAX ? 2 : 1};
    return raster_check_size(width, height, error);
}

static size_t sample_count(const Parser *parser) {
    return PIXELS(parser->pixels) * parser->pixels.channels;
}

/* Of a plain picture, the fewest that it could take. */
static size_t raster_bytes(const Parser *parser) {
    if (parser->is_plain)
        return sample_count(parser);
    return parser->is_bitmap ? ((size_t)parser->pixels.width + 7) / 8 * parser->pixels.height
                             : sample_count(parser) * (parser->white > UINT8_MAX ? 2 : 1);
}

bool pnm_picture_bytes(Bytes start, size_t *bytes, Error *error) {
    Parser parser;
    *bytes = 0;
    if (!parse_header(start, &parser, error))
        return parser.ran_out;
    uint32_t value;
    for (size_t i = 0; parser.is_plain && i < sample_count(&parser); i++)
        if (!read_number(&parser, parser.is_bitmap, &value, error))
            return parser.ran_out;
    size_t read = (size_t)(parser.at - (const uint8_t *)start.data);
    if (!parser.is_plain)
        *bytes = read + raster_bytes(&parser);
    else if (parser.is_bitmap || parser.at < parser.end) /* or more digits may follow */
        *bytes = read;
    return true;
}

static uint32_t raw_sample(const Parser *parser, size_t i) {
    if (!parser->is_bitmap)
        return parser->white > UINT8_MAX ? parser->at[2 * i] << 8 | parser->at[2 * i + 1]
                                         : parser->at[i];
    size_t width = (size_t)parser->pixels.width, x = i % width;
    return parser->at[i / width * ((width + 7) / 8) + x / 8] >> (7 - x % 8) & 1;
}

/* Only 65535 leaves the range in use unsaid, so only then are two bytes kept. */
static bool convert_samples(Parser *parser, Arena *arena, Error *error) {
    uint8_t *samples = parser->pixels.samples, *levels = NEW(arena, uint8_t, parser->white + 1);
    for (uint32_t value = 0; value <= parser->white; value++)
        levels[parser->is_bitmap ? !value : value] =
            (uint8_t)((value * UINT8_MAX + parser->white / 2) / parser->white);
    for (size_t i = 0, count = sample_count(parser); i < count; i++) {
        uint32_t value = parser->is_plain ? 0 : raw_sample(parser, i);
        if (parser->is_plain && !read_number(parser, parser->is_bitmap, &value, error))
            return false;
        if (value > parser->white)
            return fail(error, "the PNM holds %u, past its own largest value of %u", value,
                        parser->white);
        if (parser->pixels.sample_bytes == 2)
            *samples++ = (uint8_t)(value >> 8);
        *samples++ = parser->pixels.sample_bytes == 2 ? (uint8_t)value : levels[value];
    }
    return true;
}

static bool read_photo(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error) {
    (void)least_pixels;
    Parser parser;
    if (!parse_header(file, &parser, error))
        return false;
    if (raster_bytes(&parser) > (size_t)(parser.end - parser.at))
        return cut_short(&parser, error);
    parser.pixels.samples = arena_alloc(arena, sample_count(&parser), parser.pixels.sample_bytes);
    if (!parser.is_plain && (parser.white == UINT8_MAX || parser.white == UINT16_MAX))
        memcpy(parser.pixels.samples, parser.at, raster_bytes(&parser));
    else if (!convert_samples(&parser, arena, error))
        return false;
    return stored_pixels_photo(parser.pixels, arena, photo, error);
}

static bool read_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error) {
    (void)arena;
    Parser parser;
    bool done = parse_header(file, &parser, error);
    *header = (StoredHeader){.width = parser.pixels.width, .height = parser.pixels.height};
    return done;
}

const PhotoReader PNM_READER = {read_stored_header, read_photo};
