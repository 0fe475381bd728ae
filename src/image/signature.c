#include "image/signature.h"

#include "base/numeric.h"

#include <string.h>

const FormatNames FORMAT_NAMES[FORMAT_COUNT] = {
    [FORMAT_OTHER] = {NULL, ".png", NULL},
    [FORMAT_JPEG] = {"JPEG", ".jpg", NULL},
    [FORMAT_PNG] = {"PNG", ".png", NULL},
    [FORMAT_WEBP] = {"WebP", ".webp", "libwebp-dev"},
    [FORMAT_HEIC] = {"HEIC", ".heic", "libheif-dev"},
    [FORMAT_AVIF] = {"AVIF", ".avif", "libheif-dev"},
    [FORMAT_TIFF] = {"TIFF", ".tif", "libtiff-dev"},
    [FORMAT_PNM] = {"PNM", ".pnm", NULL},
};

typedef struct {
    ImageFormat format;
    const char *name; /* of a format that is not read */
    size_t offset;
    const char *bytes;
} Signature;

static const char VIDEO[] = "a video";

/* The first match counts. */
static const Signature SIGNATURES[] = {
    {FORMAT_JPEG, NULL, 0, "\xff\xd8\xff"},
    {FORMAT_PNG, NULL, 0, "\x89PNG"},
    {FORMAT_WEBP, NULL, 8, "WEBP"},
    {FORMAT_AVIF, NULL, 4, "ftypavi"},
    {FORMAT_OTHER, "camera raw", 4, "ftypcrx"},
    {FORMAT_HEIC, NULL, 4, "ftyphe"},
    {FORMAT_HEIC, NULL, 4, "ftypmif"},
    {FORMAT_HEIC, NULL, 4, "ftypmsf"},
    {FORMAT_OTHER, VIDEO, 4, "ftyp"},
    {FORMAT_OTHER, VIDEO, 8, "AVI "},
    {FORMAT_OTHER, VIDEO, 0, "\x1a\x45\xdf\xa3"}, /* Matroska and WebM */
    {FORMAT_OTHER, "camera raw", 8, "CR\2"},
    {FORMAT_OTHER, "camera raw", 0, "IIR"},
    {FORMAT_OTHER, "camera raw", 0, "IIU"},
    {FORMAT_TIFF, NULL, 0, "II"},
    {FORMAT_TIFF, NULL, 0, "MM"},
    {FORMAT_PNM, NULL, 0, "P1"},
    {FORMAT_PNM, NULL, 0, "P2"},
    {FORMAT_PNM, NULL, 0, "P3"},
    {FORMAT_PNM, NULL, 0, "P4"},
    {FORMAT_PNM, NULL, 0, "P5"},
    {FORMAT_PNM, NULL, 0, "P6"},
    {FORMAT_OTHER, "camera raw", 0, "FUJIFILM"},
    {FORMAT_OTHER, "GIF", 0, "GIF8"},
    {FORMAT_OTHER, "BMP", 0, "BM"},
    {FORMAT_OTHER, "JPEG XL", 0, "\xff\x0a"},
    {FORMAT_OTHER, "JPEG XL", 4, "JXL "},
    {FORMAT_OTHER, "JPEG 2000", 4, "jP  "},
};

static bool matches(Bytes file, const Signature *signature) {
    size_t length = strlen(signature->bytes);
    return file.size >= signature->offset + length &&
           !memcmp((const char *)file.data + signature->offset, signature->bytes, length);
}

static const Signature *find_signature(Bytes file) {
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (matches(file, &SIGNATURES[i]))
            return &SIGNATURES[i];
    return NULL;
}

ImageFormat image_format(Bytes file) {
    const Signature *known = find_signature(file);
    return known ? known->format : FORMAT_OTHER;
}

bool is_surely_photo(Bytes file) {
    ImageFormat format = image_format(file);
    return format != FORMAT_OTHER && format != FORMAT_TIFF && format != FORMAT_PNM;
}

bool wrong_format(Bytes file, const char *wanted, Error *error) {
    const Signature *known = find_signature(file);
    if (!known)
        return file.size ? fail(error, "is not a %s image", wanted) : fail(error, "is empty");
    if (known->name == VIDEO)
        return fail(error, "is a video: pipe its frames, as in `ffmpeg -i VIDEO -f image2pipe -c:v "
                           "ppm - | strata depth - -o out/`");
    return fail(error, "is %s, which is unsupported: it must be %s",
                known->name ? known->name : FORMAT_NAMES[known->format].name, wanted);
}
