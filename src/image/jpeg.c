#include "image/formats.h"

#include "base/buffer.h"
#include "base/numeric.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

/* Encoders write about ten scans; thousands serve only to waste the reader's time. */
enum { MOST_SCANS = 200, ROWS_AT_ONCE = 16, OUTPUT_STEP = 1 << 16 };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    Error *error;
    Bytes file;
    bool ran_out; /* libjpeg has made up an end marker */
} Decoder;

static void abandon_decoding(j_common_ptr jpeg) {
    Decoder *decoder = (Decoder *)jpeg;
    char text[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, text);
    if (decoder->ran_out)
        error_set(decoder->error, STATUS_FAILED, "the JPEG is cut short");
    else if (jpeg->err->msg_code == JERR_IMAGE_TOO_BIG)
        raster_check_size(decoder->jpeg.image_width, decoder->jpeg.image_height, decoder->error);
    else if (jpeg->err->msg_code == JWRN_EXTRANEOUS_DATA)
        error_set(decoder->error, STATUS_FAILED,
                  "the JPEG is damaged: %d bytes are left over after its pixels",
                  jpeg->err->msg_parm.i[0]);
    else
        error_set(decoder->error, STATUS_FAILED, "cannot decode the JPEG: %s", text);
    longjmp(decoder->escape, 1);
}

/* A JPEG has no checksum, but damage puts the decoder out of step, so that it wants more bytes than
 * a scan has or leaves some over. Cameras pad a scan too: with a few bytes, or with zeros. */
static bool is_padding(const Decoder *decoder, long left_over) {
    enum { FEW_BYTES = 12 };
    if (!decoder->jpeg.input_scan_number)
        return true;
    if (decoder->ran_out)
        return false;
    const JOCTET *marker = decoder->jpeg.src->next_input_byte, *zeros = marker;
    while (zeros > (const JOCTET *)decoder->file.data && !zeros[-1])
        zeros--;
    return labs(marker - zeros - left_over) <= FEW_BYTES;
}

/* libjpeg only warns of lost pixels, and paints them grey. */
static bool loses_pixels(const Decoder *decoder) {
    switch (decoder->errors.msg_code) {
    case JWRN_JFIF_MAJOR:
    case JWRN_ADOBE_XFORM:
    case JWRN_NOT_SEQUENTIAL:
        return false;
    case JWRN_EXTRANEOUS_DATA:
        return !is_padding(decoder, decoder->errors.msg_parm.i[0]);
    case JWRN_JPEG_EOF:
        /* Unless only the end marker is missing, another warning follows; but an arithmetic code
         * may stop anywhere. */
        return !decoder->jpeg.input_scan_number || decoder->jpeg.arith_code;
    default:
        return true;
    }
}

static void weigh_warning(j_common_ptr jpeg, int level) {
    Decoder *decoder = (Decoder *)jpeg;
    decoder->ran_out |= jpeg->err->msg_code == JWRN_JPEG_EOF;
    if (level < 0 && loses_pixels(decoder))
        abandon_decoding(jpeg);
}

static void count_scans(j_common_ptr jpeg) {
    Decoder *decoder = (Decoder *)jpeg;
    if (decoder->jpeg.input_scan_number > MOST_SCANS) {
        error_set(decoder->error, STATUS_FAILED, "the JPEG is past the limit of %d scans",
                  MOST_SCANS);
        longjmp(decoder->escape, 1);
    }
}

static void destroy_codec(void *jpeg) {
    jpeg_destroy(jpeg);
}

static Decoder *decoder_new(Arena *arena, Error *error) {
    Decoder *decoder = NEW_ZERO(arena, Decoder, 1);
    decoder->jpeg.err = jpeg_std_error(&decoder->errors);
    decoder->errors.error_exit = abandon_decoding;
    decoder->errors.emit_message = weigh_warning;
    decoder->progress.progress_monitor = count_scans;
    decoder->error = error;
    arena_defer(arena, destroy_codec, decoder);
    return decoder;
}

static bool read_header(Decoder *decoder, Bytes file) {
    j_decompress_ptr jpeg = &decoder->jpeg;
    decoder->file = file;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &decoder->progress;
    jpeg_mem_src(jpeg, file.data, file.size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    return raster_check_size(jpeg->image_width, jpeg->image_height, decoder->error);
}

/* What follows the label in the first APP1 marker that has it. */
static Bytes find_marker(j_decompress_ptr jpeg, const char *label, size_t size) {
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->data_length > size && !memcmp(marker->data, label, size))
            return (Bytes){marker->data + size, marker->data_length - size};
    return (Bytes){0};
}

static bool read_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error) {
    static const char exif[] = "Exif\0", xmp[] = "http://ns.adobe.com/xap/1.0/";
    Decoder *volatile decoder = decoder_new(arena, error);
    if (setjmp(decoder->escape))
        return false;
    if (!read_header(decoder, file))
        return false;
    *header = (StoredHeader){(int)decoder->jpeg.image_width, (int)decoder->jpeg.image_height,
                             exif_tags(find_marker(&decoder->jpeg, exif, sizeof exif), arena),
                             find_marker(&decoder->jpeg, xmp, sizeof xmp)};
    return true;
}

static void read_rgb_rows(j_decompress_ptr jpeg, Image image) {
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW rows[ROWS_AT_ONCE];
        size_t count = MIN(COUNT_OF(rows), jpeg->output_height - jpeg->output_scanline);
        for (size_t i = 0; i < count; i++)
            rows[i] = image.rgb + 3 * (jpeg->output_scanline + i) * image.width;
        jpeg_read_scanlines(jpeg, rows, count);
    }
}

static void read_cmyk_rows(j_decompress_ptr jpeg, Image image, Arena *arena) {
    JSAMPROW inks = NEW(arena, JSAMPLE, 4 * (size_t)image.width);
    /* Adobe's files hold the inks inverted, which is the light that they leave. */
    int inversion = jpeg->saw_Adobe_marker ? 0 : 255;
    for (uint8_t *rgb = image.rgb; jpeg->output_scanline < jpeg->output_height;) {
        jpeg_read_scanlines(jpeg, &inks, 1);
        for (size_t x = 0; x < (size_t)image.width; x++)
            for (int i = 0; i < 3; i++)
                *rgb++ =
                    ((inks[4 * x + i] ^ inversion) * (inks[4 * x + 3] ^ inversion) + 127) / 255;
    }
}

/* libjpeg notices a cut within a Huffman-coded scan, but not one between two scans. */
static bool has_every_scan(j_decompress_ptr jpeg) {
    bool whole = true;
    for (int i = 0; i < jpeg->num_components; i++) {
        whole &= jpeg->comp_info[i].quant_table != NULL;
        for (int coefficient = 0; jpeg->progressive_mode && coefficient < DCTSIZE2; coefficient++)
            whole &= jpeg->coef_bits[i][coefficient] == 0;
    }
    return whole;
}

static void read_image(Decoder *decoder, size_t least_pixels, Arena *arena, Image *image) {
    j_decompress_ptr jpeg = &decoder->jpeg;
    jpeg->scale_num = 1;
    jpeg->scale_denom = shrink_factor(jpeg->image_width, jpeg->image_height, least_pixels);
    bool inked = jpeg->num_components == 4;
    jpeg->out_color_space = inked ? JCS_CMYK : JCS_RGB;
    jpeg_start_decompress(jpeg);
    if (decoder->ran_out && !has_every_scan(jpeg))
        abandon_decoding((j_common_ptr)jpeg);
    *image = image_new(arena, (int)jpeg->output_width, (int)jpeg->output_height);
    if (inked)
        read_cmyk_rows(jpeg, *image, arena);
    else
        read_rgb_rows(jpeg, *image);
    /* Reads on to the end marker, which shows any bytes that are left over. */
    jpeg_finish_decompress(jpeg);
}

static bool read_photo(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error) {
    Decoder *volatile decoder = decoder_new(arena, error);
    if (setjmp(decoder->escape))
        return false;
    if (!read_header(decoder, file))
        return false;
    read_image(decoder, least_pixels, arena, &photo->image);
    return true;
}

const PhotoReader JPEG_READER = {read_stored_header, read_photo};

typedef struct {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    Buffer output;
} Encoder;

/* Nothing else can go wrong with a valid image. */
static void abandon_encoding(j_common_ptr jpeg) {
    (void)jpeg;
    out_of_memory();
}

static void extend_output(j_compress_ptr jpeg) {
    jpeg->dest->next_output_byte = buffer_extend(&((Encoder *)jpeg)->output, OUTPUT_STEP);
    jpeg->dest->free_in_buffer = OUTPUT_STEP;
}

static boolean extend_full_output(j_compress_ptr jpeg) {
    extend_output(jpeg);
    return TRUE;
}

static void trim_output(j_compress_ptr jpeg) {
    ((Encoder *)jpeg)->output.size -= jpeg->dest->free_in_buffer;
}

Bytes jpeg_from_image(Image image, int quality, Arena *arena) {
    Encoder *encoder = NEW_ZERO(arena, Encoder, 1);
    j_compress_ptr jpeg = &encoder->jpeg;
    jpeg->err = jpeg_std_error(&encoder->errors);
    encoder->errors.error_exit = abandon_encoding;
    encoder->output.arena = arena;
    encoder->destination = (struct jpeg_destination_mgr){.init_destination = extend_output,
                                                         .empty_output_buffer = extend_full_output,
                                                         .term_destination = trim_output};
    arena_defer(arena, destroy_codec, encoder);
    jpeg_create_compress(jpeg);
    jpeg->dest = &encoder->destination;
    jpeg->image_width = image.width;
    jpeg->image_height = image.height;
    jpeg->input_components = 3;
    jpeg->in_color_space = JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    jpeg_start_compress(jpeg, TRUE);
    for (size_t y = 0; y < (size_t)image.height; y++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){image.rgb + 3 * y * image.width}, 1);
    jpeg_finish_compress(jpeg);
    return buffer_bytes(&encoder->output);
}
