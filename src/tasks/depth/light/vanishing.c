#include "tasks/depth/light/vanishing.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

static const float DEGREE = M_PI / 180;
/* The sine of the angle by which a line may miss a vanishing point. */
static const float TOLERANCE = 0.05f;

/* Each line as the unit normal of the plane through it and the camera. Padded to LANES. */
typedef struct {
    size_t count;
    float *normal[3], *weight;
    int *cell;
} Lines;

/* Adds one row's products of Scharr's gradient to three sums for each column. */
KERNEL static void add_products(const float *row, int width, float *restrict xx, float *restrict xy,
                                float *restrict yy) {
    const float *above = row - width, *below = row + width;
    for (int x = 1; x < width - 1; x++) {
        float falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
        float dx = (3 * (falling + rising) + 10 * (row[x + 1] - row[x - 1])) / 32;
        float dy = (3 * (falling - rising) + 10 * (below[x] - above[x])) / 32;
        xx[x] += dx * dx;
        xy[x] += dx * dy;
        yy[x] += dy * dy;
    }
}

/* `tensor` is the cell's mean xx, xy and yy; (x, y) is its offset from the principal point. */
static void add_line(Lines *lines, const float tensor[3], float x, float y, Camera camera,
                     int cell) {
    float excess = tensor[0] - tensor[2], energy = tensor[0] + tensor[2];
    float spread = sqrtf(excess * excess + 4 * tensor[1] * tensor[1]);
    float weight = (spread / (energy + 0.1f) - 0.65f) / 0.35f * spread / (spread + 3);
    if (!(weight > 0.03f))
        return;
    float dx = excess > 0 ? spread + excess : 2 * tensor[1];
    float dy = excess > 0 ? 2 * tensor[1] : spread - excess;
    double normal[3] = {dx * camera.fx, dy * camera.fy, -(dx * x + dy * y)};
    double length = sqrt(square(normal[0]) + square(normal[1]) + square(normal[2]));
    for (int i = 0; i < 3; i++)
        lines->normal[i][lines->count] = (float)(normal[i] / length);
    lines->weight[lines->count] = weight;
    lines->cell[lines->count++] = cell;
}

static Lines find_lines(Plane grey, int cell, Camera camera, Arena *arena) {
    int width = grey.width, columns = width / cell, rows = grey.height / cell;
    size_t room = round_up((size_t)columns * rows, LANES);
    Lines lines = {.weight = NEW_ZERO(arena, float, room), .cell = NEW(arena, int, room)};
    for (int i = 0; i < 3; i++)
        lines.normal[i] = NEW_ZERO(arena, float, room);
    float *sums = NEW(arena, float, 3 * width), middle = (float)(cell - 1) / 2;
    for (int row = 0; row < rows; row++) {
        memset(sums, 0, 3 * width * sizeof *sums);
        for (int y = MAX(row * cell, 1); y < MIN((row + 1) * cell, grey.height - 1); y++)
            add_products(grey.values + y * width, width, sums, sums + width, sums + 2 * width);
        for (int column = 0; column < columns; column++) {
            float tensor[3] = {0};
            for (int i = 0; i < 3; i++) {
                for (int x = 0; x < cell; x++)
                    tensor[i] += sums[i * width + column * cell + x];
                tensor[i] /= (float)(cell * cell);
            }
            add_line(&lines, tensor, (float)(column * cell + middle - camera.cx),
                     (float)(row * cell + middle - camera.cy), camera, row * columns + column);
        }
    }
    return lines;
}

static Vanishing frame_at(float pitch, float roll, float yaw) {
    float right[3] = {cosf(roll), -sinf(roll), 0}, level[3] = {-right[1], right[0], 0};
    float dip = sinf(pitch), run = cosf(pitch), aside = sinf(yaw), onward = cosf(yaw);
    Vanishing frame = {.pitch = pitch, .roll = roll, .yaw = yaw};
    for (int i = 0; i < 3; i++) {
        float ahead = i == 2 ? run : -dip * level[i];
        frame.axes[AXIS_DOWN][i] = i == 2 ? dip : run * level[i];
        frame.axes[AXIS_RIGHT][i] = onward * ahead + aside * right[i];
        frame.axes[AXIS_LEFT][i] = aside * ahead - onward * right[i];
    }
    return frame;
}

static INLINE float agreement(const Lines *lines, size_t line, const float axis[3]) {
    float miss = lines->normal[0][line] * axis[0] + lines->normal[1][line] * axis[1] +
                 lines->normal[2][line] * axis[2];
    float fit = 1 - miss * miss * (1 / (TOLERANCE * TOLERANCE));
    fit = MAX(fit, 0);
    return fit * fit;
}

KERNEL static float support_of(const Lines *lines, const Vanishing *frame, float level_weight) {
    float sums[LANES] = {0}, total = 0;
    for (size_t first = 0; first < lines->count; first += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            float down = agreement(lines, first + lane, frame->axes[AXIS_DOWN]);
            float right = agreement(lines, first + lane, frame->axes[AXIS_RIGHT]);
            float left = agreement(lines, first + lane, frame->axes[AXIS_LEFT]);
            float level = level_weight * MAX(right, left);
            sums[lane] += lines->weight[first + lane] * MAX(down, level);
        }
    for (int lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

/* Photographers hold a camera nearly level, which decides where lines are few. */
static void consider(const Lines *lines, Vanishing frame, float level_weight, Vanishing *best) {
    frame.support = support_of(lines, &frame, level_weight) - 25 * frame.pitch * frame.pitch -
                    300 * frame.roll * frame.roll;
    if (frame.support > best->support)
        *best = frame;
}

static Vanishing search(const Lines *lines) {
    Vanishing best = {.support = -INFINITY};
    for (int pitch = -30; pitch <= 36; pitch += 3)
        for (int roll = -8; roll <= 8; roll += 2)
            consider(lines, frame_at(pitch * DEGREE, roll * DEGREE, 0), 0, &best);
    Vanishing upright = best;
    for (int tilt = -8; tilt <= 8; tilt += 2)
        for (int yaw = 0; yaw < 90; yaw += 3)
            consider(lines, frame_at(upright.pitch + tilt * DEGREE, upright.roll, yaw * DEGREE), 1,
                     &best);
    for (int halvings = 0; halvings < 3; halvings++) {
        Vanishing from = best;
        float step = ldexpf(1.2f * DEGREE, -halvings);
        for (int move = 0; move < 27; move++) {
            int pitch = move % 3 - 1, roll = move / 3 % 3 - 1, yaw = move / 9 - 1;
            float turn = fmodf(from.yaw + yaw * step + 90 * DEGREE, 90 * DEGREE);
            consider(lines, frame_at(from.pitch + pitch * step, from.roll + roll * step, turn), 1,
                     &best);
        }
    }
    return best;
}

Vanishing vanishing_find(Plane grey, int cell, Camera camera, Arena *arena, LineCells *cells) {
    Plane blank = {grey.width / cell, grey.height / cell, NULL};
    Lines lines = find_lines(grey, cell, camera, arena);
    Vanishing frame = search(&lines);
    frame.support = support_of(&lines, &frame, 1) / (float)PIXELS(blank);
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        blank.values = NEW_ZERO(arena, float, PIXELS(blank));
        for (size_t line = 0; line < lines.count; line++)
            blank.values[lines.cell[line]] =
                lines.weight[line] * agreement(&lines, line, frame.axes[axis]);
        cells->along[axis] = blank;
    }
    return frame;
}
