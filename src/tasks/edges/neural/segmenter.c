#include "tasks/edges/neural/segmenter.h"

#include "tasks/edges/neural/likeness.h"

#include <string.h>

bool neural_edges_load(Section section, int variant, Arena *arena, const void **state,
                       Error *error) {
    (void)variant;
    NeuralEdges *edges = NEW(arena, NeuralEdges, 1);
    *state = edges;
    Section kinds, cohesion;
    if (!neural_load(section, arena, &edges->model, error) ||
        !section_find(section, "kinds", &kinds, error) ||
        !projection_load(kinds, kind_inputs(&edges->model), &edges->kinds, error))
        return false;
    if (edges->kinds.components != KIND_DIMS)
        return fail(error, "its kinds have %d components, not %d", edges->kinds.components,
                    KIND_DIMS);
    return merger_load(section, &NEURAL_CUES, arena, &edges->merger, error) &&
           section_find(section, "cohesion", &cohesion, error) &&
           cohesion_load(cohesion, &edges->cohesion, error);
}

void neural_edges_save(const void *state, Section section) {
    const NeuralEdges *edges = state;
    projection_save(&edges->kinds, section_add(section, "kinds"));
    merger_save(&edges->merger, section);
    cohesion_save(&edges->cohesion, section_add(section, "cohesion"));
}

static Tensor nearest_cells(Tensor cells, int width, int height, Arena *arena) {
    if (cells.width == width && cells.height == height)
        return cells;
    Tensor resized = tensor_unset(width, height, LANES, arena);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            memcpy(tensor_cell(resized, x, y),
                   tensor_cell(cells, (2 * x + 1) * cells.width / (2 * width),
                               (2 * y + 1) * cells.height / (2 * height)),
                   LANES * sizeof(float));
    return resized;
}

static Plane log_odds_at(Tensor cells, int channel, Image photo, Arena *arena) {
    return plane_resize(contour_channel(cells, channel, 2 * cells.width, 2 * cells.height, arena),
                        photo.width, photo.height, arena);
}

Fragments neural_fragments(const NeuralEdges *edges, const Query *query, Image photo,
                           Arena *arena) {
    NeuralPass *pass = neural_pass(&edges->model, query, arena);
    Tensor cells = neural_contours(pass)->value;
    Contours log_odds = {
        log_odds_at(cells, CHANNEL_ON_BOUNDARY, photo, arena),
        log_odds_at(cells, CHANNEL_NEAR_BOUNDARY, photo, arena),
        nearest_cells(cells, (photo.width + 1) / 2, (photo.height + 1) / 2, arena)};
    Fragments fragments = fragments_find(contours_from_log_odds(log_odds, arena), photo, arena);
    traits_measure(pass, &edges->kinds, &fragments, arena);
    return fragments;
}

Hierarchy neural_edges_detect(const void *state, const Query *query, Image photo, Arena *arena) {
    const NeuralEdges *edges = state;
    Fragments fragments = neural_fragments(edges, query, photo, arena);
    Merging merging = merger_run(&edges->merger, fragments.mosaic, MERGER_ROUNDS, arena);
    cohesion_apply(&edges->cohesion, &merging, fragments.mosaic.arc_count, arena);
    return merging_hierarchy(fragments, merging, arena);
}
