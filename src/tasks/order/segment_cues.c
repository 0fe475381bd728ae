#include "tasks/order/segment_cues.h"

#include "base/numeric.h"
#include "image/resize.h"
#include "tasks/order/footing.h"

/* Sums over a segment's pixels. Positions are from its centre, in the image's width and height. */
typedef struct {
    double xx, yy, xy, xxx, yyy, x_off_level;
    int passed; /* pixels so far */
    int on_top, on_bottom, on_left, on_right;
    int bottom_x; /* the middle of a run in its last row */
} ShapeSums;

/* Sums over its pixels at the working size. */
typedef struct {
    float count, across, down, slant, converging, busy, coarse, smooth, light_x, light_y, grain_x,
        grain_y;
} LookSums;

static const double EYE_LEVEL = 0.4; /* where the horizon usually is, from the top */

static void add_shape_run(const SegmentGraph *graph, int index, int y, int start, int end,
                          ShapeSums *sums, SegmentCues *cues) {
    const Segment *segment = &graph->segments[index];
    double width = graph->map.width, height = graph->map.height, count = end - start;
    double dx = ((start + end - 1) / 2.0 - segment->centre_x) / width;
    double dy = ((double)y - segment->centre_y) / height,
           spread = (count * count - 1) / (12 * width * width);
    sums->xx += count * (dx * dx + spread);
    sums->yy += count * dy * dy;
    sums->xy += count * dx * dy;
    sums->xxx += count * dx * (dx * dx + 3 * spread);
    sums->yyy += count * dy * dy * dy;
    sums->x_off_level += count * dx * fabs(y / height - EYE_LEVEL);
    /* Masks often leave a rim of void, so the frame counts from a little way in. */
    int rim = (int)(0.025 * fmin(width, height));
    sums->on_top += y == rim ? end - start : 0;
    sums->on_bottom += y == graph->map.height - 1 - rim ? end - start : 0;
    sums->on_left += start <= rim && rim < end;
    sums->on_right += start < graph->map.width - rim && graph->map.width - rim <= end;
    sums->bottom_x = (start + end) / 2;

    int wanted = MIN(segment->area, MOST_PROBES);
    sums->passed += end - start;
    while ((2 * (int64_t)cues->probe_count + 1) * segment->area <
           2 * (int64_t)sums->passed * wanted) {
        double along =
            fmod(0.5 + 0.618034 * cues->probe_count, 1); /* the golden ratio spreads them */
        cues->probes[cues->probe_count++] =
            (Point){(float)(start + along * count), (float)y + 0.5F};
    }
}

static const ShapeSums *sum_shapes(const SegmentGraph *graph, SegmentCues *cues, Arena *arena) {
    ShapeSums *sums = NEW_ZERO(arena, ShapeSums, graph->segment_count);
    for (int y = 0; y < graph->map.height; y++) {
        const int32_t *row = graph->map.ids + (size_t)y * graph->map.width;
        for (int x = 0, end = 0; x < graph->map.width; x = end) {
            end = label_run_end(row, x, graph->map.width);
            if (row[x] != NO_SEGMENT)
                add_shape_run(graph, row[x], y, x, end, &sums[row[x]], &cues[row[x]]);
        }
    }
    return sums;
}

static float root_of_signed(float value) {
    return copysignf(sqrtf(fabsf(value)), value);
}

/* Over every other pixel each way, and only well inside a segment, where its outline has no part
 * in the gradient. */
static const LookSums *sum_looks(const View *view, Gradient gradient, const SegmentCues *cues,
                                 Arena *arena) {
    enum { MARGIN = 2, BUSY = 3 };
    const SegmentGraph *graph = &view->graph;
    Plane light = view->lab.channel[0];
    LabelMap map = label_map_resize(graph->map, light.width, light.height, arena);
    LookSums *looks = NEW_ZERO(arena, LookSums, graph->segment_count);
    size_t below = (size_t)MARGIN * map.width;
    for (int y = MARGIN; y < map.height - MARGIN; y += 2)
        for (int x = MARGIN; x < map.width - MARGIN; x += 2) {
            size_t at = (size_t)y * map.width + x;
            int index = map.ids[at];
            if (index == NO_SEGMENT || map.ids[at - MARGIN] != index ||
                map.ids[at + MARGIN] != index || map.ids[at - below] != index ||
                map.ids[at + below] != index)
                continue;
            const float *value = light.values + at;
            float along_x = gradient.along_x.values[at], along_y = gradient.along_y.values[at];
            float size = fabsf(along_x) + fabsf(along_y), slant = root_of_signed(along_x * along_y);
            float row = (float)y / (float)map.height;
            float dx = (float)x / (float)map.width -
                       graph->segments[index].centre_x / (float)graph->map.width;
            float dy = row - graph->segments[index].centre_y / (float)graph->map.height;
            LookSums *look = &looks[index];
            look->count++;
            look->across += fabsf(along_x);
            look->down += fabsf(along_y);
            look->slant += fabsf(slant);
            look->converging += row > EYE_LEVEL ? slant : -slant;
            look->busy += size > BUSY;
            look->smooth += size < 0.5F;
            look->coarse +=
                fabsf(value[MARGIN] - value[-MARGIN]) + fabsf(value[below] - *(value - below));
            look->light_x += dx * (*value - cues[index].colour->mean[0]);
            look->light_y += dy * (*value - cues[index].colour->mean[0]);
            look->grain_x += dx * size;
            look->grain_y += dy * size;
        }
    return looks;
}

static float *add_place(const SegmentGraph *graph, const Segment *segment, const ShapeSums *sums,
                        float *out) {
    float width = (float)graph->map.width, height = (float)graph->map.height;
    float left = (float)segment->left / width, right = 1 - (float)segment->right / width;
    *out++ = logf((float)segment->area / (float)PIXELS(graph->map));
    *out++ = (segment->centre_y + 0.5F) / height;
    *out++ = (float)segment->top / height;
    *out++ = (float)segment->bottom / height;
    *out++ = fabsf((segment->centre_x + 0.5F) / width - 0.5F);
    *out++ = MIN(left, right);
    *out++ = MAX(left, right);
    *out++ = (float)sums->on_top / width;
    *out++ = (float)sums->on_bottom / width;
    *out++ = (float)(sums->on_left + sums->on_right) / height;
    return out;
}

static float *add_shape(const View *view, const Segment *segment, const ShapeSums *sums,
                        const Hull *hull, float *out) {
    float width = (float)(segment->right - segment->left),
          height = (float)(segment->bottom - segment->top);
    float area = (float)segment->area;
    *out++ = logf(width / view->unit);
    *out++ = logf(height / view->unit);
    *out++ = logf(width / height);
    *out++ = area / (width * height);
    *out++ = area / hull->area;
    *out++ = hull->area / (hull->perimeter * hull->perimeter) * 4 * (float)M_PI;
    *out++ = logf((float)segment->perimeter / (2 * (width + height)));
    *out++ = logf(area / (float)segment->perimeter / view->unit);
    *out++ = (float)sqrt(sums->xx / area);
    *out++ = (float)sqrt(sums->yy / area);
    *out++ = (float)(fabs(sums->xy) / sqrt(sums->xx * sums->yy + 1e-12));
    *out++ = (float)cbrt(sums->yyy / area);
    *out++ = (segment->centre_y + 0.5F - (float)segment->top) / height;
    return out;
}

static float *add_look(const RegionColour *colour, const LookSums *look, float *out) {
    float count = look->count + 1, edges = look->across + look->down + 1;
    for (int c = 0; c < 3; c++)
        *out++ = colour->mean[c];
    *out++ = hypotf(colour->mean[1], colour->mean[2]);
    *out++ = log1pf(colour->deviation[0]);
    *out++ = log1pf(colour->deviation[1] + colour->deviation[2]);
    *out++ = logf(0.1F + edges / count);
    *out++ = (look->across - look->down) / edges;
    *out++ = look->slant / edges;
    *out++ = look->busy / count;
    *out++ = look->smooth / count;
    *out++ = edges / (look->coarse + 4);
    *out++ = root_of_signed(look->light_y / count);
    *out++ = look->grain_y / edges;
    return out;
}

/* The segment just under its lowest point, or itself. */
static int support_of(const View *view, const ShapeSums *sums, int index) {
    int y = view->graph.segments[index].bottom + (int)(2 * view->unit);
    int under = graph_segment_at(&view->graph, sums[index].bottom_x, y);
    return under == NO_SEGMENT ? index : under;
}

/* What it stands on and lies among tells its distance better than its own place does. */
static float *add_company(const View *view, const ShapeSums *sums, int index, float *out) {
    const SegmentGraph *graph = &view->graph;
    const Segment *segment = &graph->segments[index];
    const Segment *support = &graph->segments[support_of(view, sums, index)];
    float height = (float)graph->map.height, pixels = (float)PIXELS(graph->map);
    float length = 0, size = 0, bottom = 0, level = 0;
    for (int i = 0; i < segment->contact_count; i++) {
        const Contact *contact = &graph->contacts[segment->contacts[i]];
        const Segment *other = &graph->segments[contact_other(contact, index)];
        length += (float)contact->length;
        size += (float)contact->length * logf((float)other->area / pixels);
        bottom += (float)contact->length * (float)other->bottom / height;
        level += (float)contact->length * other->centre_y / height;
    }
    *out++ = (float)support->bottom / height;
    *out++ = (float)support->top / height;
    *out++ = logf((float)support->area / pixels);
    *out++ = log1pf((float)segment->contact_count);
    *out++ = length / (float)segment->perimeter;
    *out++ = size / fmaxf(length, 1);
    *out++ = bottom / fmaxf(length, 1);
    *out++ = level / fmaxf(length, 1);
    return out;
}

/* Seen from above, a tall thing is nearer than its foot, so several blends are offered. */
static float *add_footing(const SegmentGraph *graph, const Segment *segment, Footing footing,
                          float *out) {
    float level = (segment->centre_y + 0.5F) / (float)graph->map.height;
    *out++ = footing.is_ground;
    *out++ = footing.stacked;
    *out++ = footing.base;
    *out++ = footing.foot;
    *out++ = (footing.base + footing.foot) / 2;
    *out++ = footing.base + (footing.base - level) / 2;
    *out++ = footing.foot + (footing.foot - level) / 2;
    *out++ = footing.is_ground > 0 ? level : (float)segment->bottom / (float)graph->map.height;
    return out;
}

/* Signs that a surface recedes to the left or the right. */
static void set_handed(const SegmentGraph *graph, const Segment *segment, const ShapeSums *sums,
                       const LookSums *look, float *out) {
    float edges = look->across + look->down + 1;
    *out++ = (segment->centre_x + 0.5F) / (float)graph->map.width - 0.5F;
    *out++ = (float)(sums->xy / sqrt(sums->xx * sums->yy + 1e-12));
    *out++ = (float)cbrt(sums->xxx / segment->area);
    *out++ = root_of_signed((float)(sums->x_off_level / segment->area));
    *out++ = look->converging / edges;
    *out++ = root_of_signed(look->light_x / (look->count + 1));
    *out = look->grain_x / edges;
}

const SegmentCues *segment_cues(const View *view, Gradient gradient, Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    SegmentCues *cues = NEW(arena, SegmentCues, graph->segment_count);
    const Hull *hulls = segment_hulls(graph, arena);
    const RegionColour *colours = region_colours(graph, view->lab, arena);
    for (int i = 0; i < graph->segment_count; i++)
        cues[i] =
            (SegmentCues){.hull = &hulls[i],
                          .colour = &colours[i],
                          .probes = NEW(arena, Point, MIN(graph->segments[i].area, MOST_PROBES))};
    const ShapeSums *shapes = sum_shapes(graph, cues, arena);
    const Footing *footings = segment_footings(graph, arena);
    const LookSums *looks = sum_looks(view, gradient, cues, arena);
    for (int i = 0; i < graph->segment_count; i++) {
        const Segment *segment = &graph->segments[i];
        float *out = add_place(graph, segment, &shapes[i], cues[i].plain);
        out = add_shape(view, segment, &shapes[i], &hulls[i], out);
        out = add_look(&colours[i], &looks[i], out);
        out = add_footing(graph, segment, footings[i], out);
        add_company(view, shapes, i, out);
        set_handed(graph, segment, &shapes[i], &looks[i], cues[i].handed);
    }
    return cues;
}
