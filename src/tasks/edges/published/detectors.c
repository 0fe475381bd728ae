#include "tasks/edges/published/detectors.h"

#include "base/simd.h"
#include "features/boundary.h"
#include "image/filter.h"
#include "tasks/edges/published/continuity.h"

enum { MOST_REGIONS = 500, SIFT_CELL = 4, SIFT_STEP = 3 };
enum { PLAIN_DIMS = 2 * BOUNDARY_DIMS, WORD_DIMS = 3 * EDGE_WORDS + 1 };
static const float GRADIENT_SIGMA = 1, LEAST_GRADIENT = 0.08F;
/* The gradient, in Lab units a pixel, that counts as half an edge. */
static const float HALF_GRADIENT = 4;

int published_dims(const Codebook *codebook) {
    return PLAIN_DIMS + (codebook ? WORD_DIMS : 0);
}

void published_save(const void *state, Section section) {
    const Published *published = state;
    if (published->codebook)
        codebook_save(published->codebook, section_add(section, "words"));
    linear_save(&published->classifier, section_add(section, "classifier"));
}

bool published_load(Section section, int variant, Arena *arena, const void **state, Error *error) {
    Published *published = NEW_ZERO(arena, Published, 1);
    published->variant = variant;
    *state = published;
    Section part;
    if (variant != EDGES_BFEAT) {
        if (!section_find(section, "words", &part, error) ||
            !codebook_load(part, SIFT_DIMS, arena, &published->codebook, error))
            return false;
        if (codebook_words(published->codebook) != EDGE_WORDS)
            return fail(error, "the detector's codebook does not have %d words", EDGE_WORDS);
    }
    return section_find(section, "classifier", &part, error) &&
           linear_load(part, published_dims(published->codebook), 1, &published->classifier, error);
}

/* From 0 to 1. */
static Plane colour_gradient(ColourPlanes lab, Arena *arena) {
    static const float WEIGHTS[3] = {1, 4, 4};
    Plane strength = lab.channel[0];
    strength.values = NEW_ZERO(arena, float, PIXELS(strength));
    for (int channel = 0; channel < 3; channel++) {
        Plane across, down;
        plane_gradient(plane_blur(lab.channel[channel], GRADIENT_SIGMA, arena), arena, &across,
                       &down);
        for (size_t i = 0; i < PIXELS(strength); i++)
            strength.values[i] += WEIGHTS[channel] * (across.values[i] * across.values[i] +
                                                      down.values[i] * down.values[i]);
    }
    for (size_t i = 0; i < PIXELS(strength); i++)
        strength.values[i] = 1 - HALF_GRADIENT / (sqrtf(strength.values[i]) + HALF_GRADIENT);
    return strength;
}

Hierarchy gradient_hierarchy(Image photo, Arena *arena) {
    Plane strength = colour_gradient(image_lab(photo, arena), arena);
    Regions regions = oversegment(strength, LEAST_GRADIENT, MOST_REGIONS, arena);
    Outlines outlines = region_outlines(regions.map, arena);
    return hierarchy_new(regions, outlines, border_heights(&outlines, strength, arena), arena);
}

SiftGrid published_descriptors(Image photo, Arena *arena) {
    return sift_dense(image_grey(photo, arena), SIFT_CELL, SIFT_STEP, arena);
}

static int nearest_on_grid(SiftGrid grid, int place, int count) {
    int index = (int)lrintf(((float)place - grid.first) / (float)grid.step);
    return CLAMP(index, 0, count - 1);
}

/* The word of the nearest descriptor, for each pixel. */
static const int32_t *word_map(const Codebook *codebook, Image photo, Arena *arena) {
    int32_t *map = NEW_ZERO(arena, int32_t, PIXELS(photo));
    SiftGrid grid = published_descriptors(photo, arena);
    size_t count = (size_t)grid.columns * grid.rows;
    int32_t *words = NEW(arena, int32_t, count);
    codebook_nearest(codebook, grid.descriptors, count, words);
    for (int y = 0; count && y < photo.height; y++) {
        const int32_t *row = words + (size_t)nearest_on_grid(grid, y, grid.rows) * grid.columns;
        for (int x = 0; x < photo.width; x++)
            map[(size_t)y * photo.width + x] = row[nearest_on_grid(grid, x, grid.columns)];
    }
    return map;
}

/* The roots of the shares, on which a linear model acts as a Hellinger kernel does. */
static void root_shares(float *counts, int total) {
    for (int word = 0; word < EDGE_WORDS; word++)
        counts[word] = sqrtf(counts[word] / (float)total);
}

/* A boundary has no front or back here, so two sides give their mean and their difference. */
static void put_symmetric(const float *one, const float *other, int count, float *features) {
    for (int i = 0; i < count; i++) {
        features[i] = (one[i] + other[i]) / 2;
        features[count + i] = fabsf(one[i] - other[i]);
    }
}

static void put_words(const SegmentGraph *graph, const int32_t *words, float *rows, int dims,
                      Arena *arena) {
    float *regions = NEW_ZERO(arena, float, (size_t)graph->segment_count *EDGE_WORDS);
    for (size_t i = 0; i < PIXELS(graph->map); i++)
        regions[(size_t)graph->map.ids[i] * EDGE_WORDS + words[i]]++;
    for (int i = 0; i < graph->segment_count; i++)
        root_shares(regions + (size_t)i * EDGE_WORDS, graph->segments[i].area);
    for (int i = 0; i < graph->boundary_count; i++) {
        const Boundary *boundary = &graph->boundaries[i];
        float *row = rows + (size_t)i * dims, *differences = row + EDGE_WORDS;
        float *along = differences + EDGE_WORDS;
        put_symmetric(regions + (size_t)boundary->left * EDGE_WORDS,
                      regions + (size_t)boundary->right * EDGE_WORDS, EDGE_WORDS, row);
        for (int step = 0; step < boundary->length; step++) {
            size_t left, right;
            boundary_pixels(graph, boundary, step, &left, &right);
            along[words[left]]++;
        }
        root_shares(along, boundary->length);
        along[EDGE_WORDS] = sqrtf(dot(differences, differences, EDGE_WORDS));
    }
}

Candidates published_candidates(const Codebook *codebook, Image photo, Arena *arena) {
    ColourPlanes lab = image_lab(photo, arena);
    Plane strength = colour_gradient(lab, arena);
    Candidates found = {.regions = oversegment(strength, LEAST_GRADIENT, MOST_REGIONS, arena)};
    found.graph = segment_graph(found.regions.map, NO_SEGMENT, arena);
    int dims = published_dims(codebook);
    found.features = NEW_ZERO(arena, float, (size_t)found.graph.boundary_count *dims);
    const BoundaryCues *cues = boundary_cues(&found.graph, lab, strength, arena);
    for (int i = 0; i < found.graph.boundary_count; i++) {
        float forward[BOUNDARY_DIMS], backward[BOUNDARY_DIMS];
        boundary_features(cues, 2 * i, forward);
        boundary_features(cues, side_reversed(2 * i), backward);
        put_symmetric(forward, backward, BOUNDARY_DIMS, found.features + (size_t)i * dims);
    }
    if (codebook)
        put_words(&found.graph, word_map(codebook, photo, arena), found.features + PLAIN_DIMS, dims,
                  arena);
    return found;
}

Hierarchy published_detect(const void *state, const Query *query, Image photo, Arena *arena) {
    (void)query;
    const Published *published = state;
    Candidates found = published_candidates(published->codebook, photo, arena);
    const SegmentGraph *graph = &found.graph;
    float *beliefs = NEW(arena, float, graph->boundary_count);
    linear_predict(&published->classifier, found.features, graph->boundary_count, beliefs);
    if (published->variant == EDGES_GRAPH)
        enforce_continuity(graph, beliefs, arena);
    for (int i = 0; i < graph->boundary_count; i++)
        beliefs[i] = (float)logistic(beliefs[i]);
    if (published->variant == EDGES_LOOP) {
        enforce_loops(graph, beliefs, arena);
        enforce_long_edges(graph, beliefs, arena);
    }
    Outlines outlines = region_outlines(found.regions.map, arena);
    float *values = NEW_ZERO(arena, float, outlines.borders.pairs.count);
    for (int i = 0; i < graph->boundary_count; i++) {
        const Boundary *boundary = &graph->boundaries[i];
        float share = (float)boundary->length / (float)graph->contacts[boundary->contact].length;
        int border = pair_find(&outlines.borders, pair_sorted(boundary->left, boundary->right));
        values[border] = fminf(values[border] + share * beliefs[i], 1);
    }
    return hierarchy_new(found.regions, outlines, values, arena);
}
