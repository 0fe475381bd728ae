#include "image/codec.h"

#include "config.h"
#include "image/formats.h"
#include "image/orient.h"
#include "image/signature.h"

static const PhotoReader *const READERS[FORMAT_COUNT] = {
    [FORMAT_JPEG] = &JPEG_READER, [FORMAT_PNG] = &PNG_READER,   [FORMAT_PNM] = &PNM_READER,
#ifdef WEBP_SONAME
    [FORMAT_WEBP] = &WEBP_READER,
#endif
#ifdef HEIF_SONAME
    [FORMAT_HEIC] = &HEIF_READER, [FORMAT_AVIF] = &HEIF_READER,
#endif
#ifdef TIFF_SONAME
    [FORMAT_TIFF] = &TIFF_READER,
#endif
};

bool photo_read_header(Bytes file, Arena *arena, PhotoHeader *header, Error *error) {
    ImageFormat format = image_format(file);
    if (format == FORMAT_OTHER)
        return wrong_format(file, PHOTO_FORMATS, error);
    if (!READERS[format])
        return fail(error,
                    "is %s, which this build cannot read: convert it to JPEG or PNG, or install "
                    "%s (its name on Debian), then configure and build again",
                    FORMAT_NAMES[format].name, FORMAT_NAMES[format].package);
    ArenaMark mark = arena_mark(arena);
    StoredHeader stored = {0};
    bool done = READERS[format]->header(file, arena, &stored, error);
    if (done) {
        metadata_read(stored, arena, header);
        bool swaps = orientation_swaps_sides(header->orientation);
        header->width = swaps ? stored.height : stored.width;
        header->height = swaps ? stored.width : stored.height;
    }
    arena_rewind(arena, mark);
    return done;
}

bool photo_decode(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error) {
    PhotoHeader header = {0};
    if (!photo_read_header(file, arena, &header, error))
        return false;
    *photo = (Cutout){0};
    if (!READERS[image_format(file)]->pixels(file, least_pixels, arena, photo, error))
        return false;
    photo->image = image_orient(photo->image, header.orientation, arena);
    if (photo->visible.values)
        photo->visible = byte_plane_orient(photo->visible, header.orientation, arena);
    return true;
}

#ifndef TIFF_SONAME
bool tiff_read_numbers(Bytes file, Arena *arena, StoredNumbers *numbers, Error *error) {
    (void)numbers;
    return photo_read_header(file, arena, &(PhotoHeader){0}, error); /* which names the remedy */
}
#endif
