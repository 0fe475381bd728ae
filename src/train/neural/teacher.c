#include "train/neural/teacher.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "base/random.h"
#include "tasks/depth/enlarge.h"
#include "tasks/depth/neural/maps.h"
#include "train/neural/student.h"

#include <string.h>

static bool read_teacher(const char *path, Arena *arena, Section *file, NeuralModel *teacher,
                         Error *error) {
    const char *task;
    if (!neural_model_read(path, arena, file, teacher, error))
        return false;
    bool is_depth =
        json_fields(file->json, &(Error){0}, "{s:s}", "task", &task) && strcmp(task, "depth") == 0;
    return is_depth || section_has(*file, "depth") ||
           fail(error, "%s: was not trained for depth, so it cannot teach it", path);
}

bool teacher_open(Job *job, const char *path, NeuralModel *teacher, uint64_t *fingerprint,
                  Error *error) {
    Section file;
    if (!team_agree(job->team, read_teacher(path, job->arena, &file, teacher, error), error))
        return false;
    /* It sees more detail in twice its usual tokens, which its training covered. */
    teacher->tokens = MIN(2 * teacher->tokens, LIMIT_TOKENS);
    *fingerprint = hash_mix(*fingerprint, section_hash(file));
    return team_alike(job->team, *fingerprint) ||
           fail(error, "%s: is not the same on every rank's host", path);
}

/* The mean of ln(truth / depth), or NaN. */
static double shortfall_at_points(const Sample *sample, Plane depth) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < sample->notes.point_count; i++) {
        KnownPoint point = sample->notes.points[i];
        size_t row = pixel_in(point.y, sample->height, depth.height);
        double ratio =
            log(point.metres) -
            logf(depth.values[row * depth.width + pixel_in(point.x, sample->width, depth.width)]);
        if (isfinite(ratio))
            sum += ratio, count++;
    }
    return count ? sum / count : NAN;
}

static double shortfall_of_mean(const Sample *sample, Plane depth) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < PIXELS(depth); i++)
        if (isfinite(depth.values[i]))
            sum += logf(depth.values[i]), count++;
    return count ? log(sample->notes.mean_depth) - sum / count : NAN;
}

Plane model_depths(const NeuralModel *model, const Query *query, Size size, Arena *arena) {
    DepthEstimate estimate = neural_depth(neural_pass(model, query, arena), query);
    Plane depth = plane_new(arena, size.width, size.height);
    depth_enlarge_into(&estimate, query, depth, arena);
    return depth;
}

Plane teacher_depths(const NeuralModel *teacher, const Sample *sample, Image photo, Size size,
                     Arena *arena) {
    Query query = {photo, sample->width, sample->height, .camera = sample->camera};
    Plane depth = model_depths(teacher, &query, size, arena);
    double shortfall = shortfall_at_points(sample, depth);
    if (isnan(shortfall))
        shortfall = shortfall_of_mean(sample, depth);
    float factor = isnan(shortfall) ? 1 : (float)exp(shortfall);
    for (size_t i = 0; i < PIXELS(depth); i++)
        depth.values[i] *= factor;
    return depth;
}
