#include "features/region_colour.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/resize.h"

enum { LEVELS = 8, BINS = LEVELS * LEVELS * LEVELS, WORD_BITS = 64 };

static INLINE int level_of(float value) {
    return CLAMP((int)value, 0, LEVELS - 1);
}

/* Few photographs have a or b beyond 64. */
KERNEL static void find_colour_bins(ColourPlanes lab, uint16_t *restrict bins) {
    const float *lightness = lab.channel[0].values, *a = lab.channel[1].values,
                *b = lab.channel[2].values;
    for (size_t i = 0; i < PIXELS(lab.channel[0]); i++)
        bins[i] = (uint16_t)(level_of(lightness[i] * (LEVELS / 100.0F)) * LEVELS * LEVELS +
                             level_of((a[i] + 64) * (LEVELS / 128.0F)) * LEVELS +
                             level_of((b[i] + 64) * (LEVELS / 128.0F)));
}

/* Pixels that follow each other in a row, as offsets in the planes. */
typedef struct {
    int start, end;
    int next; /* the segment's run before this one, or -1 */
} Run;

/* `counts` is zero before and after. Returns the end of the bins that it wrote. */
static ColourBin *describe(ColourPlanes lab, const uint16_t *pixel_bins, const Run *runs, int last,
                           int *counts, ColourBin *bins, RegionColour *colour) {
    uint64_t used[BINS / WORD_BITS] = {0};
    double sums[3] = {0}, squares[3] = {0};
    int count = 0;
    for (int run = last; run >= 0; run = runs[run].next)
        for (int i = runs[run].start; i < runs[run].end; i++, count++) {
            for (int c = 0; c < 3; c++) {
                sums[c] += lab.channel[c].values[i];
                squares[c] += square(lab.channel[c].values[i]);
            }
            if (!counts[pixel_bins[i]]++)
                used[pixel_bins[i] / WORD_BITS] |= (uint64_t)1 << pixel_bins[i] % WORD_BITS;
        }
    *colour = (RegionColour){.pixels = count, .bins = bins};
    for (int c = 0; c < 3; c++) {
        colour->mean[c] = (float)(sums[c] / count);
        colour->deviation[c] = (float)sqrt(fmax(squares[c] / count - square(sums[c] / count), 0));
    }
    for (int word = 0; word < BINS / WORD_BITS; word++)
        for (uint64_t rest = used[word]; rest; rest &= rest - 1) {
            int bin = word * WORD_BITS + __builtin_ctzll(rest);
            bins[colour->bin_count++] = (ColourBin){bin, counts[bin], logf((float)counts[bin])};
            counts[bin] = 0;
        }
    return bins + colour->bin_count;
}

const RegionColour *region_colours(const SegmentGraph *graph, ColourPlanes lab, Arena *arena) {
    Plane grid = lab.channel[0];
    LabelMap map = label_map_resize(graph->map, grid.width, grid.height, arena);
    int *last = NEW(arena, int, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++)
        last[i] = -1;
    LIST(Run) runs = {0};
    for (int row = 0; row < (int)PIXELS(map); row += map.width)
        for (int x = 0, end = 0; x < map.width; x = end) {
            int segment = map.ids[row + x];
            end = label_run_end(map.ids + row, x, map.width);
            if (segment == NO_SEGMENT)
                continue;
            PUSH(arena, runs, (Run){row + x, row + end, last[segment]});
            last[segment] = (int)runs.count - 1;
        }
    uint16_t *pixel_bins = NEW(arena, uint16_t, PIXELS(map));
    find_colour_bins(lab, pixel_bins);

    RegionColour *colours = NEW(arena, RegionColour, graph->segment_count);
    ColourBin *bins =
        NEW(arena, ColourBin,
            MIN(PIXELS(map) + graph->segment_count, (size_t)BINS * graph->segment_count));
    int counts[BINS] = {0};
    for (int i = 0; i < graph->segment_count; i++) {
        const Segment *segment = &graph->segments[i];
        int centre =
            (int)((double)segment->centre_y * grid.height / graph->map.height) * grid.width +
            (int)((double)segment->centre_x * grid.width / graph->map.width);
        const Run *own = last[i] < 0 ? &(Run){centre, centre + 1, -1} : runs.items;
        bins = describe(lab, pixel_bins, own, MAX(last[i], 0), counts, bins, &colours[i]);
    }
    return colours;
}

/* What pooling two counts adds to the sum of n ln n. */
static float pooling_gain(int count, float log_count, int other, float log_other) {
    float log_both = logf((float)(count + other));
    return (float)count * (log_both - log_count) + (float)other * (log_both - log_other);
}

float region_entropy_gain(const RegionColour *one, const RegionColour *other) {
    float gain = pooling_gain(one->pixels, logf((float)one->pixels), other->pixels,
                              logf((float)other->pixels));
    for (int i = 0, j = 0; i < one->bin_count && j < other->bin_count;) {
        ColourBin own = one->bins[i], theirs = other->bins[j];
        if (own.bin == theirs.bin)
            gain -= pooling_gain(own.count, own.log_count, theirs.count, theirs.log_count);
        i += own.bin <= theirs.bin;
        j += theirs.bin <= own.bin;
    }
    return fmaxf(gain, 0) / (float)(one->pixels + other->pixels);
}
