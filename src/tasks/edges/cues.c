#include "tasks/edges/cues.h"

#include "base/numeric.h"

#include <assert.h>

/* A tile's means, and what its arcs say of it. */
typedef struct {
    float means[TILE_SUMS];
    float perimeter, rim_belief; /* sums over its arcs */
    float weakest[2];            /* the two lowest means among its arcs */
    float lightness_spread, chroma_spread, embedding_spread;
} Summary;

typedef struct {
    float *next;
} Writer;

static void put(Writer *writer, float value) {
    *writer->next++ = value;
}

static float arc_mean(const Arc *arc, ArcSum sum) {
    return arc->sums[sum] / arc->sums[ARC_LENGTH];
}

float spread_about(float mean_square, const float *means, int count) {
    for (int i = 0; i < count; i++)
        mean_square -= means[i] * means[i];
    return sqrtf(MAX(mean_square, 0));
}

float distance_between(const float *one, const float *other, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += (one[i] - other[i]) * (one[i] - other[i]);
    return sqrtf(sum);
}

static void note_arc(Summary *summary, const Arc *arc) {
    float belief = arc_mean(arc, ARC_BOUNDARY);
    summary->perimeter += arc->sums[ARC_LENGTH];
    summary->rim_belief += arc->sums[ARC_BOUNDARY];
    summary->weakest[1] = CLAMP(belief, summary->weakest[0], summary->weakest[1]);
    summary->weakest[0] = MIN(summary->weakest[0], belief);
}

static Summary *summarise(Mosaic mosaic, Arena *arena) {
    Summary *summaries = NEW(arena, Summary, mosaic.tile_count);
    for (int i = 0; i < mosaic.tile_count; i++) {
        Summary *summary = &summaries[i];
        float *means = summary->means;
        *summary = (Summary){.weakest = {1, 1}};
        for (int k = 0; k < TILE_SUMS; k++)
            means[k] = mosaic.tiles[i].sums[k] / mosaic.tiles[i].sums[TILE_AREA];
        summary->lightness_spread =
            spread_about(means[TILE_LIGHTNESS_SQUARED], means + TILE_LAB, 1);
        summary->chroma_spread = spread_about(means[TILE_CHROMA_SQUARED], means + TILE_LAB + 1, 2);
        summary->embedding_spread =
            spread_about(means[TILE_EMBEDDING_SQUARED], means + TILE_EMBEDDING, EMBEDDING_DIMS);
    }
    for (int i = 0; i < mosaic.arc_count; i++) {
        note_arc(&summaries[mosaic.arcs[i].tiles.first], &mosaic.arcs[i]);
        note_arc(&summaries[mosaic.arcs[i].tiles.second], &mosaic.arcs[i]);
    }
    return summaries;
}

static void put_arc(Writer *writer, const Arc *arc) {
    float belief = arc_mean(arc, ARC_BOUNDARY), x = arc_mean(arc, ARC_X), y = arc_mean(arc, ARC_Y);
    put(writer, arc->sums[ARC_LENGTH]);
    put(writer, belief);
    put(writer, spread_about(arc_mean(arc, ARC_BOUNDARY_SQUARED), &belief, 1));
    put(writer, arc->weakest);
    put(writer, arc->strongest);
    for (ArcSum sum = ARC_NEAR_BOUNDARY; sum <= ARC_UPRIGHT; sum++)
        put(writer, arc_mean(arc, sum));
    put(writer, belief / (arc_mean(arc, ARC_NEAR_BOUNDARY) + 1e-3F));
    put(writer, fabsf(x - 0.5F));
    put(writer, y);
    float across = arc_mean(arc, ARC_XX) - x * x, down = arc_mean(arc, ARC_YY) - y * y;
    float slant = arc_mean(arc, ARC_XY) - x * y;
    float straight = sqrtf((across - down) * (across - down) + 4 * slant * slant);
    put(writer, across + down - straight);
    put(writer, straight / (fabsf(across + down) + 1e-6F));
}

static void put_tile(Writer *writer, const Arc *arc, const Tile *tile, const Summary *summary) {
    float belief = arc_mean(arc, ARC_BOUNDARY), area = tile->sums[TILE_AREA];
    float rest = summary->perimeter - arc->sums[ARC_LENGTH];
    put(writer, area);
    put(writer, arc->sums[ARC_LENGTH] / summary->perimeter);
    put(writer, summary->perimeter / sqrtf(area));
    put(writer, (summary->rim_belief - arc->sums[ARC_BOUNDARY]) / (rest + 1));
    put(writer, belief - summary->weakest[belief <= summary->weakest[0]]);
    put(writer, summary->means[TILE_BOUNDARY]);
    put(writer, belief / (summary->means[TILE_BOUNDARY] + 1e-3F));
    put(writer, summary->means[TILE_LAB]);
    put(writer, summary->means[TILE_ROUGHNESS]);
    put(writer, summary->lightness_spread);
    put(writer, summary->embedding_spread);
    put(writer, tile->top);
    put(writer, tile->bottom);
    put(writer, tile->right - tile->left);
}

static float ratio(float one, float other, float floor) {
    return (MIN(one, other) + floor) / (MAX(one, other) + floor);
}

static void put_likeness(Writer *writer, const Summary *small, const Summary *large) {
    const float *one = small->means + TILE_LAB, *other = large->means + TILE_LAB;
    float chroma = distance_between(one + 1, other + 1, 2);
    float embedding = distance_between(small->means + TILE_EMBEDDING, large->means + TILE_EMBEDDING,
                                       EMBEDDING_DIMS);
    put(writer, one[0] - other[0]);
    put(writer, fabsf(one[0] - other[0]) / (small->lightness_spread + large->lightness_spread + 1));
    put(writer, chroma);
    put(writer, chroma / (small->chroma_spread + large->chroma_spread + 1));
    /* Shade scales a and b as it does L + 16, so this much of the change is not shade. */
    put(writer, fabsf(one[1] / (one[0] + 16) - other[1] / (other[0] + 16)) +
                    fabsf(one[2] / (one[0] + 16) - other[2] / (other[0] + 16)));
    put(writer, embedding);
    put(writer, embedding / (small->embedding_spread + large->embedding_spread + 0.05F));
    put(writer, ratio(small->means[TILE_ROUGHNESS], large->means[TILE_ROUGHNESS], 0.3F));
    put(writer, ratio(small->chroma_spread, large->chroma_spread, 0.5F));
    put(writer, fabsf(small->means[TILE_X] - large->means[TILE_X]));
    put(writer, small->means[TILE_Y] - large->means[TILE_Y]);
}

/* Parts of one object tend to line up, or to lie one within the other. */
static void put_alignment(Writer *writer, const Tile *small, const Tile *large) {
    float shared_x = MIN(small->right, large->right) - MAX(small->left, large->left);
    float shared_y = MIN(small->bottom, large->bottom) - MAX(small->top, large->top);
    float width = small->right - small->left, height = small->bottom - small->top;
    float joint_width = width + large->right - large->left - shared_x;
    float joint_height = height + large->bottom - large->top - shared_y;
    put(writer, shared_x / joint_width);
    put(writer, shared_y / joint_height);
    put(writer, shared_x * shared_y / (width * height));
    put(writer, (small->sums[TILE_AREA] + large->sums[TILE_AREA]) / (joint_width * joint_height));
    put(writer, small->sums[TILE_AREA] / large->sums[TILE_AREA]);
    put(writer, MIN(MIN(small->left, 1 - small->right), MIN(small->top, 1 - small->bottom)));
}

float *arc_cues(Mosaic mosaic, int dims, Arena *arena) {
    float *rows = NEW(arena, float, (size_t)mosaic.arc_count *dims);
    const Summary *summaries = summarise(mosaic, arena);
    for (int i = 0; i < mosaic.arc_count; i++) {
        const Arc *arc = &mosaic.arcs[i];
        IdPair sides = arc_sides(mosaic, i);
        int small = sides.first, large = sides.second;
        Writer writer = {rows + (size_t)i * dims};
        put_arc(&writer, arc);
        put_tile(&writer, arc, &mosaic.tiles[small], &summaries[small]);
        put_tile(&writer, arc, &mosaic.tiles[large], &summaries[large]);
        put_likeness(&writer, &summaries[small], &summaries[large]);
        put_alignment(&writer, &mosaic.tiles[small], &mosaic.tiles[large]);
        assert(writer.next == rows + (size_t)i * dims + ARC_DIMS);
    }
    return rows;
}
