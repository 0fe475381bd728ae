#include "train/order/labels.h"

#include "base/numeric.h"
#include "tasks/order/truth.h"

static const float UNSCORED_WEIGHT = 0.25F;

static float weight_of(const Contact *contact) {
    return contact->length >= LEAST_CONTACT ? 1 : UNSCORED_WEIGHT;
}

static bool label_by_depth(const Sample *sample, const View *view, Arena *arena, Label *labels,
                           Error *error) {
    const double tie_width = 0.02; /* in the log of the ratio */
    const SegmentGraph *graph = &view->graph;
    double *depths,
        least = view->kind == MASK_AUTOMATIC ? LEAST_SHARE * (double)PIXELS(graph->map) : 1;
    if (!segment_depths(sample, graph, least, arena, &depths, error))
        return false;
    for (int i = 0; i < graph->contact_count; i++) {
        const Contact *contact = &graph->contacts[i];
        double lead = log(depths[contact->second] / depths[contact->first]);
        if (lead < 0 || lead > 0)
            labels[i] = (Label){(float)logistic(lead / tie_width), weight_of(contact)};
    }
    return true;
}

static float depth_at(Plane depth, LabelMap map, int x, int y) {
    return depth.values[(size_t)y * depth.height / map.height * depth.width +
                        (size_t)x * depth.width / map.width];
}

/* From 1, when the first segment is clearly nearer all along the contact, to -1. */
static float lead_across(const View *view, const Contact *contact, Plane depth) {
    const float clear_jump = 0.03F; /* in the log of the ratio */
    const SegmentGraph *graph = &view->graph;
    int reach = MAX(2, (int)(7 * view->unit)), count = 0;
    float sum = 0;
    for (int i = 0; i < contact->boundary_count; i++) {
        const Boundary *boundary = &graph->boundaries[contact->first_boundary + i];
        for (int step = 0; step < boundary->length; step++) {
            Corner at = boundary->corners[step], to = boundary->corners[step + 1];
            int dx = (to.y - at.y) * reach, dy = (at.x - to.x) * reach;
            if (graph_segment_at(graph, at.x + dx, at.y + dy) != boundary->left ||
                graph_segment_at(graph, at.x - dx, at.y - dy) != boundary->right)
                continue;
            float left = depth_at(depth, graph->map, at.x + dx, at.y + dy);
            float right = depth_at(depth, graph->map, at.x - dx, at.y - dy);
            if (left > 0 && right > 0) {
                float lead = 2 * (right - left) / (right + left) / clear_jump;
                sum += CLAMP(lead, -1, 1);
                count++;
            }
        }
    }
    return sum / (float)MAX(count, 1);
}

/* A jump along a third of a contact decides it; with less, mean depth keeps some say. */
static bool label_by_jumps(const Sample *sample, const View *view, Arena *arena, Label *labels,
                           Error *error) {
    Plane depth;
    if (!sample_depth(sample, arena, &depth, error))
        return false;
    for (int i = 0; i < view->graph.contact_count; i++) {
        float lead = 3 * lead_across(view, &view->graph.contacts[i], depth);
        float sure = MIN(fabsf(lead), 1);
        labels[i].first_in_front += sure * ((float)(lead > 0) - labels[i].first_in_front);
    }
    return true;
}

/* For each guessed segment, the true one that has most of its pixels, if any has over half: Boyer
 * and Moore's vote, then a count. */
static const int *majority_segments(const SegmentGraph *guess, const SegmentGraph *truth,
                                    Arena *arena) {
    int *owners = NEW_ZERO(arena, int, guess->segment_count);
    int *leads = NEW_ZERO(arena, int, guess->segment_count),
        *counts = NEW_ZERO(arena, int, guess->segment_count);
    for (size_t i = 0; i < PIXELS(guess->map); i++) {
        int segment = guess->map.ids[i];
        if (!leads[segment])
            owners[segment] = truth->map.ids[i];
        leads[segment] += owners[segment] == truth->map.ids[i] ? 1 : -1;
    }
    for (size_t i = 0; i < PIXELS(guess->map); i++)
        counts[guess->map.ids[i]] += owners[guess->map.ids[i]] == truth->map.ids[i];
    for (int i = 0; i < guess->segment_count; i++)
        if (counts[i] <= guess->segments[i].area / 2)
            owners[i] = NO_SEGMENT;
    return owners;
}

/* The view's segments in terms of the sample's own. */
typedef struct {
    const SegmentGraph *graph;
    SegmentGraph truth;
    const int *owners; /* of each segment of the view, or NO_SEGMENT */
} Match;

static bool match_segments(const Sample *sample, const View *view, Arena *arena, Match *match,
                           Error *error) {
    *match = (Match){.graph = &view->graph, .truth = view->graph};
    if (view->kind == MASK_GIVEN) {
        int *owners = NEW(arena, int, view->graph.segment_count);
        for (int i = 0; i < view->graph.segment_count; i++)
            owners[i] = i;
        match->owners = owners;
        return true;
    }
    LabelMap mask;
    if (!sample_segments(sample, arena, &mask, error))
        return false;
    match->truth = mask_graph(mask, sample->notes.void_id, arena);
    match->owners = majority_segments(&view->graph, &match->truth, arena);
    return true;
}

/* `votes` has one for each true contact: positive when its first segment is in front. */
static void label_by_votes(const Match *match, const float *votes, Label *labels) {
    for (int i = 0; i < match->graph->contact_count; i++) {
        const Contact *contact = &match->graph->contacts[i];
        int first = match->owners[contact->first], second = match->owners[contact->second];
        int listed = first == NO_SEGMENT ? -1 : graph_find_contact(&match->truth, first, second);
        if (listed >= 0 && votes[listed] != 0)
            labels[i] = (Label){(votes[listed] > 0) == (first < second), weight_of(contact)};
    }
}

static const bool *listed_segments(const SegmentGraph *graph, IdList list, Arena *arena) {
    bool *listed = NEW_ZERO(arena, bool, graph->segment_count);
    for (size_t i = 0; i < list.count; i++) {
        int index = graph_find_segment(graph, list.ids[i]);
        if (index >= 0)
            listed[index] = true;
    }
    return listed;
}

/* Of a contact's pixel sides, the share where the ground lies above or beside the other segment,
 * and so passes behind it. */
static float share_hidden(const SegmentGraph *graph, const Contact *contact, int ground) {
    int hidden = 0;
    for (int i = 0; i < contact->boundary_count; i++) {
        const Boundary *boundary = &graph->boundaries[contact->first_boundary + i];
        for (int step = 0; step < boundary->length; step++) {
            int eastward = boundary->corners[step + 1].x - boundary->corners[step].x;
            hidden += !eastward || (eastward > 0) == (boundary->left == ground);
        }
    }
    return (float)hidden / (float)contact->length;
}

static const float *layout_votes(const Sample *sample, const SegmentGraph *graph, Truth truth,
                                 Arena *arena) {
    const bool *sky = listed_segments(graph, sample->notes.sky, arena);
    const bool *ground = listed_segments(graph, sample->notes.ground, arena);
    float *votes = NEW_ZERO(arena, float, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++) {
        const Contact *contact = &graph->contacts[i];
        int first = contact->first, second = contact->second;
        if (sky[first] || sky[second]) {
            votes[i] = (float)(sky[second] - sky[first]);
        } else if (truth == TRUTH_OCCLUSION && ground[first] != ground[second]) {
            float hidden = share_hidden(graph, contact, ground[first] ? first : second);
            votes[i] = (float)((hidden > 0.4F) - (hidden < 0.2F)) * (ground[first] ? -1.0F : 1.0F);
        }
    }
    return votes;
}

bool has_labels(const Sample *sample, Truth truth) {
    bool has_layout = sample->notes.sky.count || sample->notes.ground.count;
    return order_has_truth(sample) ||
           (truth == TRUTH_OCCLUSION && has_layout && sample_has(sample, PART_SEGMENTS));
}

bool label_contacts(const Sample *sample, const View *view, Truth truth, Arena *arena,
                    const Label **found, Error *error) {
    const Notes *notes = &sample->notes;
    Label *labels = NEW_ZERO(arena, Label, view->graph.contact_count);
    *found = labels;
    bool by_depth =
        sample_has(sample, PART_DEPTH) && (view->kind == MASK_AUTOMATIC || !notes->has_order);
    if (by_depth && !label_by_depth(sample, view, arena, labels, error))
        return false;
    if (by_depth && truth == TRUTH_OCCLUSION && !label_by_jumps(sample, view, arena, labels, error))
        return false;
    if (by_depth && !notes->sky.count && (truth != TRUTH_OCCLUSION || !notes->ground.count))
        return true;
    Match match;
    if (!match_segments(sample, view, arena, &match, error))
        return false;
    label_by_votes(&match, layout_votes(sample, &match.truth, truth, arena), labels);
    if (!by_depth)
        label_by_votes(
            &match, pair_votes(&match.truth, pairs_by_list(sample, &match.truth, 1, arena), arena),
            labels);
    return true;
}
