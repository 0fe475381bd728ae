#include "world/trace.h"

#include "base/numeric.h"

typedef struct {
    Vec origin, direction;
} Ray;

typedef struct {
    int column, row;
} Bands;

/* In the frame where the solid's box runs from -1 to 1. */
static Ray ray_within(const Solid *solid, Ray ray) {
    Vec shrink = {1 / solid->half.x, 1 / solid->half.y, 1 / solid->half.z};
    return (Ray){
        vec_times(vec_unturn(vec_step(ray.origin, solid->centre, -1), solid->turn), shrink),
        vec_times(vec_unturn(ray.direction, solid->turn), shrink)};
}

/* Each of these gives the distance along the ray, or infinity, and the normal in the same frame. */
static float meet_box(Ray ray, Vec *normal) {
    const float origin[] = {ray.origin.x, ray.origin.y, ray.origin.z};
    const float direction[] = {ray.direction.x, ray.direction.y, ray.direction.z};
    float enter = 0, leave = INFINITY;
    int face = -1;
    for (int axis = 0; axis < 3; axis++) {
        float side = copysignf(1, direction[axis]), pace = side / (fabsf(direction[axis]) + 1e-20F);
        float near = (-side - origin[axis]) * pace, far = (side - origin[axis]) * pace;
        if (near > enter)
            enter = near, face = axis;
        leave = MIN(leave, far);
    }
    if (face < 0 || enter > leave)
        return INFINITY;
    float outward = -copysignf(1, direction[face]);
    *normal = (Vec){face == 0 ? outward : 0, face == 1 ? outward : 0, face == 2 ? outward : 0};
    return enter;
}

static float meet_ball(const Solid *solid, Ray ray, Vec *normal) {
    float speed = vec_dot(ray.direction, ray.direction);
    float closest = -vec_dot(ray.origin, ray.direction) / speed;
    Vec passing = vec_step(ray.origin, ray.direction, closest);
    float inside = 1 - vec_dot(passing, passing);
    if (inside <= 0)
        return INFINITY;
    if (solid->shape == SHAPE_CROWN && inside < 0.8F) {
        TexturePoint spot = {passing.x, passing.y, 0.04F, solid->seed};
        if (inside < 0.38F + 0.45F * fractal_noise(spot, 0.5F, 0.8F))
            return INFINITY;
    }
    float distance = closest - sqrtf(inside / speed);
    *normal = vec_step(ray.origin, ray.direction, distance);
    return distance > 0 ? distance : INFINITY;
}

static float meet_ridge(const Solid *solid, Ray ray, Vec *normal) {
    float distance = (ray.origin.y - ray.origin.z) / (ray.direction.z - ray.direction.y);
    Vec point = vec_step(ray.origin, ray.direction, distance);
    if (!(distance > 0 && fabsf(point.x) < 1 && fabsf(point.y) < 1))
        return INFINITY;
    float height = 2 * solid->half.y;
    TexturePoint spot = {point.x * solid->half.x, 0, height / 200, solid->seed};
    float skyline = (1 - point.x * point.x) * (0.7F + 0.3F * fractal_noise(spot, height, 0.5F));
    *normal = (Vec){0, 1, -1};
    return point.y < 2 * skyline - 1 ? distance : INFINITY;
}

static float meet(const Solid *solid, Ray ray, Vec *normal) {
    Ray own = ray_within(solid, ray);
    return solid->shape == SHAPE_BOX     ? meet_box(own, normal)
           : solid->shape == SHAPE_RIDGE ? meet_ridge(solid, own, normal)
                                         : meet_ball(solid, own, normal);
}

static const Solid *first_met(const World *world, const BandIndex *band_index, Bands bands, Ray ray,
                              float *distance, Vec *normal) {
    const Solid *first = NULL;
    *distance = INFINITY;
    for (int word = 0; word < INDEX_WORDS; word++) {
        uint64_t bits = band_index->columns[bands.column][word] & band_index->rows[bands.row][word];
        for (; bits; bits &= bits - 1) {
            const Solid *solid = &world->solids[64 * word + __builtin_ctzll(bits)];
            Vec facing = {0};
            float reach = meet(solid, ray, &facing);
            if (reach < *distance)
                first = solid, *distance = reach, *normal = facing;
        }
    }
    return first;
}

/* Bands cover the whole line, and are narrowest within about 1 of the origin. */
static int band_of(float position) {
    return MIN((int)(INDEX_BANDS / 2.0F * (1 + position / (1 + fabsf(position)))), INDEX_BANDS - 1);
}

static Bands camera_bands(const Tracer *tracer, Vec direction) {
    float zoom = 3 / MAX(vec_dot(direction, tracer->forward), 1e-6F);
    return (Bands){band_of(zoom * vec_dot(direction, tracer->right)),
                   band_of(zoom * vec_dot(direction, tracer->up))};
}

static Bands sun_bands(const Tracer *tracer, Vec point) {
    float zoom = tracer->world->indoors ? 0.3F : 0.04F;
    return (Bands){band_of(zoom * vec_dot(point, tracer->sun_right)),
                   band_of(zoom * vec_dot(point, tracer->sun_up))};
}

static void band_index_add(BandIndex *band_index, int solid, const Bands corners[8]) {
    Bands low = corners[0], high = corners[0];
    for (int i = 1; i < 8; i++) {
        low = (Bands){MIN(low.column, corners[i].column), MIN(low.row, corners[i].row)};
        high = (Bands){MAX(high.column, corners[i].column), MAX(high.row, corners[i].row)};
    }
    for (int column = low.column; column <= high.column; column++)
        band_index->columns[column][solid / 64] |= UINT64_C(1) << solid % 64;
    for (int row = low.row; row <= high.row; row++)
        band_index->rows[row][solid / 64] |= UINT64_C(1) << solid % 64;
}

static void tracer_add(Tracer *tracer, int index) {
    const Solid *solid = &tracer->world->solids[index];
    Bands seen[8], lit[8];
    int behind = 0;
    for (int i = 0; i < 8; i++) {
        Vec sign = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        Vec corner =
            vec_step(solid->centre, vec_turn(vec_times(sign, solid->half), solid->turn), 1);
        Vec direction = vec_step(corner, tracer->eye, -1);
        behind += vec_dot(direction, tracer->forward) <= 1e-6F;
        seen[i] = camera_bands(tracer, direction);
        lit[i] = sun_bands(tracer, corner);
    }
    if (behind) /* its outline is unbounded */
        seen[0] = (Bands){0, 0}, seen[1] = (Bands){INDEX_BANDS - 1, INDEX_BANDS - 1};
    if (behind < 8)
        band_index_add(&tracer->seen, index, seen);
    if (solid->casts_shadow)
        band_index_add(&tracer->lit, index, lit);
}

void tracer_prepare(Tracer *tracer, const World *world) {
    float rise = sinf(world->pitch), run = cosf(world->pitch);
    Vec sun = world->sun;
    *tracer = (Tracer){
        .world = world,
        .eye = {world->position.x, world->eye_height, world->position.z},
        .right = vec_turn((Vec){1, 0, 0}, world->heading),
        .up = vec_turn((Vec){0, run, -rise}, world->heading),
        .forward = vec_turn((Vec){0, rise, run}, world->heading),
        .sun_right = vec_unit((Vec){sun.z, 0, -sun.x}),
        .sun_up = vec_unit(vec_step((Vec){0, 1, 0}, sun, -sun.y)),
    };
    for (int i = 0; i < world->count; i++)
        tracer_add(tracer, i);
}

/* Texture coordinates: along a box's face, or as the camera sees a rounded solid. */
static TexturePoint spot_on(const Tracer *tracer, const Solid *solid, Vec point, Vec normal,
                            float blur) {
    Vec offset = vec_step(point, solid->centre, -1), own = vec_unturn(offset, solid->turn);
    TexturePoint spot = {own.x, own.y + solid->half.y, blur, solid->seed};
    if (solid->shape != SHAPE_BOX)
        spot.u = vec_dot(offset, tracer->right);
    else if (normal.y != 0)
        spot.v = own.z;
    else if (normal.x != 0)
        spot.u = own.z;
    return spot;
}

Hit trace_pixel(const Tracer *tracer, int x, int y) {
    const World *world = tracer->world;
    float across = ((float)x - (float)(world->size.width - 1) / 2) / world->focal;
    float down = ((float)y - (float)(world->size.height - 1) / 2) / world->focal;
    Hit hit = {.direction =
                   vec_step(vec_step(tracer->forward, tracer->right, across), tracer->up, -down)};
    Vec normal = {0};
    hit.solid = first_met(world, &tracer->seen, camera_bands(tracer, hit.direction),
                          (Ray){tracer->eye, hit.direction}, &hit.depth, &normal);
    if (!hit.solid)
        return hit;
    Vec half = hit.solid->half;
    hit.point = vec_step(tracer->eye, hit.direction, hit.depth);
    hit.normal = vec_turn(vec_unit((Vec){normal.x / half.x, normal.y / half.y, normal.z / half.z}),
                          hit.solid->turn);
    float slant = sqrtf(fabsf(vec_dot(hit.normal, hit.direction)) + 0.002F);
    hit.spot = spot_on(tracer, hit.solid, hit.point, normal, hit.depth / world->focal / slant);
    return hit;
}

bool trace_is_shadowed(const Tracer *tracer, const Hit *hit) {
    Ray ray = {vec_step(hit->point, hit->normal, 1e-3F * hit->depth), tracer->world->sun};
    float distance;
    Vec normal;
    return first_met(tracer->world, &tracer->lit, sun_bands(tracer, ray.origin), ray, &distance,
                     &normal);
}
