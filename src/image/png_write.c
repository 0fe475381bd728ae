#include "image/png_write.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/bands.h"
#include "image/deflate.h"
#include "image/formats.h"

#include <endian.h>
#include <libdeflate.h>
#include <omp.h>
#include <string.h>
#include <zlib.h>

static const char SIGNATURE[] = "\x89PNG\r\n\x1a\n", SOFTWARE_TEXT[] = "Software\0" OUR_SOFTWARE;
enum { SIGNATURE_BYTES = sizeof SIGNATURE - 1, SOFTWARE_BYTES = sizeof SOFTWARE_TEXT - 1 };
/* A chunk's length and type come before its data, and its checksum after. */
enum { CHUNK_EXTRA = 12, HEADER_END = SIGNATURE_BYTES + CHUNK_EXTRA + 13 };
enum { FILTER_NONE = 0, FILTER_UP = 2, COLOUR_GREY = 0, COLOUR_RGB = 2 };
/* A piece of rows stays in the cache from its making to its coding. */
enum { PIECE_BYTES = 640 << 10 };

static uint8_t *put_number(uint8_t *at, uint32_t number) {
    number = htobe32(number);
    return mempcpy(at, &number, sizeof number);
}

static uint8_t *put_chunk(uint8_t *at, const char *type, Bytes data) {
    at = put_number(at, (uint32_t)data.size);
    uint8_t *end = mempcpy(mempcpy(at, type, 4), data.data, data.size);
    return put_number(end, libdeflate_crc32(0, at, end - at));
}

static uint8_t *put_software(uint8_t *at) {
    return put_chunk(at, "tEXt", (Bytes){SOFTWARE_TEXT, SOFTWARE_BYTES});
}

static uint8_t *put_header(uint8_t *at, const PngRows *rows) {
    uint8_t header[13] = {[8] = rows->cell == 2 ? 16 : 8,
                          rows->cell == 3 ? COLOUR_RGB : COLOUR_GREY};
    put_number(put_number(header, rows->width), rows->height);
    at = put_chunk(mempcpy(at, SIGNATURE, SIGNATURE_BYTES), "IHDR", (Bytes){header, sizeof header});
    return rows->is_prediction ? put_software(at) : at;
}

typedef struct {
    uint8_t *rows[2], *piece;
    Deflater *deflater;
} Workspace;

KERNEL static void subtract_rows(const uint8_t *row, const uint8_t *above, size_t length,
                                 uint8_t *restrict difference) {
    for (size_t i = 0; i < length; i++)
        difference[i] = (uint8_t)(row[i] - above[i]);
}

static Bytes filter_rows(const PngRows *rows, size_t first, size_t end, const Workspace *work) {
    size_t length = (size_t)rows->width * rows->cell;
    uint8_t *above = memset(work->rows[(first + 1) % 2], 0, length), *line = work->piece;
    if (first && !rows->is_sparse)
        rows->fill(rows->context, first - 1, above);
    for (size_t y = first; y < end; y++, line += length) {
        *line++ = rows->is_sparse ? FILTER_NONE : FILTER_UP;
        rows->fill(rows->context, y, rows->is_sparse ? line : work->rows[y % 2]);
        if (!rows->is_sparse)
            subtract_rows(work->rows[y % 2], work->rows[(y + 1) % 2], length, line);
    }
    return (Bytes){work->piece, line - work->piece};
}

/* One zlib stream, with a chunk for each piece. */
static uint8_t *put_pixels(uint8_t *at, const PngRows *rows, size_t piece_rows, Arena *arena) {
    size_t line = (size_t)rows->width * rows->cell + 1, height = rows->height;
    size_t pieces = (height + piece_rows - 1) / piece_rows;
    int threads = bands_of((int)pieces, PIXELS(*rows)).count;
    Workspace *works = NEW(arena, Workspace, threads);
    for (int i = 0; i < threads; i++)
        works[i] = (Workspace){{NEW(arena, uint8_t, line), NEW(arena, uint8_t, line)},
                               NEW(arena, uint8_t, piece_rows * line),
                               deflater_new(piece_rows * line, arena)};
    at = put_chunk(at, "IDAT", (Bytes){"\x78\x01", 2});
    uLong checksum = 1;
#pragma omp parallel for ordered schedule(static, 1) num_threads(threads)
    for (size_t i = 0; i < pieces; i++) {
        const Workspace *work = &works[omp_get_thread_num()];
        Bytes piece = filter_rows(rows, i * piece_rows, MIN((i + 1) * piece_rows, height), work);
        uint32_t own = libdeflate_adler32(1, piece.data, piece.size);
        Bytes coded = deflate_piece(work->deflater, piece, rows->cell, i + 1 == pieces);
#pragma omp ordered
        {
            checksum = adler32_combine(checksum, own, (z_off_t)piece.size);
            at = put_chunk(at, "IDAT", coded);
        }
    }
    uint8_t trailer[4];
    put_number(trailer, (uint32_t)checksum);
    return put_chunk(at, "IDAT", (Bytes){trailer, sizeof trailer});
}

Bytes png_from_rows(const PngRows *rows, Arena *arena) {
    size_t line = (size_t)rows->width * rows->cell + 1, height = rows->height;
    size_t piece_rows = CLAMP(PIECE_BYTES / line, 1, height), other_chunks = 256;
    Bytes text = {0};
    if (rows->keyword)
        text = (Bytes){arena_printf(arena, "%s%c%s", rows->keyword, 0, rows->text),
                       strlen(rows->keyword) + 1 + strlen(rows->text)};
    /* Pages beyond the file's end are never touched. */
    uint8_t *file = NEW(arena, uint8_t,
                        other_chunks + text.size + deflate_bound(height * line) +
                            (height / piece_rows + 1) * (deflate_bound(1) + CHUNK_EXTRA));
    uint8_t *at = put_header(file, rows);
    if (text.size)
        at = put_chunk(at, "tEXt", text);
    ArenaMark mark = arena_mark(arena);
    at = put_chunk(put_pixels(at, rows, piece_rows, arena), "IEND", (Bytes){"", 0});
    arena_rewind(arena, mark);
    return (Bytes){file, at - file};
}

static bool is_png(Bytes file) {
    return file.size >= HEADER_END + CHUNK_EXTRA + SOFTWARE_BYTES &&
           !memcmp(file.data, SIGNATURE, SIGNATURE_BYTES);
}

bool png_is_prediction(Bytes file) {
    uint8_t chunk[CHUNK_EXTRA + SOFTWARE_BYTES];
    put_software(chunk);
    return is_png(file) && !memcmp((const uint8_t *)file.data + HEADER_END, chunk, sizeof chunk);
}

Bytes png_as_prediction(Bytes file, Arena *arena) {
    if (!is_png(file) || png_is_prediction(file))
        return file;
    size_t size = file.size + CHUNK_EXTRA + SOFTWARE_BYTES;
    uint8_t *marked = NEW(arena, uint8_t, size);
    memcpy(put_software(mempcpy(marked, file.data, HEADER_END)),
           (const uint8_t *)file.data + HEADER_END, file.size - HEADER_END);
    return (Bytes){marked, size};
}

/* A raster in memory, whose rows the `fill` functions below convert. */
typedef struct {
    PngRows rows;
    const void *pixels;
} Raster;

static Bytes encode_raster(PngRows rows, const void *pixels, Arena *arena) {
    Raster raster = {rows, pixels};
    raster.rows.context = &raster;
    return png_from_rows(&raster.rows, arena);
}

static void copy_row(const void *context, size_t y, uint8_t *row) {
    const Raster *raster = context;
    size_t length = (size_t)raster->rows.width * raster->rows.cell;
    memcpy(row, (const uint8_t *)raster->pixels + y * length, length);
}

Bytes png_from_image(Image image, Arena *arena) {
    return encode_raster((PngRows){image.width, image.height, 3, .fill = copy_row}, image.rgb,
                         arena);
}

Bytes png_from_bytes(BytePlane plane, Arena *arena) {
    return encode_raster((PngRows){plane.width, plane.height, 1, copy_row, .is_sparse = true},
                         plane.values, arena);
}

static void split_levels(const void *context, size_t y, uint8_t *restrict row) {
    const Raster *raster = context;
    size_t width = raster->rows.width;
    const uint16_t *levels = (const uint16_t *)raster->pixels + y * width;
    for (size_t x = 0; x < width; x++)
        png_put_level(row, x, levels[x]);
}

void png_set_depth_scale(PngRows *rows, double depth_scale, Arena *arena) {
    rows->keyword = DEPTH_SCALE_KEYWORD;
    rows->text = arena_printf(arena, "%.17g", depth_scale);
}

Bytes png_from_levels(const uint16_t *levels, int width, int height, double depth_scale,
                      Arena *arena) {
    PngRows rows = {width, height, 2, .fill = split_levels};
    if (!isnan(depth_scale))
        png_set_depth_scale(&rows, depth_scale, arena);
    return encode_raster(rows, levels, arena);
}

static INLINE void narrow_ids(const int32_t *ids, size_t count, int cell, uint8_t *restrict bytes) {
    for (size_t i = 0; i < count; i++)
        for (int byte = 0; byte < cell; byte++)
            bytes[i * cell + byte] = (uint8_t)(ids[i] >> 8 * (cell - 1 - byte));
}

KERNEL static void narrow_row(const void *context, size_t y, uint8_t *row) {
    const Raster *raster = context;
    size_t width = raster->rows.width;
    const int32_t *ids = (const int32_t *)raster->pixels + y * width;
    if (raster->rows.cell == 1)
        narrow_ids(ids, width, 1, row);
    else
        narrow_ids(ids, width, raster->rows.cell, row);
}

Bytes png_from_mask(LabelMap mask, Arena *arena) {
    int32_t used_bits = 0;
    for (size_t i = 0; i < PIXELS(mask); i++)
        used_bits |= mask.ids[i];
    int cell = used_bits >> 16 ? 3 : used_bits >> 8 ? 2 : 1;
    return encode_raster((PngRows){mask.width, mask.height, cell, .fill = narrow_row}, mask.ids,
                         arena);
}
