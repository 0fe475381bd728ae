/* Reads a data set as training does, and saves all that was read as a model file, for NumPy. */
#include "shim.h"

#include "base/file.h"
#include "data/dataset.h"
#include "data/model_file.h"

#include <stdio.h>

static bool record(Sample *sample, Section section, Arena *arena, Error *error) {
    Image photo;
    LabelMap mask;
    Plane depth;
    if (!sample_open(sample, SAMPLE_WITH_TRUTH, arena, error) ||
        !sample_photo(sample, 0, arena, &photo, error))
        return false;
    Camera camera = sample->camera;
    section_set(section, "{s:[ffff], s:O}", "camera", camera.fx, camera.fy, camera.cx, camera.cy,
                "notes", sample->notes.json);
    const Notes *notes = &sample->notes;
    float *points = NEW(arena, float, 3 * notes->point_count);
    for (size_t i = 0; i < notes->point_count; i++) {
        points[3 * i] = (float)notes->points[i].x;
        points[3 * i + 1] = (float)notes->points[i].y;
        points[3 * i + 2] = (float)(1 / notes->points[i].metres);
    }
    if (notes->point_count)
        section_put(section, "inverse_points",
                    (Array){ARRAY_F32, 2, {notes->point_count, 3}, points});
    section_put(section, "photo", (Array){ARRAY_U8, 3, {photo.height, photo.width, 3}, photo.rgb});
    if (sample_has(sample, PART_SEGMENTS)) {
        if (!sample_segments(sample, arena, &mask, error))
            return false;
        section_put(section, "mask", (Array){ARRAY_I32, 2, {mask.height, mask.width}, mask.ids});
    }
    if (sample_has(sample, PART_DEPTH)) {
        double mean;
        if (!sample_depth(sample, arena, &depth, error) ||
            !sample_mean_depth(sample, arena, &mean, error))
            return false;
        section_set(section, "{s:f}", "mean_depth", mean);
        section_put(section, "depth",
                    (Array){ARRAY_F32, 2, {depth.height, depth.width}, depth.values});
    }
    return true;
}

static bool visit(void *context, size_t entry, const Sample *sample, Error *error) {
    const Section *samples = context;
    Arena *arena = samples->set->arena;
    Section section = section_add(*samples, arena_printf(arena, "%zu", entry));
    section_set(section, "{s:o}", "key", json_name(sample->key));
    Sample opened = *sample;
    if (!record(&opened, section, arena, error))
        section_set(section, "{s:o}", "error", json_name(error->message));
    return true;
}

static json_t *messages(const char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_name(texts[i]));
    return list;
}

double shim_read_samples(const char *path, const char *output) {
    Arena arena = {0};
    Error error;
    Dataset dataset;
    Section model = model_file_new(&arena), samples = section_add(model, "samples");
    if (dataset_open(&path, 1, &arena, &dataset, &error) &&
        dataset_stream(&dataset, NULL, visit, &samples, &error))
        section_set(model, "{s:o, s:o}", "faults", messages(dataset.faults, dataset.fault_count),
                    "strays", messages(dataset.strays, dataset.stray_count));
    else
        section_set(model, "{s:[o], s:[]}", "faults", json_name(error.message), "strays");
    bool written = file_write(output, model_file_encode(model, &arena), FILE_PLAIN, &arena, &error);
    arena_free(&arena);
    return written;
}

/* Reads a model and writes it again. `message` has room for an Error's. */
double shim_copy_model(const char *path, const char *output, char *message) {
    Arena arena = {0};
    Error error = {0};
    Section model;
    bool done = model_file_read(path, &arena, &model, &error) &&
                file_write(output, model_file_encode(model, &arena), FILE_PLAIN, &arena, &error);
    snprintf(message, sizeof error.message, "%s", error.message);
    arena_free(&arena);
    return done;
}
