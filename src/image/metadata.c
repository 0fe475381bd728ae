/* What EXIF and XMP say of a photograph. */
#include "image/formats.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "image/orient.h"

#include <libexif/exif-data.h>
#include <string.h>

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

static double elongation(double width, double height) {
    return fmax(width, height) / fmin(width, height);
}

/* Editors that resize a picture update its size in EXIF but not the sensor's resolution, and the
 * sensor then seems to have shrunk. Cameras that name a lens have a large one. */
static bool is_real_sensor(bool has_lens, double millimetres) {
    enum { SMALLEST = 3, SMALLEST_WITH_LENS = 12, LARGEST = 70 };
    return millimetres >= (has_lens ? SMALLEST_WITH_LENS : SMALLEST) && millimetres <= LARGEST;
}

/* 0 when the tags give none, or cannot be this picture's. */
static double focal_pixels(StoredHeader stored) {
    static const double SHAPE_TOLERANCE = 0.03;
    ExifTags tags = stored.tags;
    double width = tags.width, height = tags.height;
    /* It was cropped, and whether it was also resized cannot be known. */
    if (width > 0 && height > 0 &&
        fabs(elongation(width, height) / elongation(stored.width, stored.height) - 1) >
            SHAPE_TOLERANCE)
        return 0;
    if (tags.focal_35mm > 0)
        return focal_from_35mm(tags.focal_35mm, stored.width, stored.height);
    double resolution = tags.sensor_resolution, unit = tags.resolution_unit;
    if (!resolution)
        return 0;
    double unit_millimetres = unit == 3 ? 10 : unit == 4 ? 1 : 25.4;
    double side = MAX(stored.width, stored.height), taken = fmax(width, height);
    double sensor = (taken > 0 ? taken : side) / resolution * unit_millimetres;
    return is_real_sensor(tags.names_lens, sensor) ? side * tags.focal / sensor : 0;
}

/* Google's Photo Sphere tag, as an attribute or an element. */
static bool is_panorama(Bytes xmp, Arena *arena) {
    static const char tag[] = "GPano:ProjectionType";
    const char *found = xmp.size ? memmem(xmp.data, xmp.size, tag, strlen(tag)) : NULL;
    if (!found)
        return false;
    int rest = (int)((const char *)xmp.data + xmp.size - found);
    const char *value = arena_printf(arena, "%.*s", rest, found) + strlen(tag);
    value += strspn(value, "=>\"' \t\r\n");
    return strstr(value, "equirectangular") == value || strstr(value, "cylindrical") == value;
}

ExifTags exif_tags(Bytes exif, Arena *arena) {
    static const char label[] = "Exif\0";
    if (exif.size < sizeof label)
        return (ExifTags){0};
    Buffer block = {.arena = arena};
    if (memcmp(exif.data, label, sizeof label) != 0)
        buffer_append(&block, label, sizeof label);
    buffer_append(&block, exif.data, exif.size);
    ExifData *data = exif_data_new();
    if (!data)
        out_of_memory();
    /* Or libexif invents the tags that are missing. */
    exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(data, (const unsigned char *)block.data, (unsigned)block.size);
    ExifTags tags = {
        .orientation = tag_number(data, EXIF_IFD_0, EXIF_TAG_ORIENTATION),
        .width = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION),
        .height = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION),
        .focal = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH),
        .focal_35mm = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM),
        .sensor_resolution = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_X_RESOLUTION),
        .resolution_unit = tag_number(data, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT),
        .names_lens = exif_content_get_entry(data->ifd[EXIF_IFD_EXIF], EXIF_TAG_LENS_MODEL)};
    exif_data_unref(data);
    return tags;
}

void metadata_read(StoredHeader stored, Arena *arena, PhotoHeader *header) {
    *header = (PhotoHeader){.orientation = ORIENTATION_UPRIGHT,
                            .panorama = is_panorama(stored.xmp, arena)};
    if (stored.tags.orientation >= 1 && stored.tags.orientation <= 8)
        header->orientation = (int)stored.tags.orientation;
    double focal = focal_pixels(stored), side = MAX(stored.width, stored.height);
    if (!header->panorama && focal > 0.1 * side && focal < 100 * side)
        header->focal_pixels = focal;
}
