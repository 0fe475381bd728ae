#include "image/bars.h"

#include "base/numeric.h"

#include <stdlib.h>

enum { DARKEST_VIDEO = 16, JPEG_BLOCK = 16, LIT = 16, THINNEST_BAR = 3, LEAST_PICTURE = 8 };
/* Mean differences from a bar's black: far from the picture, in the outermost line, and where JPEG
 * rings beside the picture. */
static const double CLEAN = 1, OUTERMOST = 2, RINGING = 6;
/* Shares of the frame. A film of 1.85:1 on a screen of 16:9 has bars of 2%. */
static const double THINNEST_SHARE = 0.015, LEAST_PICTURE_SHARE = 0.2;

/* The lines of an image, counted inward from one side. */
typedef struct {
    const uint8_t *corner;
    ptrdiff_t along, inward;
    int length, depth, black;
} Border;

typedef struct {
    double colour, grey; /* mean differences from black */
    double lit;          /* the share of pixels that are clearly not black */
} Line;

static Line measure(const Border *side, int line) {
    int64_t colour = 0, grey = 0, lit = 0;
    for (int i = 0; i < side->length; i++) {
        const uint8_t *rgb = side->corner + line * side->inward + i * side->along;
        int red = rgb[0] - side->black, green = rgb[1] - side->black, blue = rgb[2] - side->black;
        colour += abs(red) + abs(green) + abs(blue);
        grey += abs(red + 2 * green + blue);
        lit += MAX(red, MAX(green, blue)) > LIT;
    }
    double length = side->length;
    return (Line){(double)colour / (3 * length), (double)grey / (4 * length), (double)lit / length};
}

/* Black is 0, or 16 in a video frame whose range was not expanded. Lossy coding moves either. */
static bool find_black(Border *side) {
    side->black = (int)lround(measure(side, 0).colour);
    return (side->black <= 4 || abs(side->black - DARKEST_VIDEO) <= 2) &&
           measure(side, 0).colour <= OUTERMOST;
}

static int dark_lines(const Border *side) {
    int lines = 0;
    while (lines < side->depth && measure(side, lines).grey <= RINGING)
        lines++;
    return lines;
}

/* The line itself may be part bar. */
static bool picture_starts(const Border *side, int line) {
    return line + 1 < side->depth && measure(side, line + 1).lit >= 0.5;
}

/* In lines and a fraction of one; 0 unless the dark lines are a bar with a straight edge. */
static double bar_thickness(const Border *side, int dark) {
    if (dark < THINNEST_BAR || !picture_starts(side, dark))
        return 0;
    for (int line = 0; line < dark - JPEG_BLOCK; line++)
        if (measure(side, line).colour > CLEAN)
            return 0;
    double share = measure(side, dark).grey / MAX(measure(side, dark + 1).grey, 1);
    return share > 0.75 ? dark : dark + 1 - share;
}

/* Whether a bar as thick as the opposite one is there, though the picture is dark beside it or
 * subtitles lie on it. */
static bool mirrors(const Border *side, int dark, int thickness) {
    return dark >= thickness - 2 ||
           (picture_starts(side, thickness) && measure(side, thickness - 2).grey <= RINGING);
}

/* Narrows a span of the frame, which shows in `near` from its start. */
static void trim_bars(Border near, int *start, int *length) {
    Border far = near;
    far.corner += (near.depth - 1) * near.inward;
    far.inward = -near.inward;
    if (!find_black(&near) || !find_black(&far))
        return;
    int near_dark = dark_lines(&near), far_dark = dark_lines(&far);
    double before = bar_thickness(&near, near_dark), after = bar_thickness(&far, far_dark);
    if (before && !after && mirrors(&far, far_dark, (int)before))
        after = before;
    if (after && !before && mirrors(&near, near_dark, (int)after))
        before = after;
    if (MIN(before, after) < THINNEST_SHARE * near.depth ||
        near.depth - before - after < MAX(LEAST_PICTURE_SHARE * near.depth, LEAST_PICTURE))
        return;
    double zoom = (double)*length / near.depth;
    *start = (int)lround(before * zoom);
    *length -= *start + (int)lround(after * zoom);
}

static void trim_rows(Image photo, Picture *picture) {
    int left = (int)((int64_t)picture->left * photo.width / picture->frame.width);
    int width = (int)MAX((int64_t)picture->width * photo.width / picture->frame.width, 1);
    Border top = {photo.rgb + 3 * left, 3, 3 * (ptrdiff_t)photo.width, width, photo.height, 0};
    trim_bars(top, &picture->top, &picture->height);
}

static void trim_columns(Image photo, Picture *picture) {
    ptrdiff_t stride = 3 * (ptrdiff_t)photo.width;
    int top = (int)((int64_t)picture->top * photo.height / picture->frame.height);
    int height = (int)MAX((int64_t)picture->height * photo.height / picture->frame.height, 1);
    Border left = {photo.rgb + top * stride, stride, 3, height, photo.width, 0};
    trim_bars(left, &picture->left, &picture->width);
}

/* An object that was cut out keeps its frame, from which the camera's view is reckoned. */
static void trim_padding(Picture *picture) {
    BytePlane visible = picture->visible;
    int left = visible.width, top = visible.height, right = 0, bottom = 0;
    size_t count = 0;
    for (int y = 0; y < visible.height; y++) {
        for (int x = 0; x < visible.width; x++) {
            if (visible.values[(size_t)y * visible.width + x]) {
                left = MIN(left, x), right = MAX(right, x + 1);
                top = MIN(top, y), bottom = y + 1;
                count++;
            }
        }
    }
    if (count != (size_t)(right - left) * (size_t)(bottom - top))
        return;
    double across = (double)picture->frame.width / visible.width;
    double down = (double)picture->frame.height / visible.height;
    picture->left = (int)(left * across);
    picture->top = (int)(top * down);
    picture->width = (int)lround(right * across) - picture->left;
    picture->height = (int)lround(bottom * down) - picture->top;
}

Picture picture_find(Cutout photo, Size frame) {
    Picture picture = {frame, 0, 0, frame.width, frame.height, photo.visible};
    if (photo.visible.values) {
        trim_padding(&picture);
        return picture;
    }
    trim_rows(photo.image, &picture);
    trim_columns(photo.image, &picture);
    if (picture.height == frame.height && picture.width < frame.width)
        trim_rows(photo.image, &picture); /* wide side bars hid the edges of these */
    return picture;
}
