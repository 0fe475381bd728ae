#include "tasks/order/pair_cues.h"

#include "base/numeric.h"
#include "image/filter.h"

/* How a segment meets all its neighbours: sums over its contacts, by length. */
typedef struct {
    float values[HABIT_CUES];
} Habits;

static const Habits *sum_habits(const SegmentGraph *graph, const OutlineCues *outlines,
                                Arena *arena) {
    Habits *habits = NEW_ZERO(arena, Habits, graph->segment_count);
    float *lengths = NEW_ZERO(arena, float, graph->segment_count);
    for (int i = 0; i < graph->contact_count; i++)
        for (int k = 0; k < 2; k++) {
            const Contact *contact = &graph->contacts[i];
            const OutlineSide *own = &outlines[i].sides[k], *other = &outlines[i].sides[1 - k];
            int segment = k ? contact->second : contact->first;
            const float values[HABIT_CUES] = {
                own->ring[1] - other->ring[1],
                own->ring[3] - other->ring[3],
                own->end_bend[1] - other->end_bend[1],
                own->on_hull,
                own->normal_y,
                outlines[i].shared.contrast,
                outlines[i].shared.sharpness,
            };
            lengths[segment] += (float)contact->length;
            for (int cue = 0; cue < HABIT_CUES; cue++)
                habits[segment].values[cue] += (float)contact->length * values[cue];
        }
    for (int i = 0; i < graph->segment_count; i++)
        for (int cue = 0; cue < HABIT_CUES; cue++)
            habits[i].values[cue] /= MAX(lengths[i], 1);
    return habits;
}

static float share_within(const Hull *hull, const SegmentCues *other) {
    int inside = 0;
    for (int i = 0; i < other->probe_count; i++)
        inside += hull_depth(hull, other->probes[i].x, other->probes[i].y) > 0;
    return (float)inside / (float)other->probe_count;
}

/* Where on a segment the contact lies. */
static float *add_relative(const SegmentGraph *graph, const Segment *own, const Segment *other,
                           const Contact *contact, const OutlineShared *line, float *out) {
    float width = (float)graph->map.width, height = (float)graph->map.height;
    float top = (float)own->top / height, bottom = (float)own->bottom / height;
    int overlap = MIN(own->right, other->right) - MAX(own->left, other->left);
    *out++ = (float)contact->length / (float)own->perimeter;
    *out++ = line->y - (own->centre_y + 0.5F) / height;
    *out++ = fabsf(line->x - (own->centre_x + 0.5F) / width);
    *out++ = (line->y - top) / (bottom - top);
    *out++ = bottom - line->bottom;
    *out++ = line->top - top;
    *out++ = bottom - other->centre_y / height;
    *out++ = top - other->centre_y / height;
    *out++ = bottom - (float)other->top / height;
    *out++ = (float)overlap / (float)(own->right - own->left);
    return out;
}

static float *add_all(float *out, const void *values, size_t size) {
    return (float *)memcpy(out, values, size) + size / sizeof *out;
}

static void set_shared(const View *view, const Contact *contact, const SegmentCues *segments,
                       OutlineShared line, float *out) {
    const SegmentGraph *graph = &view->graph;
    const RegionColour *one = segments[contact->first].colour,
                       *other = segments[contact->second].colour;
    line.x = fabsf(line.x - 0.5F);
    out = add_all(out, &line, sizeof line);
    *out++ = (float)view->kind;
    *out++ = logf((float)contact->length / view->unit);
    *out++ = (float)contact->boundary_count;
    *out++ = (float)graph->segment_count;
    *out++ = fabsf(graph->segments[contact->first].centre_x -
                   graph->segments[contact->second].centre_x) /
             (float)graph->map.width;
    *out++ = hypotf(one->mean[1] - other->mean[1], one->mean[2] - other->mean[2]);
    *out = region_entropy_gain(one, other);
}

const PairCues *pair_cues(const View *view, Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    PairCues *cues = NEW(arena, PairCues, graph->contact_count);
    ArenaMark mark = arena_mark(arena);
    Gradient gradient;
    plane_gradient(view->lab.channel[0], arena, &gradient.along_x, &gradient.along_y);
    const SegmentCues *segments = segment_cues(view, gradient, arena);
    const OutlineCues *outlines = outline_cues(view, gradient, segments, arena);
    const Habits *habits = sum_habits(graph, outlines, arena);
    for (int i = 0; i < graph->contact_count; i++) {
        const Contact *contact = &graph->contacts[i];
        for (int k = 0; k < 2; k++) {
            int own = k ? contact->second : contact->first, other = contact_other(contact, own);
            float *out = add_all(cues[i].sides[k], segments[own].plain, sizeof segments->plain);
            out = add_all(out, &outlines[i].sides[k], sizeof(OutlineSide));
            out = add_all(out, &habits[own], sizeof *habits);
            out = add_relative(graph, &graph->segments[own], &graph->segments[other], contact,
                               &outlines[i].shared, out);
            *out++ = share_within(segments[own].hull, &segments[other]);
            /* Turned toward the other segment, the handed cues too are the same in a mirror. */
            float apart = (graph->segments[other].centre_x - graph->segments[own].centre_x) /
                          (float)graph->map.width;
            for (int cue = 0; cue < HANDED_CUES; cue++)
                *out++ = segments[own].handed[cue] * apart / (fabsf(apart) + 0.04F);
        }
        set_shared(view, contact, segments, outlines[i].shared, cues[i].shared);
    }
    arena_rewind(arena, mark);
    return cues;
}

static float *add_row(CueTable table, size_t contact, size_t side, float *out) {
    size_t count = table.side_cues;
    const float *cues = table.values + contact * (2 * count + table.shared_cues);
    const float *own = cues + side * count, *other = cues + (1 - side) * count;
    for (size_t cue = 0; cue < count; cue++)
        *out++ = own[cue] - other[cue];
    out = add_all(out, own, count * sizeof *own);
    out = add_all(out, other, count * sizeof *own);
    return add_all(out, cues + 2 * count, table.shared_cues * sizeof *own);
}

float *pair_rows(const View *view, const PairCues *cues, int start, int count, Arena *arena) {
    float *rows = NEW(arena, float, 2 * (size_t)count * pair_dims(view->perceived)), *out = rows;
    for (int i = start; i < start + count; i++)
        for (int side = 0; side < 2; side++) {
            out = add_row((CueTable){SIDE_CUES, SHARED_CUES, (const float *)cues}, i, side, out);
            if (view->perceived.values)
                out = add_row(view->perceived, i, side, out);
        }
    return rows;
}
