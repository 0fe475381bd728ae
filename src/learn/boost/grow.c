#include "learn/boost/grow.h"

#include "base/numeric.h"
#include "base/random.h"
#include "base/simd.h"
#include "learn/boost/histogram.h"

#include <float.h>
#include <string.h>

typedef struct {
    int64_t sums;          /* as in a bin */
    Histogram *histograms; /* cumulative, for each drawn feature; NULL if it will not split */
    bool counted;          /* else `histograms` are still its parent's */
} Node;

struct Grower {
    const BinnedRows *binned;
    const BoostSettings *settings;
    int *candidates, candidate_count; /* the features that vary */
    int *features, feature_count;     /* those drawn for this tree */
    Counters *counters;
    Histogram *pool;
    int32_t *bids; /* for each node of a level and each feature */
    Node nodes[2 << TREE_MOST_DEPTH];
    float l2, least_curvature; /* in the integers' units */
};

Grower *grower_new(const BinnedRows *binned, const BoostSettings *settings, Arena *arena) {
    Grower *grower = NEW_ZERO(arena, Grower, 1);
    grower->binned = binned;
    grower->settings = settings;
    grower->candidates = NEW_ZERO(arena, int, binned->dims);
    for (int feature = 0; feature < binned->dims; feature++)
        if (binned->cuts[feature * TREE_BINS] < FLT_MAX)
            grower->candidates[grower->candidate_count++] = feature;
    grower->candidate_count = MAX(grower->candidate_count, 1);
    int wanted = (int)ceil(settings->feature_share * grower->candidate_count);
    grower->feature_count = CLAMP(wanted, 1, grower->candidate_count);
    grower->features = NEW(arena, int, grower->feature_count);
    int last_level = 1 << (settings->depth - 1);
    grower->counters = counters_new((last_level + 1) / 2, grower->feature_count, arena);
    grower->pool = NEW(arena, Histogram, (size_t)last_level * grower->feature_count);
    grower->bids = NEW(arena, int32_t, (size_t)last_level * grower->feature_count);
    return grower;
}

static void draw_features(Grower *grower, uint64_t seed) {
    Random random = {seed};
    size_t needed = grower->feature_count;
    for (int i = grower->candidate_count; needed; i--)
        if (random_below(&random, i) < needed)
            grower->features[--needed] = grower->candidates[i - 1];
}

static INLINE void accumulate(Histogram *histogram) {
    int64_t sum = 0;
    for (int bin = 0; bin < TREE_BINS; bin++)
        histogram->bins[bin] = sum += histogram->bins[bin];
}

/* The best split's gain as a float's bits, with its threshold in the lowest of them, so that one
 * integer maximum finds both. Below TREE_BINS when no split gains. */
static INLINE int32_t bid(const Histogram *histogram, float l2, float least) {
    int32_t gradient = gradient_of(histogram->bins[TREE_BINS - 1]);
    int32_t curvature = curvature_of(histogram->bins[TREE_BINS - 1]);
    float unsplit = (float)gradient * ((float)gradient / ((float)curvature + l2));
    int32_t best = 0;
    for (int bin = 0; bin < TREE_BINS; bin++) {
        float left = (float)gradient_of(histogram->bins[bin]);
        float right = (float)(gradient - gradient_of(histogram->bins[bin]));
        float left_weight = (float)curvature_of(histogram->bins[bin]);
        float right_weight = (float)(curvature - curvature_of(histogram->bins[bin]));
        float gain = left * (left / (left_weight + l2)) + right * (right / (right_weight + l2));
        gain = MIN(left_weight, right_weight) >= least ? gain - unsplit : 0;
        int32_t bits;
        memcpy(&bits, &gain, sizeof bits);
        bits = (bits & -TREE_BINS) | bin;
        best = MAX(best, bits);
    }
    return best;
}

/* For a counted node and, below the root, its sibling. */
KERNEL static void bid_for_feature(Grower *grower, int level, int node, int feature) {
    Histogram *restrict own = &grower->nodes[node].histograms[feature];
    int32_t *bids = grower->bids + feature;
    int place = node - (1 << level);
    accumulate(own);
    bids[place * grower->feature_count] = bid(own, grower->l2, grower->least_curvature);
    if (!level)
        return;
    Histogram *restrict other = &grower->nodes[node ^ 1].histograms[feature];
    for (int bin = 0; bin < TREE_BINS; bin++)
        other->bins[bin] -= own->bins[bin];
    bids[(place ^ 1) * grower->feature_count] = bid(other, grower->l2, grower->least_curvature);
}

/* Sets the node's split, if it has one, and its children's sums. */
static void split_node(Grower *grower, Tree tree, int level, int index) {
    Node *node = &grower->nodes[index], *left = &grower->nodes[2 * index], *right = left + 1;
    *left = (Node){.sums = node->sums};
    *right = (Node){0};
    if (!node->histograms)
        return;
    const int32_t *bids = grower->bids + (index - (1 << level)) * grower->feature_count;
    int best = 0;
    for (int i = 1; i < grower->feature_count; i++)
        best = bids[i] > bids[best] ? i : best;
    if (bids[best] < TREE_BINS)
        return;
    int threshold = bids[best] % TREE_BINS;
    tree.features[index] = (uint16_t)grower->features[best];
    tree.thresholds[index] = (uint8_t)threshold;
    left->sums = node->histograms[best].bins[threshold];
    right->sums = node->sums - left->sums;
    Node *lighter = curvature_of(left->sums) <= curvature_of(right->sums) ? left : right;
    Node *heavier = lighter == left ? right : left;
    if ((float)curvature_of(heavier->sums) >= 2 * grower->least_curvature) {
        lighter->counted = true;
        heavier->histograms = node->histograms;
    }
}

/* Sums the level's histograms into `room`, and bids for its splits. Returns how many it made. */
static size_t search_level(Grower *grower, Team *team, const Tile *tiles, size_t tile_count,
                           Tree tree, int level, Histogram *room) {
    LevelPlan plan = {tree, level, grower->features, grower->feature_count, 0, {0}};
    int counted[1 << TREE_MOST_DEPTH];
    memset(plan.slots, -1, sizeof plan.slots);
    for (int i = 0; i < 1 << level; i++) {
        Node *node = &grower->nodes[(1 << level) + i];
        if (!node->counted)
            continue;
        node->histograms = room + plan.slot_count * plan.feature_count;
        counted[plan.slot_count] = (1 << level) + i;
        plan.slots[i << (tree.depth - level)] = plan.slot_count++;
    }
    size_t total = (size_t)plan.slot_count * plan.feature_count;
    if (!total)
        return 0;
    histograms_build(grower->counters, grower->binned, tiles, tile_count, &plan, room);
    team->sum(team, (int64_t *)room, total * sizeof *room / sizeof(int64_t));
#pragma omp parallel for if (total >= 128)
    for (size_t i = 0; i < total; i++)
        bid_for_feature(grower, level, counted[i / plan.feature_count],
                        (int)(i % plan.feature_count));
    return total;
}

static float leaf_value(const Grower *grower, const Node *node, Draw draw) {
    double step = -(double)gradient_of(node->sums) * draw.gradient_step /
                  (((double)curvature_of(node->sums) + grower->l2) * draw.curvature_step);
    if (grower->settings->loss == LOSS_LOGISTIC) /* where the curvature vanishes, Newton leaps */
        step = CLAMP(step, -5, 5);
    /* Eight bits, so that the model file compresses. Later trees make up the rest. */
    int exponent;
    double mantissa = frexp(step * grower->settings->learning_rate, &exponent);
    return (float)ldexp(round(mantissa * 256), exponent - 8);
}

int grow_tree(Grower *grower, Team *team, const Tile *tiles, size_t tile_count, Draw draw,
              Tree tree) {
    const BoostSettings *settings = grower->settings;
    grower->l2 = (float)CLAMP(settings->l2 / draw.curvature_step, 1e-3, 1e30);
    grower->least_curvature =
        (float)CLAMP(settings->least_leaf_weight / draw.curvature_step, 1, 1e30);
    draw_features(grower, draw.seed);
    int leaves = 1 << tree.depth, reached = 0;
    memset(tree.features, 0, leaves * sizeof *tree.features);
    memset(tree.thresholds, TREE_NO_SPLIT, leaves);
    Node *root = &grower->nodes[1];
    *root = (Node){.counted = true};
    Histogram *room = grower->pool;
    for (int level = 0; level < tree.depth; level++) {
        size_t made = search_level(grower, team, tiles, tile_count, tree, level, room);
        if (!level)
            root->sums = room->bins[TREE_BINS - 1];
        room += made;
        reached = made ? level : reached;
        for (int node = 1 << level; node < 2 << level; node++)
            split_node(grower, tree, level, node);
    }
    for (int leaf = 0; leaf < leaves; leaf++)
        tree.leaves[leaf] = leaf_value(grower, &grower->nodes[leaves + leaf], draw);
    return reached;
}
