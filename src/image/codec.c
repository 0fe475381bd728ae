#include "image/codec.h"

#include "image/formats.h"
#include "image/orient.h"
#include "image/signature.h"

bool photo_read_header(Bytes file, Arena *arena, PhotoHeader *header, Error *error) {
    ImageFormat format = image_format(file);
    if (format == FORMAT_OTHER)
        return wrong_format(file, "JPEG or PNG", error);
    ArenaMark mark = arena_mark(arena);
    StoredHeader stored = {0};
    bool done = (format == FORMAT_JPEG ? jpeg_stored_header : png_stored_header)(file, arena,
                                                                                 &stored, error);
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
    PhotoHeader header;
    if (!photo_read_header(file, arena, &header, error))
        return false;
    *photo = (Cutout){0};
    if (image_format(file) == FORMAT_JPEG
            ? !jpeg_stored_image(file, least_pixels, arena, &photo->image, error)
            : !png_stored_image(file, arena, photo, error))
        return false;
    photo->image = image_orient(photo->image, header.orientation, arena);
    if (photo->visible.values)
        photo->visible = byte_plane_orient(photo->visible, header.orientation, arena);
    return true;
}
