#include "tasks/depth/light/evidence.h"

#include "base/numeric.h"

Evidence *evidence_new(const Cues *cues, SceneEstimate scene, int stage_count, Arena *arena) {
    Evidence *evidence = NEW_ZERO(arena, Evidence, 1);
    evidence->cues = cues;
    evidence->level = (float)(M_LN10 * scene.level);
    evidence->sigma = (float)(M_LN10 * scene.sigma);
    evidence->natural = (float)scene.natural;
    for (int stage = 0; stage < stage_count; stage++)
        evidence->stages[stage % STAGE_FEATURES] += (float)scene.classes[stage];
    return evidence;
}

void evidence_add(Evidence *evidence, Head head, Plane answer, int shares) {
    /* Beyond this an answer comes from a damaged model, and would overflow later sums. */
    const float most = 50;
    for (size_t i = 0; i < PIXELS(answer); i++)
        evidence->answers[head][i] += CLAMP(answer.values[i], -most, most) / (float)shares;
}

Plane chance_of(Plane log_odds, float gain, Arena *arena) {
    Plane chance = plane_new(arena, log_odds.width, log_odds.height);
    for (size_t i = 0; i < PIXELS(chance); i++)
        chance.values[i] = 1 / (1 + expf(-gain * log_odds.values[i]));
    return chance;
}
