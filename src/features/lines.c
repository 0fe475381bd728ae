#include "features/lines.h"

#include "features/scatter.h"
#include "image/filter.h"

static const float LEAST_GRADIENT = 2.5f, LEAST_SEED_GRADIENT = 5; /* grey levels a pixel */
static const float LEAST_COSINE = 0.95f;                           /* 18 degrees */
static const float MOST_THICKNESS = 1.3f; /* the standard deviation across a line, in pixels */

/* A pixel that has been taken has no gradient left. Nor has the frame. */
typedef struct {
    Plane along_x, along_y;
    int32_t *queue;
} Gradients;

static float strength(const Gradients *gradients, int32_t pixel) {
    float x = gradients->along_x.values[pixel], y = gradients->along_y.values[pixel];
    return x * x + y * y;
}

static Scatter grow(const Gradients *gradients, int32_t seed) {
    float *along_x = gradients->along_x.values, *along_y = gradients->along_y.values;
    int width = gradients->along_x.width, count = 0;
    float sum_x = along_x[seed], sum_y = along_y[seed];
    along_x[seed] = along_y[seed] = 0;
    gradients->queue[count++] = seed;
    Scatter scatter = {0};
    for (int next = 0; next < count; next++) {
        int32_t pixel = gradients->queue[next], row = pixel / width;
        scatter_add(&scatter, pixel % width, row);
        float least = LEAST_COSINE * LEAST_COSINE * (sum_x * sum_x + sum_y * sum_y);
        float toward_x = sum_x, toward_y = sum_y;
        for (int i = 0; i < 9; i++) {
            int32_t other = pixel + (i / 3 - 1) * width + i % 3 - 1;
            float agreement = along_x[other] * toward_x + along_y[other] * toward_y;
            float squared = strength(gradients, other);
            if ((squared < LEAST_GRADIENT * LEAST_GRADIENT) |
                (agreement * fabsf(agreement) < least * squared))
                continue;
            sum_x += along_x[other];
            sum_y += along_y[other];
            along_x[other] = along_y[other] = 0;
            gradients->queue[count++] = other;
        }
    }
    return scatter;
}

static void clear_frame(Plane plane) {
    for (int x = 0; x < plane.width; x++)
        plane.values[x] = plane.values[PIXELS(plane) - 1 - x] = 0;
    for (size_t row = 0; row < PIXELS(plane); row += plane.width)
        plane.values[row] = plane.values[row + plane.width - 1] = 0;
}

LineList lines_find(Plane grey, float least_length, Arena *arena) {
    Gradients gradients = {.queue = NEW(arena, int32_t, PIXELS(grey))};
    plane_gradient(plane_blur(grey, 0.7f, arena), arena, &gradients.along_x, &gradients.along_y);
    clear_frame(gradients.along_x);
    clear_frame(gradients.along_y);
    LineList lines = {0};
    for (int32_t seed = 0; seed < (int32_t)PIXELS(grey); seed++) {
        if (strength(&gradients, seed) < LEAST_SEED_GRADIENT * LEAST_SEED_GRADIENT)
            continue;
        Scatter scatter = grow(&gradients, seed);
        if (scatter.count < least_length)
            continue;
        Ellipse shape = scatter_ellipse(&scatter);
        float length = sqrtf(12) * shape.major;
        if (length >= least_length && shape.minor <= MOST_THICKNESS)
            PUSH(arena, lines, (Line){shape.x, shape.y, shape.along_x, shape.along_y, length});
    }
    return lines;
}
