#include "regions/watershed.h"

#include "base/numeric.h"
#include "regions/sets.h"

static const float SPECK_PIXELS = 24;

static int32_t lowest_neighbour(Plane relief, int x, int y) {
    const float *heights = relief.values;
    int32_t pixel = y * relief.width + x, lowest = pixel;
    int32_t left = x ? pixel - 1 : pixel, above = y ? pixel - relief.width : pixel;
    int32_t right = x + 1 < relief.width ? pixel + 1 : pixel;
    int32_t below = y + 1 < relief.height ? pixel + relief.width : pixel;
    lowest = heights[left] <= heights[lowest] ? left : lowest;
    lowest = y && heights[above] <= heights[lowest] ? above : lowest;
    lowest = heights[right] < heights[lowest] ? right : lowest;
    return heights[below] < heights[lowest] ? below : lowest;
}

Regions watershed(Plane relief, Arena *arena) {
    int32_t *basins = sets_new(PIXELS(relief), arena);
    for (int y = 0; y < relief.height; y++)
        for (int x = 0; x < relief.width; x++)
            sets_join(basins, y * relief.width + x, lowest_neighbour(relief, x, y));
    int count = sets_number(basins, PIXELS(relief));
    return (Regions){{relief.width, relief.height, basins}, count};
}

static void add_crack(Outlines *outlines, LabelMap map, int32_t pixel, int32_t next) {
    int border = pair_add(&outlines->borders, pair_sorted(map.ids[pixel], map.ids[next]));
    PUSH(outlines->borders.arena, outlines->cracks, (Crack){pixel, next, border});
}

Outlines region_outlines(LabelMap map, Arena *arena) {
    Outlines outlines = {.borders = {.arena = arena}};
    for (int32_t y = 0, pixel = 0; y < map.height; y++)
        for (int x = 0; x < map.width; x++, pixel++) {
            if (x + 1 < map.width && map.ids[pixel] != map.ids[pixel + 1])
                add_crack(&outlines, map, pixel, pixel + 1);
            if (y + 1 < map.height && map.ids[pixel] != map.ids[pixel + map.width])
                add_crack(&outlines, map, pixel, pixel + map.width);
        }
    return outlines;
}

float *border_heights(const Outlines *outlines, Plane relief, Arena *arena) {
    size_t count = outlines->borders.pairs.count;
    float *heights = NEW_ZERO(arena, float, count), *lengths = NEW_ZERO(arena, float, count);
    for (size_t i = 0; i < outlines->cracks.count; i++) {
        Crack crack = outlines->cracks.items[i];
        lengths[crack.border]++;
        heights[crack.border] += MAX(relief.values[crack.pixel], relief.values[crack.next]);
    }
    for (size_t i = 0; i < count; i++)
        heights[i] /= lengths[i];
    return heights;
}

Adjacency region_adjacency(Regions regions, const Outlines *outlines, const float *values,
                           Arena *arena) {
    int count = (int)outlines->borders.pairs.count;
    float *areas = NEW_ZERO(arena, float, regions.count);
    Border *borders = NEW(arena, Border, count);
    for (size_t i = 0; i < PIXELS(regions.map); i++)
        areas[regions.map.ids[i]]++;
    for (int i = 0; i < count; i++)
        borders[i] = (Border){outlines->borders.pairs.items[i], 0, values[i]};
    for (size_t i = 0; i < outlines->cracks.count; i++)
        borders[outlines->cracks.items[i].border].length++;
    return (Adjacency){regions.count, count, areas, borders};
}

Regions oversegment(Plane relief, float level, int most, Arena *arena) {
    Regions basins = watershed(relief, arena), merged;
    Outlines outlines = region_outlines(basins.map, arena);
    const float *heights = border_heights(&outlines, relief, arena);
    Dendrogram dendrogram =
        merge_regions(region_adjacency(basins, &outlines, heights, arena), SPECK_PIXELS, arena);
    const int32_t *groups = dendrogram_cut(dendrogram, level, most, arena, &merged.count);
    merged.map = label_map_grouped(basins.map, groups, arena);
    return merged;
}
