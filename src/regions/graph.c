#include "regions/graph.h"

#include "base/numeric.h"
#include "regions/pairs.h"
#include "regions/trace.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int length, number; /* NO_SEGMENT for void */
} Run;

typedef struct {
    Segment segment;
    int number;
    int64_t twice_sum_x, sum_y;
} Found;

static void add_run(Found *found, int y, int start, int end) {
    Segment *segment = &found->segment;
    segment->area += end - start;
    segment->left = MIN(segment->left, start);
    segment->right = MAX(segment->right, end);
    segment->bottom = y + 1;
    found->twice_sum_x += (int64_t)(end - start) * (start + end - 1);
    found->sum_y += (int64_t)(end - start) * y;
}

static int compare_found(const void *a, const void *b) {
    return COMPARE(((const Found *)a)->segment.id, ((const Found *)b)->segment.id);
}

/* Sets the graph's map and its count of segments. */
static Segment *find_segments(LabelMap mask, int32_t void_id, Arena *arena, SegmentGraph *graph) {
    PairTable ids = {.arena = arena};
    LIST(Found) found = {NEW(arena, Found, 64), 0, 64};
    LIST(Run) runs = {0};
    for (int y = 0; y < mask.height; y++) {
        const int32_t *row = mask.ids + (size_t)y * mask.width;
        for (int x = 0, end = 0; x < mask.width; x = end) {
            end = label_run_end(row, x, mask.width);
            int number = row[x] == void_id ? NO_SEGMENT : pair_add(&ids, (IdPair){row[x], 0});
            PUSH(arena, runs, (Run){end - x, number});
            if (number == NO_SEGMENT)
                continue;
            if ((size_t)number >= found.count)
                PUSH(arena, found, (Found){{.id = row[x], .left = x, .top = y}, .number = number});
            add_run(&found.items[number], y, x, end);
        }
    }
    if (found.count > 1)
        qsort(found.items, found.count, sizeof *found.items, compare_found);
    Segment *segments = NEW(arena, Segment, found.count);
    int *index_of = NEW(arena, int, found.count);
    for (size_t i = 0; i < found.count; i++) {
        const Found *one = &found.items[i];
        segments[i] = one->segment;
        segments[i].centre_x = (float)((double)one->twice_sum_x / 2 / one->segment.area);
        segments[i].centre_y = (float)((double)one->sum_y / one->segment.area);
        index_of[one->number] = (int)i;
    }
    graph->segment_count = (int)found.count;
    graph->map = mask;
    if (void_id < 0 && found.count && segments[0].id == 0 &&
        segments[found.count - 1].id == graph->segment_count - 1)
        return segments;
    graph->map = label_map_new(arena, mask.width, mask.height);
    int32_t *pixel = graph->map.ids;
    for (size_t i = 0; i < runs.count; i++) {
        Run run = runs.items[i];
        int index = run.number == NO_SEGMENT ? NO_SEGMENT : index_of[run.number];
        for (int x = 0; x < run.length; x++)
            pixel[x] = index;
        pixel += run.length;
    }
    return segments;
}

/* A stable counting sort by the left or the right segment. */
static void sort_boundaries(const SegmentGraph *graph, bool by_left, const Boundary *from,
                            Boundary *to, Arena *arena) {
    int *next = NEW_ZERO(arena, int, (size_t)graph->segment_count + 1);
    for (int i = 0; i < graph->boundary_count; i++)
        next[(by_left ? from[i].left : from[i].right) + 1]++;
    for (int i = 0; i < graph->segment_count; i++)
        next[i + 1] += next[i];
    for (int i = 0; i < graph->boundary_count; i++)
        to[next[by_left ? from[i].left : from[i].right]++] = from[i];
}

static void link_contacts(SegmentGraph *graph, Segment *segments, const Contact *contacts,
                          int count, Arena *arena) {
    for (int i = 0; i < count; i++) {
        segments[contacts[i].first].contact_count++;
        segments[contacts[i].second].contact_count++;
    }
    int *lists = NEW(arena, int, 2 * (size_t)count), *next = NEW(arena, int, graph->segment_count);
    for (int i = 0, start = 0; i < graph->segment_count; start += segments[i++].contact_count) {
        segments[i].contacts = lists + start;
        next[i] = start;
    }
    for (int i = 0; i < count; i++) {
        lists[next[contacts[i].first]++] = i;
        lists[next[contacts[i].second]++] = i;
    }
    graph->segments = segments;
    graph->contacts = contacts;
    graph->contact_count = count;
}

SegmentGraph graph_of_contacts(int segment_count, const Contact *contacts, int count,
                               Arena *arena) {
    SegmentGraph graph = {.segment_count = segment_count};
    link_contacts(&graph, NEW_ZERO(arena, Segment, segment_count), contacts, count, arena);
    return graph;
}

static void find_contacts(SegmentGraph *graph, Segment *segments, Boundary *boundaries,
                          Arena *arena) {
    Contact *contacts = NEW(arena, Contact, graph->boundary_count);
    int count = 0;
    for (int i = 0; i < graph->boundary_count; i++) {
        Boundary *boundary = &boundaries[i];
        if (!i || boundary->left != boundary[-1].left || boundary->right != boundary[-1].right)
            contacts[count++] = (Contact){boundary->left, boundary->right, .first_boundary = i};
        boundary->contact = count - 1;
        contacts[count - 1].length += boundary->length;
        contacts[count - 1].boundary_count++;
    }
    link_contacts(graph, segments, contacts, count, arena);
}

static void find_junctions(SegmentGraph *graph, Boundary *boundaries, Arena *arena) {
    enum { NO_BRANCH = -1 };
    PairTable corners = {.arena = arena};
    /* Each has three or more of the boundaries' ends. */
    Junction *junctions = NEW(arena, Junction, (size_t)graph->boundary_count * 2 / 3);
    for (Side side = 0; side < 2 * graph->boundary_count; side++) {
        if (side_start(graph, side) < 0)
            continue;
        Corner corner = side_corner(graph, side, 0);
        int number = pair_add(&corners, (IdPair){corner.x, corner.y});
        if (number == graph->junction_count)
            junctions[graph->junction_count++] =
                (Junction){corner, 0, {NO_BRANCH, NO_BRANCH, NO_BRANCH, NO_BRANCH}};
        junctions[number].branches[direction_between(corner, side_corner(graph, side, 1))] = side;
        boundaries[side / 2].ends[side & 1] = number;
    }
    for (Junction *junction = junctions; junction < junctions + graph->junction_count; junction++)
        for (int direction = 0; direction < 4; direction++)
            if (junction->branches[direction] != NO_BRANCH)
                junction->branches[junction->degree++] = junction->branches[direction];
    graph->junctions = junctions;
}

SegmentGraph segment_graph(LabelMap mask, int32_t void_id, Arena *arena) {
    SegmentGraph graph = {0};
    Segment *segments = find_segments(mask, void_id, arena, &graph);
    Boundary *boundaries = trace_boundaries(graph.map, segments, arena, &graph.boundary_count);
    Boundary *by_right = NEW(arena, Boundary, graph.boundary_count);
    sort_boundaries(&graph, false, boundaries, by_right, arena);
    sort_boundaries(&graph, true, by_right, boundaries, arena);
    graph.boundaries = boundaries;
    find_contacts(&graph, segments, boundaries, arena);
    find_junctions(&graph, boundaries, arena);
    return graph;
}

/* Fills from both ends the `length` pixels, `stride` apart, that start at `gap`. */
static void share_gap(int32_t *gap, int length, ptrdiff_t stride) {
    int32_t before = gap[-stride], after = gap[length * stride];
    for (int i = 0; i < length; i++)
        gap[i * stride] = 2 * i < length ? before : after;
}

LabelMap mask_close_gaps(LabelMap mask, int32_t void_id, int widest, Arena *arena) {
    if (void_id < 0)
        return mask;
    int width = mask.width;
    LabelMap closed = {width, mask.height, NEW_COPY(arena, int32_t, mask.ids, PIXELS(mask))};
    for (int y = 0; y < mask.height; y++) {
        int32_t *row = closed.ids + (size_t)y * width;
        for (int x = 0, end = 0; x < width; x = end) {
            end = label_run_end(row, x, width);
            if (row[x] != void_id)
                continue;
            if (x > 0 && end < width && end - x <= widest) {
                share_gap(row + x, end - x, 1);
                continue;
            }
            for (int column = x; y > 0 && column < end; column++) {
                if (row[column - width] == void_id)
                    continue;
                int length = 1, most = MIN(widest, mask.height - 1 - y);
                while (length <= most && row[(size_t)length * width + column] == void_id)
                    length++;
                if (length <= most)
                    share_gap(row + column, length, width);
            }
        }
    }
    return closed;
}

int graph_find_segment(const SegmentGraph *graph, int32_t id) {
    for (int low = 0, high = graph->segment_count; low < high;) {
        int middle = low + (high - low) / 2;
        if (graph->segments[middle].id == id)
            return middle;
        if (graph->segments[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

int graph_find_contact(const SegmentGraph *graph, int segment, int other) {
    const int *contacts = graph->segments[segment].contacts;
    for (int low = 0, high = graph->segments[segment].contact_count; low < high;) {
        int middle = low + (high - low) / 2;
        int neighbour = contact_other(&graph->contacts[contacts[middle]], segment);
        if (neighbour == other)
            return contacts[middle];
        if (neighbour < other)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}
