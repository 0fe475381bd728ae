#include "features/surfaces.h"

#include "image/resize.h"
#include "regions/superpixels.h"

#include <stdlib.h>
#include <string.h>

enum { ENERGY_CELL = 4, SEGMENTATIONS = 3, LUMA = 0, BLUE = 9, RED = 10 };

/* The superpixels, then the coarser segmentations that vote on which of them belong together. */
static const SuperpixelSettings SETTINGS[SEGMENTATIONS] = {
    {0.8f, 25, 60}, {0.8f, 150, 200}, {0.8f, 600, 400}};

static int patch_of(const Surfaces *surfaces, float x, float y) {
    return (int)y / SURFACE_PATCH_SIDE * surfaces->patches.columns + (int)x / SURFACE_PATCH_SIDE;
}

/* A superpixel too thin to hold a cell's centre takes the energies of its patch. */
static void pool_energies(const Surfaces *surfaces, FilterCells cells, float *features,
                          Arena *arena) {
    const SegmentGraph *graph = &surfaces->graph;
    const int32_t *owners = label_map_resize(graph->map, cells.width, cells.height, arena).ids;
    int *counts = NEW_ZERO(arena, int, graph->segment_count);
    for (size_t i = 0; i < PIXELS(cells); i++) {
        float *sums = features + (size_t)owners[i] * SURFACE_FEATURES;
        counts[owners[i]]++;
        for (int k = 0; k < FILTER_ENERGIES; k++)
            sums[k] += cells.energies[k * PIXELS(cells) + i];
    }
    for (int segment = 0; segment < graph->segment_count; segment++, features += SURFACE_FEATURES) {
        for (int k = 0; k < FILTER_ENERGIES; k++)
            features[k] /= (float)MAX(counts[segment], 1);
        patch_logarithms(features, FILTER_ENERGIES);
        const Ellipse *shape = &surfaces->shapes[segment];
        size_t patch = patch_of(surfaces, shape->x, shape->y);
        if (!counts[segment])
            patch_own_features(surfaces->patches, patch, features);
    }
}

/* How many pixels of a segment each column and each row of its bounding box holds. */
typedef struct {
    int *columns, *rows;
} Profile;

static const Profile *measure_segments(Surfaces *surfaces, Arena *arena) {
    const SegmentGraph *graph = &surfaces->graph;
    Profile *profiles = NEW(arena, Profile, graph->segment_count);
    Scatter *scatters = NEW_ZERO(arena, Scatter, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++) {
        const Segment *segment = &graph->segments[i];
        profiles[i] = (Profile){NEW_ZERO(arena, int, segment->right - segment->left),
                                NEW_ZERO(arena, int, segment->bottom - segment->top)};
    }
    const int32_t *id = graph->map.ids;
    for (int y = 0; y < graph->map.height; y++) {
        for (int x = 0; x < graph->map.width; x++, id++) {
            scatter_add(&scatters[*id], x, y);
            profiles[*id].columns[x - graph->segments[*id].left]++;
            profiles[*id].rows[y - graph->segments[*id].top]++;
        }
    }
    Ellipse *shapes = NEW(arena, Ellipse, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++)
        shapes[i] = scatter_ellipse(&scatters[i]);
    surfaces->shapes = shapes;
    return profiles;
}

static float percentile(const int *counts, int first, float rank) {
    for (; rank > (float)*counts; first++)
        rank -= (float)*counts++;
    return (float)first + rank / (float)*counts;
}

/* None is negative. A mirror exchanges the first two, and changes no other. */
static void describe_shape(const Surfaces *surfaces, int index, Profile profile, float *features) {
    const Segment *segment = &surfaces->graph.segments[index];
    Ellipse shape = surfaces->shapes[index];
    float width = (float)surfaces->image.width, height = (float)surfaces->image.height;
    float area = (float)segment->area, y = (shape.y + 0.5f) / height;
    float off_centre = fabsf(2 * (shape.x + 0.5f) / width - 1);
    float described[] = {
        percentile(profile.columns, segment->left, 0.1f * area) / width,
        1 - percentile(profile.columns, segment->left, 0.9f * area) / width,
        percentile(profile.rows, segment->top, 0.1f * area) / height,
        percentile(profile.rows, segment->top, 0.9f * area) / height,
        off_centre,
        off_centre * off_centre,
        y,
        y * y,
        logf(area),
        logf(1 + (float)segment->contact_count),
        logf(1 + shape.major),
        logf(1 + shape.minor),
        shape.along_x * shape.along_x,
        2 * fabsf(shape.along_x * shape.along_y),
    };
    _Static_assert(FILTER_ENERGIES + COUNT_OF(described) == SURFACE_FEATURES, "shape features");
    memcpy(features, described, sizeof described);
}

void surface_mirror(int first, int *mirror) {
    int shape = first + FILTER_ENERGIES;
    patch_mirror_block(first, first, FILTER_ENERGIES, mirror);
    for (int i = shape; i < first + SURFACE_FEATURES; i++)
        mirror[i] = i;
    mirror[shape] = shape + 1;
    mirror[shape + 1] = shape;
}

/* Means along a contact. */
typedef struct {
    float together[SEGMENTATIONS], contrast, level, row, span;
} Seam;

static Seam follow_seam(const Surfaces *surfaces, const Superpixels *maps, const Contact *contact) {
    const SegmentGraph *graph = &surfaces->graph;
    const uint8_t *rgb = surfaces->image.rgb;
    float share = 1 / (float)contact->length;
    Seam seam = {0};
    for (int i = 0; i < contact->boundary_count; i++) {
        const Boundary *boundary = &graph->boundaries[contact->first_boundary + i];
        const Corner *corners = boundary->corners, *last = corners + boundary->length;
        seam.span += share * (float)(abs(last->x - corners->x) + abs(last->y - corners->y));
        for (int step = 0; step < boundary->length; step++) {
            size_t left, right;
            boundary_pixels(graph, boundary, step, &left, &right);
            for (int map = 1; map < SEGMENTATIONS; map++)
                seam.together[map] +=
                    maps[map].map.ids[left] == maps[map].map.ids[right] ? share : 0;
            for (int channel = 0; channel < 3; channel++)
                seam.contrast +=
                    share * (float)abs(rgb[3 * left + channel] - rgb[3 * right + channel]);
            seam.level += corners[step].y == corners[step + 1].y ? share : 0;
            seam.row += share * (float)corners[step].y;
        }
    }
    return seam;
}

static void describe_contact(const Surfaces *surfaces, const Superpixels *maps,
                             const Contact *contact, float *features) {
    Seam seam = follow_seam(surfaces, maps, contact);
    const float *a = surfaces->features + (size_t)contact->first * SURFACE_FEATURES;
    const float *b = surfaces->features + (size_t)contact->second * SURFACE_FEATURES;
    float texture_gap = 0, texture = 0;
    for (int filter = RED + 1; filter < FILTER_COUNT; filter++) {
        texture_gap += fabsf(a[filter] - b[filter]);
        texture += MIN(a[filter], b[filter]);
    }
    int area_a = surfaces->graph.segments[contact->first].area;
    int area_b = surfaces->graph.segments[contact->second].area;
    float described[] = {
        seam.together[1],
        seam.together[2],
        logf(1 + seam.contrast),
        sqrtf(fabsf(a[LUMA] - b[LUMA])),
        sqrtf(fabsf(a[BLUE] - b[BLUE]) + fabsf(a[RED] - b[RED])),
        MAX(a[LUMA], b[LUMA]),
        texture_gap,
        texture,
        logf((float)contact->length),
        logf((float)MIN(area_a, area_b)),
        logf((float)MAX(area_a, area_b)),
        seam.level,
        seam.span,
        seam.row / (float)surfaces->image.height,
    };
    _Static_assert(COUNT_OF(described) == SURFACE_CONTACT_FEATURES, "contact features");
    memcpy(features, described, sizeof described);
}

Surfaces surfaces_find(Image photo, Arena *arena) {
    Image large = patch_image(photo, arena);
    FilterCells cells = filter_bank_pool(large, ENERGY_CELL, false, arena);
    Surfaces surfaces = {.patches = patches_from_cells(cells, arena)};
    int columns = surfaces.patches.columns;
    surfaces.image =
        image_resize(large, SURFACE_PATCH_SIDE * columns, SURFACE_PATCH_SIDE * PATCH_ROWS, arena);
    Superpixels maps[SEGMENTATIONS];
    superpixels_find(surfaces.image, SETTINGS, SEGMENTATIONS, arena, maps);
    const SegmentGraph *graph = &surfaces.graph;
    surfaces.graph = segment_graph(maps[0].map, -1, arena);
    surfaces.patch_segments = label_map_resize(graph->map, columns, PATCH_ROWS, arena).ids;

    const Profile *profiles = measure_segments(&surfaces, arena);
    float *features = NEW_ZERO(arena, float, (size_t)graph->segment_count *SURFACE_FEATURES);
    pool_energies(&surfaces, cells, features, arena);
    for (int i = 0; i < graph->segment_count; i++)
        describe_shape(&surfaces, i, profiles[i],
                       features + i * SURFACE_FEATURES + FILTER_ENERGIES);
    surfaces.features = features;

    float *evidence = NEW(arena, float, (size_t)graph->contact_count *SURFACE_CONTACT_FEATURES);
    for (int i = 0; i < graph->contact_count; i++)
        describe_contact(&surfaces, maps, &graph->contacts[i],
                         evidence + i * SURFACE_CONTACT_FEATURES);
    surfaces.contact_features = evidence;
    return surfaces;
}
