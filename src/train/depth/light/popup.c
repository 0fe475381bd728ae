#include "train/depth/light/popup.h"

#include "base/numeric.h"

/* In log depth: from a region to one that shows only above it. */
static const float STEP_BEHIND = 0.4f;

typedef struct {
    LabelMap segments;
    const float *ground;
    float horizon;
    float *log_depth;
    float *feet; /* for each column: the depth at which the region in hand meets the ground */
} Popup;

/* `row` counts from the top edge. The ground ends a little short of the horizon. */
static float ground_depth(const Popup *popup, float row) {
    return -logf(MAX(row / (float)popup->segments.height - popup->horizon, 0.012f));
}

/* Looks under the region's lowest pixel in each column, past a gap of one unlabelled pixel. Returns
 * the mean depth of the other regions found there, and counts the region's columns. */
static float find_feet(const Popup *popup, int32_t id, int *columns) {
    int width = popup->segments.width, height = popup->segments.height;
    float hiding = 0, hidden = 0;
    for (int x = 0; x < width; x++) {
        int y = height - 1;
        while (y >= 0 && popup->segments.ids[y * width + x] != id)
            y--;
        popup->feet[x] = NAN;
        if (y < 0)
            continue;
        ++*columns;
        int under = y + 1 + (y + 1 < height && isnan(popup->ground[(y + 1) * width + x]));
        if (under >= height || popup->ground[under * width + x] == 1)
            popup->feet[x] = ground_depth(popup, (float)y + 1);
        else if (!isnan(popup->log_depth[under * width + x]))
            hiding += popup->log_depth[under * width + x], hidden++;
    }
    return hidden > 0 ? hiding / hidden : NAN;
}

/* Between the nearest feet on either side; NaN when there is none. */
static float foot_near(const Popup *popup, int x) {
    int left = x, right = x, width = popup->segments.width;
    while (left >= 0 && isnan(popup->feet[left]))
        left--;
    while (right < width && isnan(popup->feet[right]))
        right++;
    if (left < 0 || right == width || left == right)
        return left >= 0 ? popup->feet[left] : right < width ? popup->feet[right] : NAN;
    float share = (float)(x - left) / (float)(right - left);
    return popup->feet[left] + share * (popup->feet[right] - popup->feet[left]);
}

/* A wide region follows its feet like a wall. A narrow one is a thing that may overhang. */
static void stand_region(const Popup *popup, int32_t id) {
    int width = popup->segments.width, columns = 0;
    float behind = find_feet(popup, id, &columns) + STEP_BEHIND, nearest = NAN;
    for (int x = 0; x < width; x++)
        nearest = fminf(nearest, popup->feet[x]);
    float reach = 0.15f + 2 * (float)square((double)columns / width);
    for (int x = 0; x < width; x++) {
        float depth = isnan(nearest) ? behind : MIN(foot_near(popup, x), nearest + reach);
        for (size_t i = x; i < PIXELS(popup->segments); i += width)
            if (popup->segments.ids[i] == id)
                popup->log_depth[i] = depth;
    }
}

void popup_depth(LabelMap segments, const float *ground, const float *sky, float horizon,
                 Arena *scratch, float *log_depth) {
    Popup popup = {segments, ground, horizon, log_depth, NEW(scratch, float, segments.width)};
    size_t count = PIXELS(segments), on_ground = 0;
    for (size_t i = 0; i < count; i++)
        on_ground += ground[i] == 1;
    if (on_ground < count / 20)
        return;
    bool *done = NEW_ZERO(scratch, bool, count);
    for (size_t i = count; i-- > 0;) { /* from the bottom, so that what hides comes first */
        int y = (int)(i / segments.width);
        if (ground[i] == 1)
            log_depth[i] = ground_depth(&popup, (float)y + 0.5f);
        if (ground[i] != 0 || sky[i] != 0 || done[i])
            continue;
        stand_region(&popup, segments.ids[i]);
        for (size_t other = 0; other < i; other++)
            done[other] |= segments.ids[other] == segments.ids[i];
    }
}
