/* Training `pointwise` and `planes`, which learn the same things. */
#include "tasks/depth/published/make3d.h"
#include "image/resize.h"
#include "learn/logistic.h"
#include "solve/cholesky.h"
#include "train/depth/mean.h"
#include "train/depth/published/patches.h"
#include "train/depth/validate.h"

#include <string.h>

/* The contacts between superpixels whose true planes are known. */
enum { RECORD_CONTACTS = PATCH_RECORD_PARTS, RECORD_CONNECTED, RECORD_COPLANAR };

/* Two true planes agree at a point when their depths there differ by less than this share. */
static const double AGREEMENT = 0.05;
enum { LEAST_KNOWN = 12 };

/* Least squares for inverse depth over (x, y, 1), measured from the segment's centre. */
typedef struct {
    double gram[9], plane[3];
    bool known;
} TruePlane;

static TruePlane *fit_true_planes(const SegmentGraph *graph, Plane depth, Arena *arena) {
    TruePlane *planes = NEW_ZERO(arena, TruePlane, graph->segment_count);
    depth = plane_resize_nearest(depth, graph->map.width, graph->map.height, arena);
    for (int y = 0, pixel = 0; y < depth.height; y++) {
        for (int x = 0; x < depth.width; x++, pixel++) {
            const Segment *segment = &graph->segments[graph->map.ids[pixel]];
            TruePlane *plane = &planes[graph->map.ids[pixel]];
            double row[3] = {(double)x - segment->centre_x, (double)y - segment->centre_y, 1};
            for (int i = 0; depth.values[pixel] > 0 && i < 3; i++) {
                plane->plane[i] += row[i] / depth.values[pixel];
                for (int j = 0; j <= i; j++)
                    plane->gram[3 * i + j] += row[i] * row[j];
            }
        }
    }
    for (TruePlane *plane = planes; plane < planes + graph->segment_count; plane++) {
        plane->gram[0] += 1; /* a thin segment's slope across itself stays near 0 */
        plane->gram[4] += 1;
        plane->known = plane->gram[8] >= LEAST_KNOWN && cholesky_factor(plane->gram, 3);
        if (plane->known)
            cholesky_solve(plane->gram, 3, plane->plane);
    }
    return planes;
}

static double disagreement(const SegmentGraph *graph, const TruePlane *planes,
                           const Contact *contact, double x, double y) {
    double inverse[2];
    for (int side = 0; side < 2; side++) {
        int index = side ? contact->second : contact->first;
        const double *plane = planes[index].plane;
        inverse[side] = plane[0] * (x - graph->segments[index].centre_x) +
                        plane[1] * (y - graph->segments[index].centre_y) + plane[2];
    }
    return fabs(inverse[0] - inverse[1]) / MAX(MAX(inverse[0], inverse[1]), 1e-9);
}

static bool are_connected(const SegmentGraph *graph, const TruePlane *planes,
                          const Contact *contact) {
    double sum = 0;
    for (int i = 0; i < contact->boundary_count; i++) {
        const Boundary *boundary = &graph->boundaries[contact->first_boundary + i];
        for (const Corner *at = boundary->corners; at < boundary->corners + boundary->length; at++)
            sum += disagreement(graph, planes, contact, at->x - 0.5, at->y - 0.5);
    }
    return sum < AGREEMENT * contact->length;
}

static bool agree_at_centres(const SegmentGraph *graph, const TruePlane *planes,
                             const Contact *contact) {
    const Segment *a = &graph->segments[contact->first], *b = &graph->segments[contact->second];
    return disagreement(graph, planes, contact, a->centre_x, a->centre_y) < AGREEMENT &&
           disagreement(graph, planes, contact, b->centre_x, b->centre_y) < AGREEMENT;
}

static void record_contacts(const Surfaces *surfaces, Plane depth, Arena *arena, Record *record) {
    const SegmentGraph *graph = &surfaces->graph;
    const TruePlane *planes = fit_true_planes(graph, depth, arena);
    size_t count = 0, row_bytes = SURFACE_CONTACT_FEATURES * sizeof(float);
    float *features = arena_alloc(arena, graph->contact_count, row_bytes);
    float *connected = NEW(arena, float, graph->contact_count);
    float *coplanar = NEW(arena, float, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++) {
        const Contact *contact = &graph->contacts[i];
        if (!planes[contact->first].known || !planes[contact->second].known)
            continue;
        memcpy(features + count * SURFACE_CONTACT_FEATURES,
               surfaces->contact_features + i * SURFACE_CONTACT_FEATURES, row_bytes);
        bool meet = are_connected(graph, planes, contact);
        connected[count] = meet;
        coplanar[count++] = meet && agree_at_centres(graph, planes, contact);
    }
    record->parts[RECORD_CONTACTS] = (Bytes){features, count * row_bytes};
    record->parts[RECORD_CONNECTED] = (Bytes){connected, count * sizeof(float)};
    record->parts[RECORD_COPLANAR] = (Bytes){coplanar, count * sizeof(float)};
}

static bool extract(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                    Record *record, Error *error) {
    (void)context, (void)origin;
    Image photo;
    Plane depth;
    if (!sample_photo(sample, DEPTH_LEAST_PIXELS, scratch, &photo, error) ||
        !sample_depth(sample, scratch, &depth, error))
        return false;
    Surfaces surfaces = surfaces_find(photo, scratch);
    patch_record(surfaces.patches, depth, scratch, record);
    record->parts[PATCH_RECORD_SURFACES] =
        (Bytes){surfaces.features, sizeof(float) * SURFACE_FEATURES * surfaces.graph.segment_count};
    record->parts[PATCH_RECORD_SEGMENTS] =
        (Bytes){surfaces.patch_segments, sizeof(int32_t) * PATCH_ROWS * surfaces.patches.columns};
    record_contacts(&surfaces, depth, scratch, record);
    return true;
}

static bool train_odds(Job *job, const char *name, const Record *records, int part, Arena *bulk,
                       Linear *odds, Error *error) {
    Rows rows = record_rows(job, records, (RowParts){.features = RECORD_CONTACTS, .targets = part},
                            SURFACE_CONTACT_FEATURES, bulk);
    return logistic_train(job->team, name, &rows, TRAINING_FOLDS, 1e-4, job->arena, odds, error);
}

typedef struct {
    PatchSettings patches;
    bool no_connection, no_coplanarity, no_collinearity;
} Settings;

static const Option OPTIONS[] = {
    {"no-connection", NULL, "neighbours need not meet", OPTION_FLAG,
     .offset = offsetof(Settings, no_connection)},
    {"no-coplanarity", NULL, "neighbours need not share a plane", OPTION_FLAG,
     .offset = offsetof(Settings, no_coplanarity)},
    {"no-collinearity", NULL, "straight lines may bend in space", OPTION_FLAG,
     .offset = offsetof(Settings, no_collinearity)},
    {0},
};

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    (void)method;
    const Settings *settings = given;
    Priors priors = {.connection = !settings->no_connection,
                     .coplanarity = !settings->no_coplanarity,
                     .collinearity = !settings->no_collinearity};
    Pass pass = {.name = "superpixel features", .extract = extract};
    Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    bool ok =
        depth_mean_train(job, model, error) && job_extract(job, &pass, &bulk, &records, error) &&
        patch_model_train(job, &settings->patches, records, true, REGRESS_FRACTIONAL, model,
                          error) &&
        train_odds(job, "connection", records, RECORD_CONNECTED, &bulk, &priors.connected, error) &&
        train_odds(job, "coplanarity", records, RECORD_COPLANAR, &bulk, &priors.coplanar, error);
    if (ok)
        priors_save(&priors, model);
    arena_free(&bulk);
    return ok && depth_validate(job, model, error);
}

const Recipe MAKE3D_RECIPE = {
    .train = train,
    .can_use = has_depth_map,
    .options = {PATCH_OPTIONS, OPTIONS},
    .settings_size = sizeof(Settings),
    .defaults = &(const Settings){.patches = PATCH_DEFAULTS},
};
