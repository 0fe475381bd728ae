/* The benchmarks' unit of time: libjpeg-turbo decoding a whole photograph, at its defaults. */
#include "shim.h"

#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

double shim_jpeg_decode(const unsigned char *file, int size) {
    static unsigned char pixels[4000 * 3000 * 3];
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    decoder.err = jpeg_std_error(&errors);
    jpeg_create_decompress(&decoder);
    jpeg_mem_src(&decoder, file, (unsigned long)size);
    jpeg_read_header(&decoder, TRUE);
    jpeg_start_decompress(&decoder);
    size_t stride = (size_t)decoder.output_width * decoder.output_components;
    if (stride * decoder.output_height > sizeof pixels)
        abort();
    while (decoder.output_scanline < decoder.output_height)
        jpeg_read_scanlines(&decoder, &(JSAMPROW){pixels + stride * decoder.output_scanline}, 1);
    jpeg_finish_decompress(&decoder);
    jpeg_destroy_decompress(&decoder);
    return pixels[0];
}
