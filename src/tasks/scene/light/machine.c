#include "tasks/scene/light/machine.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "kernels/byte_product.h"

static const float OUTLINE_SHARE = 0.6f, USUAL_MIRROR_WEIGHT = 0.85f, SIDED_MIRROR_WEIGHT = 0.2f;
static const float SHARPNESS = 0.9f / (OUTLINE_STEPS * OUTLINE_STEPS);
static const double MOST_SCORE = 100;

static int32_t outline_norm(const Outline *outline) {
    const int8_t *values = (const int8_t *)outline;
    int32_t norm = 0;
    for (size_t i = 0; i < sizeof *outline; i++)
        norm += values[i] * values[i];
    return norm;
}

Landmarks landmarks_new(const Outline *outlines, size_t count, bool sided, Arena *arena) {
    int32_t *norms = NEW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        norms[i] = outline_norm(&outlines[i]);
    return (Landmarks){count, outlines, norms, sided};
}

KERNEL static void compare_outlines(const Landmarks *landmarks, const Outline *outline,
                                    float *values) {
    int32_t norm = outline_norm(outline);
    float mirror_weight = landmarks->sided ? SIDED_MIRROR_WEIGHT : USUAL_MIRROR_WEIGHT;
    for (size_t j = 0; j < landmarks->count; j++) {
        const Outline *other = &landmarks->outlines[j];
        int32_t even = 0, odd = 0;
        for (int i = 0; i < OUTLINE_EVEN; i++)
            even += outline->even[i] * other->even[i];
        for (int i = 0; i < OUTLINE_ODD; i++)
            odd += outline->odd[i] * other->odd[i];
        int32_t apart = norm + landmarks->norms[j] - 2 * even;
        values[j] = OUTLINE_SHARE / (1 + mirror_weight) *
                    (expf(-SHARPNESS * (float)(apart - 2 * odd)) +
                     mirror_weight * expf(-SHARPNESS * (float)(apart + 2 * odd)));
    }
}

void outline_kernel(const Landmarks *landmarks, const Outline *outline, float *values) {
    compare_outlines(landmarks, outline, values);
}

bool machine_load(Section section, int heads, Arena *arena, SceneMachine *machine, Error *error) {
    Array outlines = {ARRAY_I8, 2, {ANY_SIZE, sizeof(Outline)}, NULL};
    int sided = false;
    if (!json_fields(section.json, error, "{s?b}", "sided", &sided) ||
        !section_get(section, "landmarks", &outlines, error))
        return false;
    Array coefficients = {ARRAY_F32, 2, {heads, outlines.shape[0]}, NULL};
    Array weights = {ARRAY_I8, 2, {heads, FISHER_DIMS}, NULL},
          units = {ARRAY_F32, 1, {heads}, NULL};
    if (!section_get(section, "coefficients", &coefficients, error) ||
        !section_get(section, "weights", &weights, error) ||
        !section_get(section, "units", &units, error))
        return false;
    *machine = (SceneMachine){heads, landmarks_new(outlines.data, outlines.shape[0], sided, arena),
                              coefficients.data, weights.data, units.data};
    return true;
}

void machine_save(const SceneMachine *machine, Section section) {
    size_t heads = machine->heads, count = machine->landmarks.count;
    section_set(section, "{s:b}", "sided", machine->landmarks.sided);
    section_put(section, "landmarks",
                (Array){ARRAY_I8, 2, {count, sizeof(Outline)}, machine->landmarks.outlines});
    section_put(section, "coefficients",
                (Array){ARRAY_F32, 2, {heads, count}, machine->coefficients});
    section_put(section, "weights", (Array){ARRAY_I8, 2, {heads, FISHER_DIMS}, machine->weights});
    section_put(section, "units", (Array){ARRAY_F32, 1, {heads}, machine->units});
}

const double *machine_scores(const SceneMachine *machine, const int8_t *fisher,
                             const Outline *outline, Arena *arena) {
    size_t count = machine->landmarks.count;
    double *scores = NEW(arena, double, machine->heads);
    float *likeness = NEW(arena, float, count);
    int32_t *dots = NEW(arena, int32_t, machine->heads);
    outline_kernel(&machine->landmarks, outline, likeness);
    byte_product(machine->weights, machine->heads, fisher, 1, FISHER_DIMS, dots);
    for (int head = 0; head < machine->heads; head++) {
        double score = (double)machine->units[head] * dots[head] +
                       dot(likeness, machine->coefficients + head * count, count);
        scores[head] = CLAMP(score, -MOST_SCORE, MOST_SCORE);
    }
    return scores;
}
