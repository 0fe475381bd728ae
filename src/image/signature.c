#include "image/signature.h"

#include "base/numeric.h"

#include <string.h>

typedef struct {
    const char *name;
    size_t offset;
    const char *bytes;
} Signature;

static const char VIDEO[] = "a video";

/* The first match counts. */
static const Signature SIGNATURES[] = {
    {"JPEG", 0, "\xff\xd8\xff"},
    {"PNG", 0, "\x89PNG"},
    {"WebP", 8, "WEBP"},
    {"AVIF", 4, "ftypavi"},
    {"camera raw", 4, "ftypcrx"},
    {"HEIC", 4, "ftyphe"},
    {"HEIC", 4, "ftypmif"},
    {"HEIC", 4, "ftypmsf"},
    {VIDEO, 4, "ftyp"},
    {VIDEO, 8, "AVI "},
    {VIDEO, 0, "\x1a\x45\xdf\xa3"}, /* Matroska and WebM */
    {"TIFF or camera raw", 0, "II"},
    {"TIFF or camera raw", 0, "MM"},
    {"camera raw", 0, "FUJIFILM"},
    {"GIF", 0, "GIF8"},
    {"BMP", 0, "BM"},
    {"JPEG XL", 0, "\xff\x0a"},
    {"JPEG XL", 4, "JXL "},
    {"JPEG 2000", 4, "jP  "},
};

static bool matches(Bytes file, const Signature *signature) {
    size_t length = strlen(signature->bytes);
    return file.size >= signature->offset + length &&
           !memcmp((const char *)file.data + signature->offset, signature->bytes, length);
}

ImageFormat image_format(Bytes file) {
    return matches(file, &SIGNATURES[0])   ? FORMAT_JPEG
           : matches(file, &SIGNATURES[1]) ? FORMAT_PNG
                                           : FORMAT_OTHER;
}

bool wrong_format(Bytes file, const char *wanted, Error *error) {
    for (const Signature *known = SIGNATURES; known < SIGNATURES + COUNT_OF(SIGNATURES); known++) {
        if (!matches(file, known))
            continue;
        if (known->name == VIDEO)
            return fail(error,
                        "is a video: save its frames as %s first, as with `ffmpeg -i VIDEO "
                        "frame-%%06d.png`",
                        wanted);
        return fail(error, "is %s, which is unsupported: it must be %s", known->name, wanted);
    }
    return file.size ? fail(error, "is not a %s image", wanted) : fail(error, "is empty");
}
