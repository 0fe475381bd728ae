#include "tasks/depth/published/make3d.h"

#include "image/colour.h"
#include "tasks/depth/enlarge.h"
#include "tasks/depth/published/patch_model.h"
#include "tasks/depth/published/structure.h"

static const float LEAST_SPREAD = 0.02f, LEAST_LINE = 3.5f * SURFACE_PATCH_SIDE;
enum { POINTS_A_SEGMENT = 4 };

typedef struct {
    PatchModel patches;
    Priors priors;
} Make3d;

void priors_save(const Priors *priors, Section model) {
    section_set(model, "{s:{s:b, s:b, s:b}}", "priors", "connection", priors->connection,
                "coplanarity", priors->coplanarity, "collinearity", priors->collinearity);
    linear_save(&priors->connected, section_add(model, "connected"));
    linear_save(&priors->coplanar, section_add(model, "coplanar"));
}

static bool load_odds(Section model, const char *name, Linear *odds, Error *error) {
    Section section;
    return section_find(model, name, &section, error) &&
           linear_load(section, SURFACE_CONTACT_FEATURES, 1, odds, error);
}

static bool load(Section model, Arena *arena, const void **state, Error *error) {
    Make3d *make3d = NEW_ZERO(arena, Make3d, 1);
    *state = make3d;
    int connection, coplanarity, collinearity;
    if (!json_fields(model.json, error, "{s:{s:b, s:b, s:b}}", "priors", "connection", &connection,
                     "coplanarity", &coplanarity, "collinearity", &collinearity))
        return false;
    make3d->priors = (Priors){
        .connection = connection, .coplanarity = coplanarity, .collinearity = collinearity};
    return patch_model_load(model, true, &make3d->patches, error) &&
           load_odds(model, "connected", &make3d->priors.connected, error) &&
           load_odds(model, "coplanar", &make3d->priors.coplanar, error);
}

static const float *chances(const Linear *odds, const Surfaces *surfaces, Arena *arena) {
    size_t count = surfaces->graph.contact_count;
    float *values = NEW(arena, float, count);
    linear_predict(odds, surfaces->contact_features, count, values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)logistic(CLAMP(values[i], -20, 20));
    return values;
}

static DepthPoint guess_at(const Make3d *make3d, const Surfaces *surfaces, int segment, float x,
                           float y) {
    int column = CLAMP((int)(x + 0.5f) / SURFACE_PATCH_SIDE, 0, surfaces->patches.columns - 1);
    int row = CLAMP((int)(y + 0.5f) / SURFACE_PATCH_SIDE, 0, PATCH_ROWS - 1);
    PatchGuess guess = patch_model_guess(&make3d->patches, surfaces->patches, column, row,
                                         surfaces->features + (size_t)segment * SURFACE_FEATURES);
    return (DepthPoint){x, y, segment, expf(guess.log_depth), 1 / MAX(guess.spread, LEAST_SPREAD)};
}

/* A point at each patch's centre; and, for planes, a cross of points on each superpixel's axes,
 * which fixes the plane of one that holds few centres or none. */
static void guess_points(const Make3d *make3d, const Surfaces *surfaces, bool with_crosses,
                         Arena *arena, Evidence *evidence) {
    const float middle = (SURFACE_PATCH_SIDE - 1) / 2.f;
    int columns = surfaces->patches.columns, centres = columns * PATCH_ROWS;
    int count = centres + with_crosses * POINTS_A_SEGMENT * surfaces->graph.segment_count;
    DepthPoint *points = NEW(arena, DepthPoint, count);
#pragma omp parallel for schedule(static)
    for (int i = 0; i < count; i++) {
        if (i < centres) {
            int column = i % columns, row = i / columns;
            points[i] = guess_at(make3d, surfaces, surfaces->patch_segments[i],
                                 (float)(SURFACE_PATCH_SIDE * column) + middle,
                                 (float)(SURFACE_PATCH_SIDE * row) + middle);
            continue;
        }
        int segment = (i - centres) / POINTS_A_SEGMENT, arm = (i - centres) % POINTS_A_SEGMENT;
        Ellipse shape = surfaces->shapes[segment];
        float reach = arm % 2 ? -(float)M_SQRT2 : (float)M_SQRT2;
        float along = arm < 2 ? reach * shape.major : 0, beside = arm < 2 ? 0 : reach * shape.minor;
        points[i] = guess_at(make3d, surfaces, segment,
                             shape.x + along * shape.along_x - beside * shape.along_y,
                             shape.y + along * shape.along_y + beside * shape.along_x);
    }
    evidence->points = points;
    evidence->point_count = count;
}

static Evidence gather_evidence(const Make3d *make3d, const Query *query, bool with_crosses,
                                Arena *arena, Plane *sigma) {
    Surfaces surfaces = surfaces_find(query->photo, arena);
    const Priors *priors = &make3d->priors;
    int width = surfaces.image.width, height = surfaces.image.height;
    Camera camera = query->camera;
    Evidence evidence = {
        .graph = surfaces.graph,
        .camera = {camera.fx * width / query->width, camera.fy * height / query->height,
                   position_in(camera.cx, query->width, width),
                   position_in(camera.cy, query->height, height), camera.source},
        .connected = chances(&priors->connected, &surfaces, arena),
        .coplanar = chances(&priors->coplanar, &surfaces, arena),
        .connection = priors->connection,
        .coplanarity = priors->coplanarity,
    };
    guess_points(make3d, &surfaces, with_crosses, arena, &evidence);
    if (priors->collinearity)
        evidence.lines = lines_find(image_grey(surfaces.image, arena), LEAST_LINE, arena);
    *sigma = plane_new(arena, surfaces.patches.columns, PATCH_ROWS);
    for (size_t i = 0; i < PIXELS(*sigma); i++)
        sigma->values[i] = sigma_of_mean_error(1 / evidence.points[i].confidence);
    return evidence;
}

static bool estimate_pointwise(const void *state, const Query *query, Arena *arena,
                               DepthEstimate *estimate, Error *error) {
    (void)error;
    Evidence evidence = gather_evidence(state, query, false, arena, &estimate->sigma);
    estimate->log_depth = structure_of_points(&evidence, arena);
    return true;
}

static bool estimate_planes(const void *state, const Query *query, Arena *arena,
                            DepthEstimate *estimate, Error *error) {
    (void)error;
    Evidence evidence = gather_evidence(state, query, true, arena, &estimate->sigma);
    estimate->facets = structure_of_planes(&evidence, arena);
    return true;
}

const DepthMethod POINTWISE_METHOD = {"pointwise", load, estimate_pointwise};
const DepthMethod PLANES_METHOD = {"planes", load, estimate_planes};
