#include "tasks/scale/published/mixture.h"

#include "base/numeric.h"
#include "tasks/scene/published/signature.h"

static bool kind_mixtures_load(Section section, int dims, KindMixtures *mixtures, Error *error) {
    *mixtures = (KindMixtures){0};
    for (SceneKind kind = 0; kind < KIND_COUNT; kind++) {
        if (!section_has(section, scene_kind_name(kind)))
            continue;
        Section own, gaussian, regressions;
        if (!section_find(section, scene_kind_name(kind), &own, error) ||
            !json_fields(own.json, error, "{s:F}", "share", &mixtures->shares[kind]) ||
            !section_find(own, "gaussian", &gaussian, error) ||
            !mixture_load(gaussian, dims, &mixtures->gaussians[kind], error) ||
            !section_find(own, "regressions", &regressions, error) ||
            !mixture_load(regressions, dims, &mixtures->regressions[kind], error))
            return false;
    }
    if (mixtures->shares[KIND_MAN_MADE] <= 0 && mixtures->shares[KIND_NATURAL] <= 0)
        return fail(error, "no kind of scene has a mixture");
    return true;
}

void kind_mixtures_save(const KindMixtures *mixtures, Section section) {
    for (SceneKind kind = 0; kind < KIND_COUNT; kind++) {
        if (mixtures->shares[kind] <= 0)
            continue;
        Section own = section_add(section, scene_kind_name(kind));
        section_set(own, "{s:f, s:i}", "share", mixtures->shares[kind], "clusters",
                    mixtures->regressions[kind].clusters);
        mixture_save(&mixtures->gaussians[kind], section_add(own, "gaussian"));
        mixture_save(&mixtures->regressions[kind], section_add(own, "regressions"));
    }
}

double kind_mixtures_natural(const KindMixtures *mixtures, const float *features) {
    double evidence[KIND_COUNT];
    for (SceneKind kind = 0; kind < KIND_COUNT; kind++) {
        if (mixtures->shares[kind] <= 0)
            return kind != KIND_NATURAL;
        evidence[kind] = log(mixtures->shares[kind]) +
                         mixture_predict(&mixtures->gaussians[kind], features).log_density;
    }
    return logistic(evidence[KIND_NATURAL] - evidence[KIND_MAN_MADE]);
}

SceneEstimate kind_mixtures_estimate(const KindMixtures *mixtures, const float *features) {
    double natural = kind_mixtures_natural(mixtures, features);
    Conditional parts[KIND_COUNT];
    double chances[KIND_COUNT] = {[KIND_MAN_MADE] = 1 - natural, [KIND_NATURAL] = natural};
    for (SceneKind kind = 0; kind < KIND_COUNT; kind++)
        parts[kind] = mixtures->shares[kind] > 0
                          ? mixture_predict(&mixtures->regressions[kind], features)
                          : (Conditional){0};
    Conditional level = conditionals_blend(parts, chances, KIND_COUNT);
    return (SceneEstimate){level.mean, level.sigma, natural, .classes = NULL};
}

typedef struct {
    Signature signature;
    KindMixtures mixtures;
} Estimator;

bool mixture_method_load(Section model, Arena *arena, const void **state, ClassNames *classes,
                         Error *error) {
    (void)classes;
    Estimator *estimator = NEW(arena, Estimator, 1);
    Section kinds;
    *state = estimator;
    return signature_load(model, arena, &estimator->signature, error) &&
           section_find(model, "kinds", &kinds, error) &&
           kind_mixtures_load(kinds, estimator->signature.projection.components,
                              &estimator->mixtures, error);
}

SceneEstimate mixture_method_estimate(const void *state, const Query *query, Arena *arena) {
    const Estimator *estimator = state;
    return kind_mixtures_estimate(&estimator->mixtures,
                                  signature_reduced(&estimator->signature, query->photo, arena));
}
