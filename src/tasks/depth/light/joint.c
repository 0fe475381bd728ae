#include "tasks/depth/light/joint.h"

#include "base/numeric.h"
#include "tasks/depth/light/refine.h"
#include "tasks/depth/light/rounds.h"
#include "tasks/scene/light/estimator.h"

typedef struct {
    const void *scene;
    ClassNames stages;
    Segmenter segmenter;
    Heads heads;
} Joint;

static bool load(Section model, Arena *arena, const void **state, Error *error) {
    Joint *joint = NEW_ZERO(arena, Joint, 1);
    Section part;
    *state = joint;
    if (section_has(model, "edges") &&
        !(section_find(model, "edges", &part, error) &&
          edge_detector_load(part, arena, &joint->segmenter.detector, error)))
        return false;
    if (section_has(model, "order") &&
        !(section_find(model, "order", &part, error) &&
          orderer_load(part, arena, &joint->segmenter.orderer, error)))
        return false;
    return fisher_load(model, arena, &joint->scene, &joint->stages, error) &&
           section_find(model, "heads", &part, error) &&
           heads_load(part, arena, &joint->heads, error);
}

static Plane sigma_of(const Evidence *evidence, float doubt, Arena *arena) {
    const float sigmas_per_mean_error = 1.22f;
    Plane error = evidence_plane(evidence, HEAD_ERROR);
    Plane sigma = plane_new(arena, error.width, error.height);
    for (size_t i = 0; i < PIXELS(sigma); i++)
        sigma.values[i] =
            hypotf(sigmas_per_mean_error * MAX(error.values[i], 0.02f), doubt) / (float)M_LN10;
    return sigma;
}

static bool estimate(const void *state, const Query *query, Arena *arena, DepthEstimate *result,
                     Error *error) {
    (void)error;
    const Joint *joint = state;
    Size full = {query->width, query->height};
    DepthView view = depth_view_new(joint->segmenter, query->photo, full, query->camera, arena);
    Cues *cues = NEW(arena, Cues, 1);
    cues_measure(&view, arena, cues);
    Evidence *evidence =
        evidence_new(cues, fisher_estimate(joint->scene, query, arena), joint->stages.count, arena);
    coarse_answer(&joint->heads.coarse, ALL_MEMBERS, evidence, arena);
    for (int round = 0; round < ROUND_ERROR + query->wants_uncertainty; round++)
        round_answer(round, &joint->heads, ALL_MEMBERS, evidence, arena);
    Fusion fusion = refine_to_pixels(&view, fuse_answers(evidence, arena), arena);
    result->log_depth = fusion.log_depth;
    result->sky = fusion.sky;
    if (query->wants_uncertainty)
        result->sigma = sigma_of(evidence, fusion.doubt, arena);
    return true;
}

const DepthMethod JOINT_METHOD = {"joint", load, estimate};
