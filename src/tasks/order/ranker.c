#include "tasks/order/ranker.h"

#include "tasks/order/layers.h"
#include "tasks/order/pair_cues.h"

bool ranker_load(Section section, int dims, Arena *arena, Ranker *ranker, Error *error) {
    Section trees, stages, stage;
    if (!section_find(section, "trees", &trees, error) ||
        !forest_load(trees, dims, arena, &ranker->forest, error))
        return false;
    ranker->structured = section_has(section, "structure");
    for (int kind = 0; ranker->structured && kind < MASK_KINDS; kind++)
        if (!section_find(section, "structure", &stages, error) ||
            !section_find(stages, MASK_KIND_NAMES[kind], &stage, error) ||
            !linear_load(stage, CONTEXT_DIMS, 1, &ranker->stages[kind], error))
            return false;
    return true;
}

float *opposed_scores(const float *row_scores, int contact_count, Arena *arena) {
    float *scores = NEW(arena, float, contact_count);
    for (size_t i = 0; i < (size_t)contact_count; i++)
        scores[i] = (row_scores[2 * i] - row_scores[2 * i + 1]) / 2;
    return scores;
}

static float seen_from(const SegmentGraph *graph, const float *values, int contact, int segment) {
    return graph->contacts[contact].first == segment ? values[contact] : -values[contact];
}

/* What the paths through a third segment say: the sum of their leanings, and the strongest. */
static void add_detours(const SegmentGraph *graph, const Contact *contact, const float *log_odds,
                        const float *leanings, float *out) {
    bool from_first = graph->segments[contact->first].contact_count <=
                      graph->segments[contact->second].contact_count;
    int start = from_first ? contact->first : contact->second, end = contact_other(contact, start);
    float sum = 0, sure_sum = 0, forward = 0, backward = 0;
    for (int i = 0; i < graph->segments[start].contact_count; i++) {
        int leg = graph->segments[start].contacts[i],
            via = contact_other(&graph->contacts[leg], start);
        int next_leg = graph_find_contact(graph, via, end);
        if (next_leg < 0)
            continue;
        float lean = seen_from(graph, leanings, leg, start),
              next_lean = seen_from(graph, leanings, next_leg, via);
        sum += lean + next_lean;
        sure_sum += lean * next_lean > 0 ? fabsf(lean) * next_lean : 0;
        float odds = seen_from(graph, log_odds, leg, start),
              next_odds = seen_from(graph, log_odds, next_leg, via);
        forward = MAX(forward, MIN(odds, next_odds));
        backward = MAX(backward, MIN(-odds, -next_odds));
    }
    float sign = from_first ? 1 : -1;
    out[0] = sign * sum / (1 + fabsf(sum) / 4);
    out[1] = sign * sure_sum / (1 + fabsf(sure_sum) / 2);
    out[2] = sign * (forward - backward);
}

enum { FITS = 3 };

/* How a segment fares against all its neighbours. */
typedef struct {
    float nearness[FITS];
    float wins, weighted_odds, surest_win, surest_loss, nearness_around, log_degree;
} Standing;

static Standing standing_of(const SegmentGraph *graph, int index, const float *log_odds,
                            const float *weights, const float *const fits[FITS]) {
    const Segment *segment = &graph->segments[index];
    Standing standing = {{fits[0][index], fits[1][index], fits[2][index]},
                         .log_degree = log1pf((float)segment->contact_count)};
    float total = 0.1F;
    for (int i = 0; i < segment->contact_count; i++) {
        int contact = segment->contacts[i];
        float odds = seen_from(graph, log_odds, contact, index);
        total += weights[contact];
        standing.wins += odds / (1 + fabsf(odds)) / (float)segment->contact_count;
        standing.weighted_odds += weights[contact] * odds;
        standing.surest_win = MAX(standing.surest_win, odds);
        standing.surest_loss = MIN(standing.surest_loss, odds);
        standing.nearness_around +=
            weights[contact] * fits[0][contact_other(&graph->contacts[contact], index)];
    }
    standing.weighted_odds /= total;
    standing.nearness_around /= total;
    return standing;
}

float *context_rows(const SegmentGraph *graph, const float *log_odds, float unit, Arena *arena) {
    enum { STANDING_DIMS = sizeof(Standing) / sizeof(float) };
    int count = graph->contact_count;
    float *rows = NEW(arena, float, 2 * (size_t)count * CONTEXT_DIMS);
    float *leanings = NEW(arena, float, count), *weights = NEW(arena, float, count);
    for (int i = 0; i < count; i++) {
        leanings[i] = tanhf(log_odds[i] / 2);
        weights[i] = sqrtf((float)graph->contacts[i].length / (64 * unit));
    }
    const float *fits[FITS] = {fit_nearness(graph, log_odds, NULL, 0.05F, arena),
                               fit_nearness(graph, log_odds, weights, 0.3F, arena),
                               fit_nearness(graph, leanings, NULL, 1, arena)};
    float *standings = NEW(arena, float, (size_t)graph->segment_count *STANDING_DIMS);
    for (int i = 0; i < graph->segment_count; i++) {
        Standing standing = standing_of(graph, i, log_odds, weights, fits);
        memcpy(standings + (size_t)i * STANDING_DIMS, &standing, sizeof standing);
    }
    for (int i = 0; i < count; i++) {
        size_t first = graph->contacts[i].first, second = graph->contacts[i].second;
        float *row = rows + 2 * (size_t)i * CONTEXT_DIMS, *out = row;
        *out++ = log_odds[i];
        *out++ = leanings[i];
        *out++ = log_odds[i] * logf(weights[i]);
        for (int k = 0; k < STANDING_DIMS; k++)
            *out++ = standings[first * STANDING_DIMS + k] - standings[second * STANDING_DIMS + k];
        add_detours(graph, &graph->contacts[i], log_odds, leanings, out);
        for (int k = 0; k < CONTEXT_DIMS; k++)
            row[CONTEXT_DIMS + k] = -row[k];
    }
    return rows;
}

const float *stage_scores(const Linear *stage, const SegmentGraph *graph, const float *log_odds,
                          float unit, Arena *arena) {
    size_t count = graph->contact_count;
    float *row_scores = NEW(arena, float, 2 * count), *scores = NEW(arena, float, count);
    linear_predict(stage, context_rows(graph, log_odds, unit, arena), 2 * count, row_scores);
    for (size_t i = 0; i < count; i++)
        scores[i] = log_odds[i] + row_scores[2 * i] - row_scores[2 * i + 1];
    return scores;
}

PairScores ranker_scores(const Ranker *ranker, const View *view, Arena *arena) {
    enum { BATCH = 1024 };
    int count = view->graph.contact_count;
    const PairCues *cues = pair_cues(view, arena);
    float *row_scores = NEW(arena, float, 2 * (size_t)count);
    for (int start = 0; start < count; start += BATCH) {
        ArenaMark mark = arena_mark(arena);
        int batch = MIN(BATCH, count - start);
        forest_predict(ranker->forest, pair_rows(view, cues, start, batch, arena),
                       2 * (size_t)batch, row_scores + 2 * (size_t)start, arena);
        arena_rewind(arena, mark);
    }
    const float *log_odds = opposed_scores(row_scores, count, arena);
    const float *scores =
        ranker->structured
            ? stage_scores(&ranker->stages[view->kind], &view->graph, log_odds, view->unit, arena)
            : log_odds;
    return (PairScores){scores, log_odds};
}
