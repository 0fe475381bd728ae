/* Drawing for previews and reports. Everything is clipped to the image. */
#pragma once

#include "image/image.h"

typedef struct {
    uint8_t red, green, blue;
} Rgb;

/* A picture for a person needs no more pixels than this, whatever the photograph has.
 * Photographs are slow to deflate, so a picture that stands beside one is smaller. */
enum { PREVIEW_PIXELS = 640 * 480, PANEL_PIXELS = 320 * 240 };

Image image_filled(Arena *arena, int width, int height, Rgb colour);
void draw_box(Image image, int x, int y, int width, int height, Rgb colour);
void draw_image(Image image, int x, int y, Image picture);
/* Colours the pixels whose right or lower neighbour has another id. Same sizes. */
void draw_outlines(Image image, LabelMap segments, Rgb colour);

/* Digits, '.', '-', ' ', 'k' and 'm', in cells of GLYPH_WIDTH x GLYPH_HEIGHT times `zoom`. */
enum { GLYPH_WIDTH = 6, GLYPH_HEIGHT = 7 };
void draw_label(Image image, int x, int y, const char *text, int zoom, Rgb colour);

/* A ramp of steadily falling lightness, from yellow at 0 through red to dark blue at 1. */
Rgb colour_ramp(float position);

Image image_beside(Image left, Image right, Arena *arena);
