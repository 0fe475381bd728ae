#include "features/sift_math.h"

#include <string.h>

enum {
    LARGEST_IN_OCTAVE = 24,
    MOST_RADIUS = 22, /* of the turned cells and their margin, at that size */
    STRIDE = 48,
    MOST_PIXELS = (2 * MOST_RADIUS + 1) * STRIDE,
    RUN = 16 * LANES, /* pixels turned at a time, which keeps the stack small */
    COPIES = 4, /* of the histogram, so that neighbours of one orientation do not wait in line */
};

/* The pixels round a point, in rows of a multiple of LANES. Positions are in cells. */
typedef struct {
    _Alignas(ARENA_ALIGNMENT) float x[MOST_PIXELS], y[MOST_PIXELS];
    _Alignas(ARENA_ALIGNMENT) float weights[MOST_PIXELS], orientations[MOST_PIXELS];
    int count;
} Window;

/* The part of the image, or of its halved octave, that a descriptor reads. */
typedef struct {
    int shrink, width, height;    /* of the octave */
    int left, top, right, bottom; /* inclusive */
    float x, y, cell;
} Frame;

static Frame frame_point(Plane image, SiftPoint point) {
    float size = CLAMP(point.size, 1, SIFT_LARGEST);
    int shrink = size > LARGEST_IN_OCTAVE ? 2 : 1;
    float step = (float)shrink, offset = 0.5F * (step - 1);
    Frame frame = {shrink,
                   image.width / shrink,
                   image.height / shrink,
                   .x = (point.x - offset) / step,
                   .y = (point.y - offset) / step,
                   .cell = size / (SIFT_CELLS * step)};
    float radius = frame.cell * (SIFT_CELLS + 1) * (float)M_SQRT1_2;
    frame.left = (int)ceilf(CLAMP(frame.x - radius, 0, (float)frame.width));
    frame.top = (int)ceilf(CLAMP(frame.y - radius, 0, (float)frame.height));
    frame.right = (int)floorf(CLAMP(frame.x + radius, -1, (float)frame.width - 1));
    frame.bottom = (int)floorf(CLAMP(frame.y + radius, -1, (float)frame.height - 1));
    return frame;
}

/* One row of the frame, with a pixel more on each side. The image's border is replicated. */
static INLINE void read_row(Plane image, const Frame *frame, int y, float *restrict row) {
    int first = MAX(frame->left - 1, 0), last = MIN(frame->right + 1, frame->width - 1);
    const float *from =
        image.values + (size_t)CLAMP(y, 0, frame->height - 1) * frame->shrink * image.width;
    const float *below = from + image.width;
    int shift = 1 - frame->left;
    if (frame->shrink == 1)
        memcpy(row + first + shift, from + first, (last - first + 1) * sizeof *row);
    else
        for (int x = first; x <= last; x++)
            row[x + shift] =
                0.25F * ((from[2 * x] + from[2 * x + 1]) + (below[2 * x] + below[2 * x + 1]));
    row[0] = row[first + shift];
    row[frame->right + 1 + shift] = row[last + shift];
}

static INLINE float bell(float cells) {
    return expf(-cells * cells * (2.F / (SIFT_CELLS * SIFT_CELLS)));
}

/* Differences are halved, except at the border, where they are one-sided. */
static INLINE float difference_scale(int at, int size) {
    return at == 0 || at == size - 1 ? 1 : 0.5F;
}

static INLINE void fill_window(Plane image, const Frame *frame, Window *restrict window) {
    window->count = 0;
    int width = frame->right - frame->left + 1, height = frame->bottom - frame->top + 1;
    if (width <= 0 || height <= 0)
        return;
    float rows[2 * MOST_RADIUS + 3][STRIDE + LANES];
    memset(rows, 0, (height + 2) * sizeof *rows);
    for (int i = 0; i < height + 2; i++)
        read_row(image, frame, frame->top - 1 + i, rows[i]);
    float xs[STRIDE] = {0}, bells[STRIDE] = {0}, scales[STRIDE] = {0};
    for (int i = 0; i < width; i++) {
        xs[i] = ((float)(frame->left + i) - frame->x) / frame->cell;
        bells[i] = bell(xs[i]);
        scales[i] = difference_scale(frame->left + i, frame->width);
    }
    int padded = (int)round_up(width, LANES);
    for (int j = 0; j < height; j++, window->count += padded) {
        float y = ((float)(frame->top + j) - frame->y) / frame->cell, weight = bell(y);
        float scale = difference_scale(frame->top + j, frame->height);
        int at = window->count;
#pragma omp simd
        for (int i = 0; i < padded; i++) {
            float dx = scales[i] * (rows[j + 1][i + 2] - rows[j + 1][i]);
            float dy = scale * (rows[j + 2][i + 1] - rows[j][i + 1]);
            window->x[at + i] = xs[i];
            window->y[at + i] = y;
            window->weights[at + i] = weight * bells[i] * sqrtf(dx * dx + dy * dy);
            window->orientations[at + i] = sift_orientation(dx, dy);
        }
    }
}

/* A run of the window as a descriptor at some angle sees it. Each pixel splits between two
 * orientations. */
typedef struct {
    _Alignas(ARENA_ALIGNMENT) float x[RUN], y[RUN], lower[RUN], upper[RUN];
    _Alignas(ARENA_ALIGNMENT) int32_t bins[RUN]; /* -1 for a pixel that adds nothing */
    int count;
} Turned;

typedef struct {
    _Alignas(ARENA_ALIGNMENT) float sums[SIFT_ORIENTATIONS + 1][COPIES][LANES];
    int voters;
} Votes;

static INLINE void turn_run(const Window *window, int start, float cosine, float sine,
                            Turned *restrict turned) {
    int count = turned->count = MIN(RUN, window->count - start);
    float turn = 2 * SIFT_ORIENTATIONS - sift_orientation(cosine, sine);
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float x = cosine * window->x[start + i] + sine * window->y[start + i];
        float y = cosine * window->y[start + i] - sine * window->x[start + i];
        float orientation = window->orientations[start + i] + turn,
              weight = window->weights[start + i];
        int32_t bin = (int32_t)orientation;
        float upper = weight * (orientation - (float)bin);
        bool counts = (MAX(fabsf(x), fabsf(y)) < 0.5F * (SIFT_CELLS + 1)) & (weight > 0);
        turned->x[i] = x;
        turned->y[i] = y;
        turned->upper[i] = upper;
        turned->lower[i] = weight - upper;
        turned->bins[i] = counts ? bin & (SIFT_ORIENTATIONS - 1) : -1;
    }
}

static INLINE float tent(float distance) {
    float height = 1 - fabsf(distance);
    return height > 0 ? height : 0;
}

/* A vector holds the 16 cells of one orientation, so a pixel is two vector additions. */
static INLINE void vote(const Turned *turned, Votes *restrict votes) {
    static const float cell_x[LANES] = {-1.5F, -.5F, .5F, 1.5F, -1.5F, -.5F, .5F, 1.5F,
                                        -1.5F, -.5F, .5F, 1.5F, -1.5F, -.5F, .5F, 1.5F};
    static const float cell_y[LANES] = {-1.5F, -1.5F, -1.5F, -1.5F, -.5F, -.5F, -.5F, -.5F,
                                        .5F,   .5F,   .5F,   .5F,   1.5F, 1.5F, 1.5F, 1.5F};
    uint16_t voters[RUN];
    int voter_count = 0;
    for (int i = 0; i < turned->count; i++) {
        voters[voter_count] = (uint16_t)i;
        voter_count += turned->bins[i] >= 0;
    }
    for (int voter = 0; voter < voter_count; voter++) {
        int i = voters[voter], copy = (votes->voters + voter) & (COPIES - 1);
        float x = turned->x[i], y = turned->y[i], lower = turned->lower[i],
              upper = turned->upper[i];
        float *low = votes->sums[turned->bins[i]][copy];
        float *high = votes->sums[turned->bins[i] + 1][copy];
#pragma omp simd
        for (int cell = 0; cell < LANES; cell++) {
            float share = tent(x - cell_x[cell]) * tent(y - cell_y[cell]);
            low[cell] += share * lower;
            high[cell] += share * upper;
        }
    }
    votes->voters += voter_count;
}

static INLINE void total_votes(float (*sums)[COPIES][LANES], float *restrict histogram) {
    for (int bin = 0; bin <= SIFT_ORIENTATIONS; bin++)
        for (int cell = 0; cell < LANES; cell++)
            sums[bin][0][cell] += sums[bin][1][cell] + (sums[bin][2][cell] + sums[bin][3][cell]);
    for (int cell = 0; cell < LANES; cell++) {
        sums[0][0][cell] += sums[SIFT_ORIENTATIONS][0][cell];
        for (int bin = 0; bin < SIFT_ORIENTATIONS; bin++)
            histogram[cell * SIFT_ORIENTATIONS + bin] = sums[bin][0][cell];
    }
}

KERNEL static void describe(Plane image, const Frame *frame, const float *angles, int count,
                            float *descriptors) {
    Window window;
    fill_window(image, frame, &window);
    for (int i = 0; i < count; i++) {
        float cosine = cosf(angles[i]), sine = sinf(angles[i]), histogram[SIFT_DIMS];
        Votes votes = {0};
        for (int start = 0; start < window.count; start += RUN) {
            Turned turned;
            turn_run(&window, start, cosine, sine, &turned);
            vote(&turned, &votes);
        }
        total_votes(votes.sums, histogram);
        sift_normalise(histogram, descriptors + i * SIFT_DIMS);
    }
}

void sift_oriented(Plane image, SiftPoint point, const float *angles, int count,
                   float *descriptors) {
    Frame frame = frame_point(image, point);
    describe(image, &frame, angles, count, descriptors);
}
