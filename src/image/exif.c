#include "image/formats.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "image/orient.h"

#include <libexif/exif-data.h>

/* 0 when the tag is absent or is not a number. */
static double tag_number(ExifData *data, ExifIfd directory, ExifTag tag) {
    const ExifEntry *entry = exif_content_get_entry(data->ifd[directory], tag);
    if (!entry || !entry->data || entry->size < exif_format_get_size(entry->format))
        return 0;
    ExifByteOrder order = exif_data_get_byte_order(data);
    if (entry->format == EXIF_FORMAT_SHORT)
        return exif_get_short(entry->data, order);
    if (entry->format == EXIF_FORMAT_LONG)
        return exif_get_long(entry->data, order);
    if (entry->format != EXIF_FORMAT_RATIONAL)
        return 0;
    ExifRational ratio = exif_get_rational(entry->data, order);
    return ratio.denominator ? (double)ratio.numerator / ratio.denominator : 0;
}

double focal_from_35mm(double millimetres, int width, int height) {
    return millimetres * hypot(width, height) / hypot(36, 24);
}

static double focal_pixels(ExifData *data, StoredHeader stored) {
    double equivalent = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM);
    if (equivalent > 0)
        return focal_from_35mm(equivalent, stored.width, stored.height);
    double unit = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT);
    double unit_millimetres = unit == 3 ? 10 : unit == 4 ? 1 : 25.4;
    double focal = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH) / unit_millimetres *
                   tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_X_RESOLUTION);
    /* The sensor's resolution is for the size as taken, and the file may have been resized. */
    double taken = fmax(tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION),
                        tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION));
    return taken > 0 ? focal * MAX(stored.width, stored.height) / taken : focal;
}

void exif_describe(StoredHeader stored, Arena *arena, PhotoHeader *header) {
    *header = (PhotoHeader){.orientation = ORIENTATION_UPRIGHT};
    if (!stored.exif.size)
        return;
    Buffer block = {.arena = arena};
    buffer_append(&block, "Exif\0", 6);
    buffer_append(&block, stored.exif.data, stored.exif.size);
    ExifData *data = exif_data_new();
    if (!data)
        out_of_memory();
    /* Or libexif invents the tags that are missing. */
    exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(data, (const unsigned char *)block.data, (unsigned)block.size);
    double orientation = tag_number(data, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
    if (orientation >= 1 && orientation <= 8)
        header->orientation = (int)orientation;
    double focal = focal_pixels(data, stored), side = MAX(stored.width, stored.height);
    if (focal > 0.1 * side && focal < 100 * side)
        header->focal_pixels = focal;
    exif_data_unref(data);
}
