#include "tasks/edges/mosaic.h"

#include "base/numeric.h"

static const float FAINT_BELIEF = 0.08F;

static Tile *empty_tiles(int count, Arena *arena) {
    Tile *tiles = NEW(arena, Tile, count);
    for (int i = 0; i < count; i++)
        tiles[i] = (Tile){.left = 1, .top = 1};
    return tiles;
}

static void add_tile(Tile *restrict sum, const Tile *restrict part) {
    for (int i = 0; i < TILE_SUMS; i++)
        sum->sums[i] += part->sums[i];
    sum->left = MIN(sum->left, part->left);
    sum->top = MIN(sum->top, part->top);
    sum->right = MAX(sum->right, part->right);
    sum->bottom = MAX(sum->bottom, part->bottom);
}

static void add_arc(Arc *restrict sum, const Arc *restrict part) {
    sum->weakest = sum->sums[ARC_LENGTH] > 0 ? MIN(sum->weakest, part->weakest) : part->weakest;
    sum->strongest = MAX(sum->strongest, part->strongest);
    for (int i = 0; i < ARC_SUMS; i++)
        sum->sums[i] += part->sums[i];
}

/* The pixels of row `y` from `start` up to `end`. */
static Tile measure_run(const Contours *contours, ColourPlanes lab, int start, int end, int y) {
    Plane lightness = lab.channel[0];
    float width = (float)lightness.width, height = (float)lightness.height;
    Tile run = {
        {0}, (float)start / width, (float)y / height, (float)end / width, (float)(y + 1) / height};
    float *sums = run.sums, squares[EMBEDDING_DIMS] = {0};
    sums[TILE_AREA] = (float)(end - start);
    sums[TILE_X] = sums[TILE_AREA] * (run.left + run.right) / 2;
    sums[TILE_Y] = sums[TILE_AREA] * (run.top + run.bottom) / 2;
    for (int x = start; x < end; x++) {
        size_t pixel = (size_t)y * lightness.width + x;
        float light = lightness.values[pixel];
        float red = lab.channel[1].values[pixel], yellow = lab.channel[2].values[pixel];
        sums[TILE_LAB] += light;
        sums[TILE_LAB + 1] += red;
        sums[TILE_LAB + 2] += yellow;
        sums[TILE_LIGHTNESS_SQUARED] += light * light;
        sums[TILE_CHROMA_SQUARED] += red * red + yellow * yellow;
        sums[TILE_ROUGHNESS] += fabsf(light - lightness.values[pixel + (x + 1 < end)]);
        sums[TILE_BOUNDARY] += contours->on_boundary.values[pixel];
        const float *embedding = tensor_cell(contours->cells, x / 2, y / 2) + CHANNEL_EMBEDDING;
        for (int i = 0; i < EMBEDDING_DIMS; i++) {
            sums[TILE_EMBEDDING + i] += embedding[i];
            squares[i] += embedding[i] * embedding[i];
        }
    }
    for (int i = 0; i < EMBEDDING_DIMS; i++)
        sums[TILE_EMBEDDING_SQUARED] += squares[i];
    return run;
}

/* Steps are taken one pixel further out on each side, past the blur of the edge. */
static Arc measure_crack(const Contours *contours, ColourPlanes lab, Crack crack) {
    int width = lab.channel[0].width, height = lab.channel[0].height;
    int column = crack.pixel % width, row = crack.pixel / width, stride = crack.next - crack.pixel;
    bool upright = stride != width;
    int place = upright ? column : row, extent = upright ? width : height;
    int32_t before = crack.pixel - (place > 0 ? stride : 0);
    int32_t after = crack.next + (place + 2 < extent ? stride : 0);
    float steps[3];
    for (int i = 0; i < 3; i++)
        steps[i] = fabsf(lab.channel[i].values[before] - lab.channel[i].values[after]);
    const float *on = contours->on_boundary.values, *near = contours->near_boundary.values;
    float belief = (on[crack.pixel] + on[crack.next]) / 2;
    float x = ((float)column + 0.5F) / (float)width, y = ((float)row + 0.5F) / (float)height;
    return (Arc){.sums = {[ARC_LENGTH] = 1,
                          [ARC_BOUNDARY] = belief,
                          [ARC_BOUNDARY_SQUARED] = belief * belief,
                          [ARC_NEAR_BOUNDARY] = (near[crack.pixel] + near[crack.next]) / 2,
                          [ARC_FAINT] = belief < FAINT_BELIEF,
                          [ARC_LIGHTNESS_STEP] = steps[0],
                          [ARC_CHROMA_STEP] = steps[1] + steps[2],
                          [ARC_UPRIGHT] = upright,
                          [ARC_X] = x,
                          [ARC_Y] = y,
                          [ARC_XX] = x * x,
                          [ARC_XY] = x * y,
                          [ARC_YY] = y * y},
                 .weakest = belief,
                 .strongest = belief};
}

Mosaic mosaic_new(Regions regions, const Outlines *outlines, const Contours *contours,
                  ColourPlanes lab, Arena *arena) {
    Tile *tiles = empty_tiles(regions.count, arena);
    for (int y = 0; y < regions.map.height; y++) {
        const int32_t *ids = regions.map.ids + (size_t)y * regions.map.width;
        for (int start = 0, end = 0; start < regions.map.width; start = end) {
            while (end < regions.map.width && ids[end] == ids[start])
                end++;
            Tile run = measure_run(contours, lab, start, end, y);
            add_tile(&tiles[ids[start]], &run);
        }
    }
    int arc_count = (int)outlines->borders.pairs.count;
    Arc *arcs = NEW(arena, Arc, arc_count);
    for (int i = 0; i < arc_count; i++)
        arcs[i] = (Arc){.tiles = outlines->borders.pairs.items[i]};
    for (size_t i = 0; i < outlines->cracks.count; i++) {
        Arc side = measure_crack(contours, lab, outlines->cracks.items[i]);
        add_arc(&arcs[outlines->cracks.items[i].border], &side);
    }
    return (Mosaic){regions.count, arc_count, tiles, arcs, {0}, {0}};
}

static Traits traits_grouped(Traits traits, int count, const int32_t *places, int place_count,
                             Arena *arena) {
    float *sums = NEW_ZERO(arena, float, place_count *traits.count);
    for (int i = 0; i < count && traits.count; i++)
        if (places[i] >= 0)
            add_scaled(sums + places[i] * traits.count, traits_of(traits, i), 1, traits.count);
    return (Traits){traits.count, sums};
}

Mosaic mosaic_grouped(Mosaic mosaic, const int32_t *groups, int count, int32_t *arc_places,
                      Arena *arena) {
    Tile *tiles = empty_tiles(count, arena);
    for (int i = 0; i < mosaic.tile_count; i++)
        add_tile(&tiles[groups[i]], &mosaic.tiles[i]);
    Arc *arcs = NEW_ZERO(arena, Arc, mosaic.arc_count);
    PairTable table = {.arena = arena};
    for (int i = 0; i < mosaic.arc_count; i++) {
        const Arc *arc = &mosaic.arcs[i];
        IdPair pair = pair_sorted(groups[arc->tiles.first], groups[arc->tiles.second]);
        arc_places[i] = pair.first == pair.second ? -1 : pair_add(&table, pair);
        if (arc_places[i] >= 0) {
            arcs[arc_places[i]].tiles = pair;
            add_arc(&arcs[arc_places[i]], arc);
        }
    }
    int arc_count = (int)table.pairs.count;
    return (Mosaic){
        count,
        arc_count,
        tiles,
        arcs,
        traits_grouped(mosaic.tile_traits, mosaic.tile_count, groups, count, arena),
        traits_grouped(mosaic.arc_traits, mosaic.arc_count, arc_places, arc_count, arena)};
}

IdPair arc_sides(Mosaic mosaic, int arc) {
    IdPair sides = mosaic.arcs[arc].tiles;
    return mosaic.tiles[sides.first].sums[TILE_AREA] > mosaic.tiles[sides.second].sums[TILE_AREA]
               ? (IdPair){sides.second, sides.first}
               : sides;
}

Adjacency mosaic_adjacency(Mosaic mosaic, const float *values, Arena *arena) {
    float *areas = NEW(arena, float, mosaic.tile_count);
    Border *borders = NEW(arena, Border, mosaic.arc_count);
    for (int i = 0; i < mosaic.tile_count; i++)
        areas[i] = mosaic.tiles[i].sums[TILE_AREA];
    for (int i = 0; i < mosaic.arc_count; i++)
        borders[i] = (Border){mosaic.arcs[i].tiles, mosaic.arcs[i].sums[ARC_LENGTH], values[i]};
    return (Adjacency){mosaic.tile_count, mosaic.arc_count, areas, borders};
}
