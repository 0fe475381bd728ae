#include "datasets/import.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "datasets/inspect.h"
#include "image/signature.h"

#include <math.h>

bool import_file(const char *path, SamplePart part, Arena *arena, NewSample *sample, Error *error) {
    NewFile *file = &sample->files[part];
    sample->sources[part] = path;
    if (!file_read(path, LIMIT_MEMBER_BYTES, arena, &file->bytes, error))
        return false;
    if (part == PART_PHOTO)
        file->suffix = FORMAT_NAMES[image_format(file->bytes)].suffix;
    else
        file->suffix = ".seg.png";
    return true;
}

Sample import_trial(const NewSample *sample, const char *const names[PART_COUNT]) {
    Sample trial = {.key = sample->key};
    for (int part = 0; part < PART_COUNT; part++)
        if (sample->files[part].suffix)
            trial.files[part] =
                (SampleFile){.name = names[part], .bytes = sample->files[part].bytes};
    return trial;
}

bool import_verify(const NewSample *sample, const char *const names[PART_COUNT], Arena *arena,
                   Error *error) {
    Sample trial = import_trial(sample, names);
    ArenaMark mark = arena_mark(arena);
    Inspection inspection;
    sample_inspect(&trial, arena, &inspection);
    arena_rewind(arena, mark);
    if (inspection.fault_count)
        *error = inspection.faults[0];
    return !inspection.fault_count;
}

json_t *camera_notes(Camera camera, double zoom, Arena *arena) {
    double shift = (zoom - 1) / 2;
    return json_keep(arena, json_pack("{s:f, s:f, s:f, s:f}", "fx", zoom * camera.fx, "fy",
                                      zoom * camera.fy, "cx", zoom * camera.cx + shift, "cy",
                                      zoom * camera.cy + shift));
}

NewFile depth_file(Plane metres, double depth_scale, Arena *arena) {
    uint16_t *levels = NEW(arena, uint16_t, PIXELS(metres));
    for (size_t i = 0; i < PIXELS(metres); i++) {
        double level = round(metres.values[i] * depth_scale);
        levels[i] = level > 0 && level < UINT16_MAX ? (uint16_t)level : 0;
    }
    return (NewFile){".depth.png",
                     png_from_levels(levels, metres.width, metres.height, depth_scale, arena)};
}
