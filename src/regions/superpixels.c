#include "regions/superpixels.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/filter.h"

#include <string.h>

/* Weights are rounded to STEPS a grey level, so that a counting sort orders them. Large regions
 * grow by tiny increments, so coarser steps would stop them early. */
enum { STEPS = 128, WEIGHTS = 442 * STEPS + 1 };

enum { AHEAD = 16 }; /* edges whose pixels are fetched early */

/* An edge is twice its first pixel's index, plus 1 if it goes down. */
typedef struct {
    int width, height;
    uint32_t *edges;
    uint32_t ends[WEIGHTS]; /* of each weight's run of edges */
} SortedEdges;

typedef struct {
    int32_t *parents;
    int32_t *areas; /* of roots */
    float *limits;  /* of roots: the heaviest edge that they accept */
} Partition;

KERNEL static void pick_channel(const uint8_t *rgb, size_t count, float *restrict values) {
    for (size_t i = 0; i < count; i++)
        values[i] = rgb[3 * i];
}

KERNEL static void weigh(const float *red, const float *green, const float *blue, size_t offset,
                         size_t count, uint16_t *restrict weights) {
    for (size_t i = 0; i + offset < count; i++) {
        float r = red[i] - red[i + offset], g = green[i] - green[i + offset];
        float b = blue[i] - blue[i + offset];
        weights[i] = (uint16_t)(int)(STEPS * sqrtf(r * r + g * g + b * b) + 0.5f);
    }
}

static void weigh_edges(Image image, float sigma, Arena *arena, uint16_t *across, uint16_t *down) {
    ArenaMark mark = arena_mark(arena);
    const float *channels[3];
    for (int channel = 0; channel < 3; channel++) {
        Plane plane = plane_new(arena, image.width, image.height);
        pick_channel(image.rgb + channel, PIXELS(image), plane.values);
        channels[channel] = (sigma > 0 ? plane_blur(plane, sigma, arena) : plane).values;
    }
    weigh(channels[0], channels[1], channels[2], 1, PIXELS(image), across);
    weigh(channels[0], channels[1], channels[2], image.width, PIXELS(image), down);
    arena_rewind(arena, mark);
}

static const SortedEdges *sort_edges(Image image, float sigma, Arena *arena) {
    size_t count = PIXELS(image), width = image.width;
    SortedEdges *sorted = NEW_ZERO(arena, SortedEdges, 1);
    sorted->width = image.width;
    sorted->height = image.height;
    uint16_t *across = NEW(arena, uint16_t, count), *down = NEW(arena, uint16_t, count);
    weigh_edges(image, sigma, arena, across, down);
    /* Edges that leave the frame go to a last run, which is never read. */
    for (size_t i = width - 1; i < count; i += width)
        across[i] = WEIGHTS;
    for (size_t i = count - width; i < count; i++)
        down[i] = WEIGHTS;
    uint32_t *next = NEW_ZERO(arena, uint32_t, WEIGHTS + 2);
    for (size_t i = 0; i < count; i++) {
        next[across[i] + 1]++;
        next[down[i] + 1]++;
    }
    for (int weight = 0; weight < WEIGHTS; weight++)
        sorted->ends[weight] = next[weight + 1] += next[weight];
    uint32_t *edges = sorted->edges = NEW(arena, uint32_t, 2 * count + AHEAD);
    memset(edges + 2 * count, 0, AHEAD * sizeof *edges);
    for (uint32_t i = 0; i < count; i++) {
        edges[next[across[i]]++] = 2 * i;
        edges[next[down[i]]++] = 2 * i + 1;
    }
    return sorted;
}

/* Nearly every path is short, so two steps without a test spare most mispredicted branches. */
static INLINE int32_t find_root(int32_t *parents, int32_t pixel) {
    int32_t root = parents[parents[pixel]];
    while (parents[root] != root)
        root = parents[root] = parents[parents[root]];
    parents[pixel] = root;
    return root;
}

static INLINE int32_t join(Partition partition, int32_t a, int32_t b) {
    int32_t larger = partition.areas[a] >= partition.areas[b] ? a : b;
    partition.parents[a ^ b ^ larger] = larger;
    partition.areas[larger] = partition.areas[a] + partition.areas[b];
    return larger;
}

static INLINE int32_t far_end(uint32_t edge, int width) {
    return (int32_t)(edge / 2 + 1 + (edge % 2) * (width - 1));
}

/* Returns how many edges it refused, which it lists. */
static size_t merge_alike(const SortedEdges *sorted, float coarseness, Partition partition,
                          uint32_t *refused) {
    size_t count = 0;
    int width = sorted->width;
    for (uint32_t i = 0, weight = 0; weight < WEIGHTS; weight++) {
        for (uint32_t end = sorted->ends[weight]; i < end; i++) {
            uint32_t edge = sorted->edges[i];
            __builtin_prefetch(partition.parents + sorted->edges[i + AHEAD] / 2);
            __builtin_prefetch(partition.parents + far_end(sorted->edges[i + AHEAD], width));
            int32_t a = find_root(partition.parents, (int32_t)(edge / 2));
            int32_t b = find_root(partition.parents, far_end(edge, width));
            if (a == b)
                continue;
            if ((float)weight > MIN(partition.limits[a], partition.limits[b])) {
                refused[count++] = edge;
                continue;
            }
            int32_t root = join(partition, a, b);
            float top_of_step = (float)weight + 0.5f;
            partition.limits[root] = top_of_step + coarseness / (float)partition.areas[root];
        }
    }
    return count;
}

static void number_regions(Partition partition, Superpixels *result) {
    int32_t *numbers = partition.areas;
    memset(numbers, -1, PIXELS(result->map) * sizeof *numbers);
    result->count = 0;
    for (size_t i = 0; i < PIXELS(result->map); i++) {
        int32_t root = find_root(partition.parents, (int32_t)i);
        if (numbers[root] < 0)
            numbers[root] = result->count++;
        result->map.ids[i] = numbers[root];
    }
}

static void segment(const SortedEdges *sorted, SuperpixelSettings settings, Arena *arena,
                    Superpixels *result) {
    ArenaMark mark = arena_mark(arena);
    size_t count = PIXELS(*sorted);
    Partition partition = {NEW(arena, int32_t, count), NEW(arena, int32_t, count),
                           NEW(arena, float, count)};
    for (size_t i = 0; i < count; i++) {
        partition.parents[i] = (int32_t)i;
        partition.areas[i] = 1;
        partition.limits[i] = STEPS * settings.coarseness;
    }
    uint32_t *refused = NEW(arena, uint32_t, 2 * count);
    size_t refusals = merge_alike(sorted, STEPS * settings.coarseness, partition, refused);
    for (size_t i = 0; i < refusals; i++) {
        int32_t a = find_root(partition.parents, (int32_t)(refused[i] / 2));
        int32_t b = find_root(partition.parents, far_end(refused[i], sorted->width));
        if ((a != b) & (MIN(partition.areas[a], partition.areas[b]) < settings.least_area))
            join(partition, a, b);
    }
    number_regions(partition, result);
    arena_rewind(arena, mark);
}

void superpixels_find(Image image, const SuperpixelSettings *settings, int count, Arena *arena,
                      Superpixels *results) {
    for (int i = 0; i < count; i++)
        results[i].map = label_map_new(arena, image.width, image.height);
    ArenaMark mark = arena_mark(arena);
    const SortedEdges *sorted = sort_edges(image, settings[0].sigma, arena);
    for (int i = 0; i < count; i++)
        segment(sorted, settings[i], arena, &results[i]);
    arena_rewind(arena, mark);
}
