#include "features/region_colour.h"

#include "base/numeric.h"
#include "image/resize.h"

enum { LEVELS = 8, BINS = LEVELS * LEVELS * LEVELS, WORD_BITS = 64 };

static int colour_bin(const float lab[3]) {
    /* Few photographs have a or b beyond 64. */
    int lightness = (int)(lab[0] * (LEVELS / 100.0F));
    int a = (int)((lab[1] + 64) * (LEVELS / 128.0F)), b = (int)((lab[2] + 64) * (LEVELS / 128.0F));
    return (CLAMP(lightness, 0, LEVELS - 1) * LEVELS + CLAMP(a, 0, LEVELS - 1)) * LEVELS +
           CLAMP(b, 0, LEVELS - 1);
}

/* `counts` is zero before and after. Returns the end of the bins that it wrote. */
static ColourBin *describe(ColourPlanes lab, const int32_t *pixels, int count, int *counts,
                           ColourBin *bins, RegionColour *colour) {
    uint64_t used[BINS / WORD_BITS] = {0};
    double sums[3] = {0}, squares[3] = {0};
    for (int i = 0; i < count; i++) {
        float value[3];
        for (int c = 0; c < 3; c++) {
            value[c] = lab.channel[c].values[pixels[i]];
            sums[c] += value[c];
            squares[c] += square(value[c]);
        }
        int bin = colour_bin(value);
        if (!counts[bin]++)
            used[bin / WORD_BITS] |= (uint64_t)1 << bin % WORD_BITS;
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
    /* A counting sort of the pixels by segment, with void first. */
    int *ends = NEW_ZERO(arena, int, (size_t)graph->segment_count + 2);
    for (size_t i = 0; i < PIXELS(map); i++)
        ends[map.ids[i] + 2]++;
    size_t most_bins = 0;
    for (int i = 0; i <= graph->segment_count; i++) {
        most_bins += CLAMP(ends[i + 1], 1, BINS);
        ends[i + 1] += ends[i];
    }
    int32_t *pixels = NEW(arena, int32_t, PIXELS(map));
    for (size_t i = 0; i < PIXELS(map); i++)
        pixels[ends[map.ids[i] + 1]++] = (int32_t)i;

    RegionColour *colours = NEW(arena, RegionColour, graph->segment_count);
    ColourBin *bins = NEW(arena, ColourBin, most_bins);
    int counts[BINS] = {0};
    for (int i = 0; i < graph->segment_count; i++) {
        const Segment *segment = &graph->segments[i];
        int32_t centre =
            (int)((double)segment->centre_y * grid.height / graph->map.height) * grid.width +
            (int)((double)segment->centre_x * grid.width / graph->map.width);
        int count = ends[i + 1] - ends[i];
        bins = describe(lab, count ? pixels + ends[i] : &centre, MAX(count, 1), counts, bins,
                        &colours[i]);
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
