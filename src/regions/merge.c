#include "regions/merge.h"

#include "base/numeric.h"
#include "regions/sets.h"

typedef struct {
    float cost;
    int32_t border;
} HeapEntry;

/* A border has two ends, numbered 2 * border and 2 * border + 1, each in its region's chain. */
typedef struct {
    Arena *arena;
    Border *borders; /* one that is gone has no length */
    float *areas, least_area;
    int32_t *first_end, *next_end, *degrees;
    LIST(HeapEntry) heap;
} Merger;

static int32_t *end_region(const Merger *merger, int32_t end) {
    IdPair *regions = &merger->borders[end / 2].regions;
    return end & 1 ? &regions->second : &regions->first;
}

static void attach(Merger *merger, int32_t end, int32_t region) {
    *end_region(merger, end) = region;
    merger->next_end[end] = merger->first_end[region];
    merger->first_end[region] = end;
    merger->degrees[region]++;
}

static float border_cost(const Merger *merger, int32_t index) {
    Border border = merger->borders[index];
    float area = MIN(merger->areas[border.regions.first], merger->areas[border.regions.second]);
    float share = MIN(area / merger->least_area, 1);
    return border.value * share * share;
}

static void enqueue(Merger *merger, int32_t border) {
    HeapEntry entry = {border_cost(merger, border), border};
    size_t place = merger->heap.count;
    PUSH(merger->arena, merger->heap, entry);
    HeapEntry *heap = merger->heap.items;
    for (; place && entry.cost < heap[(place - 1) / 2].cost; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = entry;
}

static HeapEntry take_cheapest(Merger *merger) {
    HeapEntry *heap = merger->heap.items, cheapest = heap[0], last = heap[--merger->heap.count];
    size_t place = 0;
    for (size_t child = 1; child < merger->heap.count; child = 2 * place + 1) {
        child += heap[child + 1].cost < heap[child].cost;
        if (heap[child].cost >= last.cost)
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
    return cheapest;
}

/* The live border of `region` that leads to `neighbour`, or -1. Drops dead ends on the way. */
static int32_t find_border(Merger *merger, int32_t region, int32_t neighbour) {
    for (int32_t *link = &merger->first_end[region]; *link >= 0;) {
        int32_t end = *link;
        if (merger->borders[end / 2].length == 0) {
            *link = merger->next_end[end];
            merger->degrees[region]--;
        } else if (*end_region(merger, end ^ 1) == neighbour) {
            return end / 2;
        } else {
            link = &merger->next_end[end];
        }
    }
    return -1;
}

/* Searching from the side with fewer borders keeps one huge region from making this quadratic. */
static void absorb(Merger *merger, int32_t kept, int32_t gone) {
    merger->areas[kept] += merger->areas[gone];
    for (int32_t end = merger->first_end[gone], next; end >= 0; end = next) {
        next = merger->next_end[end];
        Border *border = &merger->borders[end / 2];
        if (border->length == 0)
            continue;
        int32_t other = *end_region(merger, end ^ 1);
        int32_t twin = merger->degrees[other] < merger->degrees[kept]
                           ? find_border(merger, other, kept)
                           : find_border(merger, kept, other);
        if (twin < 0) {
            attach(merger, end, kept);
            continue;
        }
        Border *joined = &merger->borders[twin];
        float before = joined->value;
        joined->length += border->length;
        joined->value += (border->value - before) * border->length / joined->length;
        border->length = 0;
        if (joined->value < before)
            enqueue(merger, twin);
    }
}

static Merger merger_new(Adjacency adjacency, float least_area, Arena *arena) {
    size_t regions = adjacency.region_count, borders = adjacency.border_count;
    Merger merger = {.arena = arena,
                     .borders = NEW_COPY(arena, Border, adjacency.borders, borders),
                     .areas = NEW_COPY(arena, float, adjacency.areas, regions),
                     .least_area = least_area,
                     .first_end = NEW(arena, int32_t, regions),
                     .next_end = NEW(arena, int32_t, 2 * borders),
                     .degrees = NEW_ZERO(arena, int32_t, regions)};
    for (size_t i = 0; i < regions; i++)
        merger.first_end[i] = -1;
    for (int32_t end = 0; end < 2 * adjacency.border_count; end++)
        attach(&merger, end, *end_region(&merger, end));
    for (int32_t i = 0; i < adjacency.border_count; i++)
        enqueue(&merger, i);
    return merger;
}

/* A cost that falls is queued at once; one that rises, when its old entry comes up. */
Dendrogram merge_regions(Adjacency adjacency, float least_area, Arena *arena) {
    Merge *merges = NEW(arena, Merge, adjacency.region_count);
    ArenaMark mark = arena_mark(arena);
    Merger merger = merger_new(adjacency, least_area, arena);
    int count = 0;
    float level = 0;
    while (merger.heap.count && count + 1 < adjacency.region_count) {
        HeapEntry cheapest = take_cheapest(&merger);
        Border *border = &merger.borders[cheapest.border];
        if (border->length == 0)
            continue;
        if (border_cost(&merger, cheapest.border) > cheapest.cost) {
            enqueue(&merger, cheapest.border);
            continue;
        }
        IdPair pair = border->regions;
        level = MAX(level, cheapest.cost);
        merges[count++] = (Merge){pair, level};
        border->length = 0;
        if (merger.degrees[pair.first] < merger.degrees[pair.second])
            absorb(&merger, pair.second, pair.first);
        else
            absorb(&merger, pair.first, pair.second);
    }
    arena_rewind(arena, mark);
    return (Dendrogram){adjacency.region_count, count, merges};
}

int32_t *dendrogram_cut(Dendrogram dendrogram, float level, int most, Arena *arena, int *count) {
    int32_t *groups = sets_new(dendrogram.region_count, arena);
    for (int i = 0; i < dendrogram.merge_count; i++) {
        Merge merge = dendrogram.merges[i];
        if (merge.level > level && dendrogram.region_count - i <= most)
            break;
        sets_join(groups, merge.regions.first, merge.regions.second);
    }
    *count = sets_number(groups, dendrogram.region_count);
    return groups;
}

LabelMap label_map_grouped(LabelMap map, const int32_t *groups, Arena *arena) {
    LabelMap grouped = label_map_new(arena, map.width, map.height);
    for (size_t i = 0; i < PIXELS(map); i++)
        grouped.ids[i] = groups[map.ids[i]];
    return grouped;
}
