#include "data/sample_picture.h"

#include "image/bars.h"

#include <math.h>

static double centre_inside(double centre, int frame, int start, int length) {
    return centre == (frame - 1) / 2.0 ? (length - 1) / 2.0 : centre - start;
}

Camera camera_inside(const Picture *picture, Camera camera) {
    camera.cx = centre_inside(camera.cx, picture->frame.width, picture->left, picture->width);
    camera.cy = centre_inside(camera.cy, picture->frame.height, picture->top, picture->height);
    return camera;
}

static void narrow_notes(const Picture *picture, Notes *notes, Arena *arena) {
    KnownPoint *points = NEW(arena, KnownPoint, notes->point_count);
    size_t count = 0;
    for (size_t i = 0; i < notes->point_count; i++) {
        KnownPoint point = notes->points[i];
        if (picture_shows(picture, point.x, point.y))
            points[count++] = (KnownPoint){
                fmin(fmax(point.x - picture->left, 0), picture->width - 1),
                fmin(fmax(point.y - picture->top, 0), picture->height - 1), point.metres};
    }
    notes->points = points;
    notes->point_count = count;
    notes->horizon -= picture->top;
}

bool sample_narrow(Sample *sample, size_t least_pixels, Arena *arena, Error *error) {
    ArenaMark mark = arena_mark(arena);
    Cutout photo;
    if (!sample_cutout(sample, least_pixels, arena, &photo, error))
        return false;
    Picture picture = picture_find(photo, (Size){sample->width, sample->height});
    if (picture_is_whole(&picture)) {
        arena_rewind(arena, mark);
        return true;
    }
    sample->whole = NEW_COPY(arena, Sample, sample, 1);
    sample->picture = picture;
    sample->width = picture.width;
    sample->height = picture.height;
    sample->camera = camera_inside(&picture, sample->camera);
    narrow_notes(&picture, &sample->notes, arena);
    return true;
}
