#include "tasks/order/neural/token_cues.h"

#include "base/numeric.h"
#include "tasks/order/stops.h"

static const float RIM_REACH = 14; /* pixels at 640 x 480, and so about half a token */

/* In 4 x 4 cells for each token. */
static Tensor components_of(Tensor tokens, const Projection *projection, Arena *arena) {
    Tensor components = tensor_unset(tokens.width, tokens.height, TOKEN_COMPONENTS, arena);
    for (size_t i = 0; i < PIXELS(tokens); i++)
        project(projection, tokens.values + i * tokens.channels,
                components.values + i * TOKEN_COMPONENTS);
    return tensor_interpolated(tensor_interpolated(components, arena), arena);
}

static const float *components_at(const View *view, Tensor components, Point point) {
    size_t cell = cell_under(view, (Size){components.width, components.height}, point);
    return components.values + cell * TOKEN_COMPONENTS;
}

/* The cell at a segment's centre counts too, so that none is without any. */
static const TokenSide *segment_means(const View *view, Tensor components, Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    TokenSide *means = NEW_ZERO(arena, TokenSide, graph->segment_count);
    float *counts = NEW_ZERO(arena, float, graph->segment_count);
    LabelMap map = label_map_resize(graph->map, components.width, components.height, arena);
    for (size_t i = 0; i < PIXELS(map); i++)
        if (map.ids[i] != NO_SEGMENT) {
            add_scaled(means[map.ids[i]].whole, components.values + i * TOKEN_COMPONENTS, 1,
                       TOKEN_COMPONENTS);
            counts[map.ids[i]]++;
        }
    for (int i = 0; i < graph->segment_count; i++) {
        Point centre = {graph->segments[i].centre_x + 0.5F, graph->segments[i].centre_y + 0.5F};
        const float *central = components_at(view, components, centre);
        for (int k = 0; k < TOKEN_COMPONENTS; k++)
            means[i].whole[k] = (means[i].whole[k] + central[k]) / (counts[i] + 1);
    }
    return means;
}

const TokenSide *token_cues(const View *view, Tensor tokens, const Projection *projection,
                            Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    Tensor components = components_of(tokens, projection, arena);
    const TokenSide *means = segment_means(view, components, arena);
    TokenSide *sides = NEW(arena, TokenSide, 2 * (size_t)graph->contact_count), *side = sides;
    for (int i = 0; i < graph->contact_count; i++) {
        const Contact *contact = &graph->contacts[i];
        Stop stops[MOST_STOPS];
        int count = contact_stops(view, contact, stops);
        for (int k = 0; k < 2; k++, side++) {
            float reach = (k ? -RIM_REACH : RIM_REACH) * view->unit;
            *side = means[k ? contact->second : contact->first];
            for (const Stop *stop = stops; stop < stops + count; stop++)
                add_scaled(side->rim,
                           components_at(view, components, moved(stop->at, stop->inward, reach)),
                           1 / (float)count, TOKEN_COMPONENTS);
        }
    }
    return sides;
}
