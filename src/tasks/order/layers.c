#include "tasks/order/layers.h"

#include "base/numeric.h"

#include <stdlib.h>

typedef struct {
    double key;
    float gain;
    int index;
} Keyed;

typedef enum { UNSEEN, ON_PATH, PLACED } Visit;

struct Sorter {
    const SegmentGraph *graph;
    const float *scores;
    double *places;
    uint8_t *visits;
    int *cursors; /* each segment's next contact; on the path, the one that leads on */
    int *path;
    bool *dropped;
    Keyed *neighbours;
};

Sorter *sorter_new(const SegmentGraph *graph, Arena *arena) {
    int count = graph->segment_count;
    Sorter *sorter = NEW(arena, Sorter, 1);
    *sorter = (Sorter){.graph = graph,
                       .places = NEW(arena, double, count),
                       .visits = NEW(arena, uint8_t, count),
                       .cursors = NEW(arena, int, count),
                       .path = NEW(arena, int, count),
                       .dropped = NEW(arena, bool, graph->contact_count),
                       .neighbours = NEW(arena, Keyed, count)};
    return sorter;
}

static int compare_keyed(const void *a, const void *b) {
    const Keyed *one = a, *other = b;
    return one->key != other->key ? COMPARE(one->key, other->key)
                                  : COMPARE(one->index, other->index);
}

/* The score for `segment` being in front at one of its contacts. */
static float score_for(const Sorter *sorter, int segment, int contact) {
    float score = sorter->scores[contact];
    return sorter->graph->contacts[contact].first == segment ? score : -score;
}

static int current_contact(const Sorter *sorter, int segment) {
    return sorter->graph->segments[segment].contacts[sorter->cursors[segment]];
}

/* The path's end leads back to `start`. Returns the path's new length. */
static int break_cycle(Sorter *sorter, int length, int start) {
    int weakest = length - 1;
    for (int i = length - 1; sorter->path[i] != start;) {
        i--;
        if (fabsf(sorter->scores[current_contact(sorter, sorter->path[i])]) <
            fabsf(sorter->scores[current_contact(sorter, sorter->path[weakest])]))
            weakest = i;
    }
    sorter->dropped[current_contact(sorter, sorter->path[weakest])] = true;
    for (int i = weakest + 1; i < length; i++)
        sorter->visits[sorter->path[i]] = UNSEEN;
    return weakest + 1;
}

/* A depth-first search from front to back, which places a segment once all behind it are placed. */
static void search_from(Sorter *sorter, int root, int *unplaced) {
    const SegmentGraph *graph = sorter->graph;
    sorter->path[0] = root;
    sorter->visits[root] = ON_PATH;
    for (int length = 1; length > 0;) {
        int segment = sorter->path[length - 1];
        if (sorter->cursors[segment] == graph->segments[segment].contact_count) {
            sorter->visits[segment] = PLACED;
            sorter->places[segment] = --*unplaced;
            length--;
            continue;
        }
        int contact = current_contact(sorter, segment);
        int behind = contact_other(&graph->contacts[contact], segment);
        if (sorter->dropped[contact] || !(score_for(sorter, segment, contact) > 0) ||
            sorter->visits[behind] == PLACED) {
            sorter->cursors[segment]++;
        } else if (sorter->visits[behind] == ON_PATH) {
            length = break_cycle(sorter, length, behind);
        } else {
            sorter->visits[behind] = ON_PATH;
            sorter->path[length++] = behind;
        }
    }
}

/* Moves a segment to the place among its neighbours that agrees best, if that gains anything. */
static bool move_segment(Sorter *sorter, int index) {
    const Segment *segment = &sorter->graph->segments[index];
    Keyed *neighbours = sorter->neighbours;
    double now = 0, place = sorter->places[index];
    bool content = true;
    for (int i = 0; i < segment->contact_count; i++) {
        int other = contact_other(&sorter->graph->contacts[segment->contacts[i]], index);
        neighbours[i] =
            (Keyed){sorter->places[other], -score_for(sorter, index, segment->contacts[i]), other};
        bool passed = neighbours[i].key < place;
        now += passed ? neighbours[i].gain : 0;
        content &= passed ? neighbours[i].gain >= 0 : neighbours[i].gain <= 0;
    }
    if (content)
        return false;
    qsort(neighbours, segment->contact_count, sizeof *neighbours, compare_keyed);
    double gain = 0, best = now + 1e-6;
    for (int passed = 0; passed <= segment->contact_count; passed++) {
        double low = passed ? neighbours[passed - 1].key : neighbours[0].key - 2;
        double high = passed < segment->contact_count ? neighbours[passed].key : low + 2;
        double middle = (low + high) / 2;
        gain += passed ? neighbours[passed - 1].gain : 0;
        if (gain > best && low < middle && middle < high) {
            best = gain;
            sorter->places[index] = middle;
        }
    }
    return sorter->places[index] != place;
}

const double *sorter_run(Sorter *sorter, const float *scores, SortEffort effort) {
    enum { MOST_SWEEPS = 8 };
    int count = sorter->graph->segment_count, unplaced = count;
    sorter->scores = scores;
    memset(sorter->visits, UNSEEN, count * sizeof *sorter->visits);
    memset(sorter->cursors, 0, count * sizeof *sorter->cursors);
    memset(sorter->dropped, 0, sorter->graph->contact_count * sizeof *sorter->dropped);
    /* A segment that left the path unplaced comes after the root, so it is searched again. */
    for (int root = 0; root < count; root++)
        if (sorter->visits[root] == UNSEEN)
            search_from(sorter, root, &unplaced);
    bool moved = effort == SORT_POLISH;
    for (int sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
        moved = false;
        for (int i = 0; i < count; i++)
            moved |= move_segment(sorter, i);
    }
    return sorter->places;
}

float *fit_nearness(const SegmentGraph *graph, const float *scores, const float *weights,
                    float pull, Arena *arena) {
    enum { SWEEPS = 24 };
    const float damping = 0.8F; /* Jacobi's method, which no numbering of the segments favours */
    int count = graph->segment_count;
    float *nearness = NEW_ZERO(arena, float, count), *force = NEW(arena, float, count);
    float *stiffness = NEW_ZERO(arena, float, count);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int i = 0; i < count; i++) {
            force[i] = -pull * nearness[i];
            stiffness[i] = pull;
        }
        for (int i = 0; i < graph->contact_count; i++) {
            int first = graph->contacts[i].first, second = graph->contacts[i].second;
            float weight = weights ? weights[i] : 1;
            float strain = weight * (scores[i] - (nearness[first] - nearness[second]));
            force[first] += strain;
            force[second] -= strain;
            stiffness[first] += weight;
            stiffness[second] += weight;
        }
        for (int i = 0; i < count; i++)
            nearness[i] += damping * force[i] / stiffness[i];
    }
    return nearness;
}

/* One more than the largest value among a segment's neighbours in front (or behind); else 0. */
static int past_neighbours(const SegmentGraph *graph, const double *places, int index,
                           bool in_front, const int *values) {
    const Segment *segment = &graph->segments[index];
    int past = 0;
    for (int i = 0; i < segment->contact_count; i++) {
        int other = contact_other(&graph->contacts[segment->contacts[i]], index);
        if ((places[other] < places[index]) == in_front)
            past = MAX(past, values[other] + 1);
    }
    return past;
}

int *assign_layers(const SegmentGraph *graph, const double *places, const float *scores,
                   const float *depths, Arena *arena, int *layer_count) {
    const float *nearness = depths ? NULL : fit_nearness(graph, scores, NULL, 0.05F, arena);
    int count = graph->segment_count;
    Keyed *by_place = NEW(arena, Keyed, count), *by_nearness = NEW(arena, Keyed, count);
    for (int i = 0; i < count; i++) {
        by_place[i] = (Keyed){.key = places[i], .index = i};
        by_nearness[i] = (Keyed){.key = depths ? depths[i] : -nearness[i], .index = i};
    }
    qsort(by_place, count, sizeof *by_place, compare_keyed);
    qsort(by_nearness, count, sizeof *by_nearness, compare_keyed);
    int *behind = NEW(arena, int, count), *layers = NEW(arena, int, count);
    *layer_count = 0;
    for (int rank = count - 1; rank >= 0; rank--) {
        int index = by_place[rank].index;
        behind[index] = past_neighbours(graph, places, index, false, behind);
        *layer_count = MAX(*layer_count, behind[index] + 1);
    }
    for (int rank = 0; rank < count; rank++)
        layers[by_nearness[rank].index] = (int)((int64_t)rank * *layer_count / count);
    for (int rank = 0; rank < count; rank++) {
        int index = by_place[rank].index;
        int earliest = past_neighbours(graph, places, index, true, layers);
        layers[index] = CLAMP(layers[index], earliest, *layer_count - 1 - behind[index]);
    }
    return layers;
}
