#include "tasks/order/neural/depth_cues.h"

#include "tasks/order/stops.h"

/* In pixels at 640 x 480. */
static const float REACHES[DEPTH_REACHES] = {4, 10, 22};
static const float CLEAR_JUMP = 0.03F;

Relief relief_of(NeuralPass *pass, const Query *query, Arena *arena) {
    Relief relief = {.maps = depth_maps(pass)};
    Plane cells = relief.maps.planes[MAP_MIDDLE];
    relief.size = (Size){cells.width, cells.height};
    relief.log_depth =
        plane_resize_nearest(neural_depth(pass, query).log_depth, cells.width, cells.height, arena);
    for (size_t i = 0; i < PIXELS(cells); i++)
        relief.log_depth.values[i] =
            fminf(fmaxf(relief.log_depth.values[i], logf(DEPTH_NEAREST)), logf(DEPTH_FARTHEST));
    return relief;
}

/* Over the cells whose centres lie in a segment. */
typedef struct {
    double count, depth, squares, y, yy, y_depth, sigma;
    double metres, core_count, core_metres, sky_count, sky_metres;
    float nearest, farthest;
} DepthSums;

static void add_cell(const Relief *relief, size_t cell, double y, bool in_core, DepthSums *sums) {
    float depth = relief->log_depth.values[cell], metres = expf(depth);
    bool is_sky = relief->maps.planes[MAP_SKY].values[cell] > 0;
    sums->nearest = sums->count ? MIN(sums->nearest, depth) : depth;
    sums->farthest = sums->count ? MAX(sums->farthest, depth) : depth;
    sums->count++;
    sums->depth += depth;
    sums->squares += (double)depth * depth;
    sums->y += y;
    sums->yy += y * y;
    sums->y_depth += y * depth;
    sums->sigma += relief->maps.planes[MAP_SPREAD].values[cell];
    sums->metres += metres;
    sums->core_count += in_core;
    sums->core_metres += in_core ? metres : 0;
    sums->sky_count += is_sky;
    sums->sky_metres += is_sky ? metres : 0;
}

/* A segment that holds no cell's centre takes the cell under one of its own pixels. */
static void add_slivers(const View *view, const Relief *relief, DepthSums *sums) {
    const SegmentGraph *graph = &view->graph;
    for (int i = 0; i < graph->segment_count; i++) {
        if (sums[i].count)
            continue;
        int x = graph->segments[i].left, y = graph->segments[i].top;
        while (graph_segment_at(graph, x, y) != i)
            x++;
        add_cell(relief, cell_under(view, relief->size, (Point){x + 0.5F, y + 0.5F}), 0, false,
                 &sums[i]);
    }
}

static const DepthSums *sum_depths(const View *view, const Relief *relief, Arena *arena) {
    DepthSums *sums = NEW_ZERO(arena, DepthSums, view->graph.segment_count);
    int width = relief->size.width, height = relief->size.height;
    LabelMap map = label_map_resize(view->graph.map, width, height, arena);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const int32_t *id = map.ids + (size_t)y * width + x;
            if (*id == NO_SEGMENT)
                continue;
            bool in_core = *id == id[-(x > 0)] && *id == id[x + 1 < width] &&
                           *id == id[y ? -width : 0] && *id == id[y + 1 < height ? width : 0];
            add_cell(relief, id - map.ids, (double)y / height, in_core, &sums[*id]);
        }
    add_slivers(view, relief, sums);
    return sums;
}

static SegmentDepth segment_depth(const DepthSums *sums, float level) {
    double mean = sums->depth / sums->count, y = sums->y / sums->count;
    double metres = sums->metres / sums->count;
    return (SegmentDepth){
        .of_mean = (float)log(metres) - level,
        .mean = (float)mean - level,
        .deviation = (float)sqrt(fmax(sums->squares / sums->count - mean * mean, 0)),
        .nearest = sums->nearest - level,
        .farthest = sums->farthest - level,
        .core = (float)log((sums->core_metres + metres) / (sums->core_count + 1)) - level,
        .rise = (float)((y * mean - sums->y_depth / sums->count) /
                        (sums->yy / sums->count - y * y + 1e-4)),
        .sigma = (float)(sums->sigma / sums->count),
        .sky = (float)(sums->sky_count / sums->count),
    };
}

static float metres_of(const DepthSums *sums) {
    return 2 * sums->sky_count > sums->count
               ? INFINITY
               : (float)((sums->metres - sums->sky_metres) / (sums->count - sums->sky_count));
}

/* The cells at each reach, or at the last one that still lies in the segment. */
static void cells_inward(const View *view, Size size, Stop stop, int segment,
                         size_t cells[DEPTH_REACHES]) {
    Point last = moved(stop.at, stop.inward, view->unit);
    for (int i = 0; i < DEPTH_REACHES; i++) {
        Point point = moved(stop.at, stop.inward, REACHES[i] * view->unit);
        last = segment_under(&view->graph, point) == segment ? point : last;
        cells[i] = cell_under(view, size, last);
    }
}

static void probe_stop(const View *view, const Relief *relief, const Contact *contact, Stop stop,
                       float weight, DepthCues *cues) {
    const Plane *planes = relief->maps.planes;
    const float *depths = relief->log_depth.values;
    size_t cells[2][DEPTH_REACHES], middle = cell_under(view, relief->size, stop.at);
    cells_inward(view, relief->size, stop, contact->first, cells[0]);
    cells_inward(view, relief->size, stop_turned(stop), contact->second, cells[1]);
    for (int k = 0; k < 2; k++) {
        DepthSide *side = &cues->sides[k];
        float leads[DEPTH_REACHES];
        for (int i = 0; i < DEPTH_REACHES; i++) {
            leads[i] = (depths[cells[1 - k][i]] - depths[cells[k][i]]) / CLEAR_JUMP;
            side->depth[i] += weight * (depths[cells[k][i]] - cues->shared.picture_mean);
            side->nearer[i] += weight * CLAMP(leads[i], 0, 1);
            side->side[i] += weight * CLAMP(planes[MAP_SIDE].values[cells[k][i]], -4, 4);
        }
        float step = leads[1] - (leads[2] - leads[1]) * REACHES[1] / (REACHES[2] - REACHES[1]);
        side->step += weight * CLAMP(step, 0, 2);
        side->rim_sky += weight * CLAMP(planes[MAP_SKY].values[cells[k][1]], -8, 8);
    }
    float gap = fabsf(planes[MAP_GAP].values[middle]);
    cues->shared.gap += weight * gap;
    cues->shared.widest_gap = MAX(cues->shared.widest_gap, gap);
    cues->shared.sigma += weight * planes[MAP_SPREAD].values[middle];
}

static DepthCues probe_contact(const View *view, const Relief *relief, const Contact *contact,
                               const SegmentDepth *wholes, DepthShared picture) {
    DepthCues cues = {{{.whole = wholes[contact->first]}, {.whole = wholes[contact->second]}},
                      picture};
    Stop stops[MOST_STOPS];
    int count = contact_stops(view, contact, stops);
    for (int i = 0; i < count; i++)
        probe_stop(view, relief, contact, stops[i], 1 / (float)count, &cues);
    for (int k = 0; k < 2; k++) {
        DepthSide *own = &cues.sides[k];
        const SegmentDepth *other = &cues.sides[1 - k].whole;
        own->rim_to_mean = own->depth[1] - own->whole.of_mean;
        own->lead_in_deviations =
            (other->core - own->whole.core) / (other->deviation + own->whole.deviation + 0.05F);
    }
    return cues;
}

static DepthShared describe_picture(Plane log_depth) {
    double sum = 0, squares = 0, count = (double)PIXELS(log_depth);
    for (size_t i = 0; i < PIXELS(log_depth); i++) {
        sum += log_depth.values[i];
        squares += (double)log_depth.values[i] * log_depth.values[i];
    }
    return (DepthShared){.picture_mean = (float)(sum / count),
                         .picture_deviation =
                             (float)sqrt(fmax(squares - sum * sum / count, 0) / count)};
}

const DepthCues *depth_cues(const View *view, const Relief *relief, Arena *arena,
                            const float **metres) {
    const SegmentGraph *graph = &view->graph;
    DepthShared picture = describe_picture(relief->log_depth);
    const DepthSums *sums = sum_depths(view, relief, arena);
    SegmentDepth *wholes = NEW(arena, SegmentDepth, graph->segment_count);
    float *means = NEW(arena, float, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++) {
        wholes[i] = segment_depth(&sums[i], picture.picture_mean);
        means[i] = metres_of(&sums[i]);
    }
    *metres = means;
    DepthCues *cues = NEW(arena, DepthCues, graph->contact_count);
#pragma omp parallel for schedule(dynamic, 16)
    for (int i = 0; i < graph->contact_count; i++)
        cues[i] = probe_contact(view, relief, &graph->contacts[i], wholes, picture);
    return cues;
}
