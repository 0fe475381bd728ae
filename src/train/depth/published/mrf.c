/* Training `gaussian` and `laplacian`. */
#include "tasks/depth/published/mrf.h"
#include "base/random.h"
#include "solve/multiscale.h"
#include "train/depth/mean.h"
#include "train/depth/published/patches.h"
#include "train/depth/validate.h"

#include <string.h>

/* A record keeps a few links for each row of each scale, drawn at random. Each is its contrast, a
 * one, and its difference of true log depths, which is NaN if there is no such link. */
enum { RECORD_LINKS = PATCH_RECORD_PARTS };
enum { LINKS_A_ROW = 6, LINK_SIZE = FILTER_HISTOGRAMS + REGRESSION_EXTRA };
/* Links take three times the room of all else, and their few weights need no more samples. */
enum { MOST_LINKED_SAMPLES = 4096 };

/* For each patch of each scale, the sum of the known log depths in it and their weight. */
static const float *truth_at_scales(const float *truth, int columns, Arena *arena) {
    size_t count = (size_t)columns * PATCH_ROWS;
    float *sums = NEW(arena, float, 2 * count * PATCH_SCALES);
    for (size_t i = 0; i < count; i++) {
        sums[2 * i] = isnan(truth[i]) ? 0 : truth[i];
        sums[2 * i + 1] = !isnan(truth[i]);
    }
    patch_fill_scales(sums, columns, 2);
    return sums;
}

static Bytes draw_links(FilterCells cells, const float *truth, Origin origin, Arena *arena) {
    const float *histograms = patch_histograms(cells, arena);
    const float *sums = truth_at_scales(truth, cells.width, arena);
    size_t count = (size_t)PATCH_SCALES * PATCH_ROWS * LINKS_A_ROW;
    float *links = NEW_ZERO(arena, float, count *LINK_SIZE);
    Random random = {origin.id};
    for (size_t i = 0; i < count; i++) {
        int row = (int)i / LINKS_A_ROW, scale = row / PATCH_ROWS, direction = i % LINK_DIRECTIONS;
        int x = (int)random_below(&random, cells.width);
        float *link = links + i * LINK_SIZE;
        link[LINK_SIZE - 1] = NAN;
        if (!multiscale_has_link(cells.width, PATCH_ROWS, scale, direction, x, row % PATCH_ROWS))
            continue;
        size_t a = (size_t)row * cells.width + x;
        size_t b = a + multiscale_offset(cells.width, scale, direction);
        patch_contrast(histograms, a, b, link);
        link[FILTER_HISTOGRAMS] = 1;
        if (MIN(sums[2 * a + 1], sums[2 * b + 1]) > 0.5f)
            link[LINK_SIZE - 1] = sums[2 * a] / sums[2 * a + 1] - sums[2 * b] / sums[2 * b + 1];
    }
    return (Bytes){links, count * LINK_SIZE * sizeof *links};
}

static bool extract(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                    Record *record, Error *error) {
    size_t one_in = *(const size_t *)context;
    bool with_links = one_in && hash_mix(origin.id, RECORD_LINKS) % one_in == 0;
    Image photo;
    Plane depth;
    if (!sample_photo(sample, DEPTH_LEAST_PIXELS, scratch, &photo, error) ||
        !sample_depth(sample, scratch, &depth, error))
        return false;
    FilterCells cells =
        filter_bank_pool(patch_image(photo, scratch), PATCH_SIDE, with_links, scratch);
    patch_record(patches_from_cells(cells, scratch), depth, scratch, record);
    if (with_links)
        record->parts[RECORD_LINKS] =
            draw_links(cells, record->parts[PATCH_RECORD_TRUTH].data, origin, scratch);
    return true;
}

typedef struct {
    const Record *records;
    RegressionLoss loss;
} Links;

static size_t fill_links(const void *context, size_t sample, int group, float *rows) {
    const Links *links = context;
    if (!links->records[sample].parts[RECORD_LINKS].size)
        return 0;
    const float *link = links->records[sample].parts[RECORD_LINKS].data;
    link += (size_t)group * LINKS_A_ROW * LINK_SIZE;
    size_t count = 0;
    for (int i = 0; i < LINKS_A_ROW; i++, link += LINK_SIZE) {
        float difference = link[LINK_SIZE - 1];
        if (isnan(difference))
            continue;
        float *row = memcpy(rows + LINK_SIZE * count++, link, LINK_SIZE * sizeof *link);
        row[LINK_SIZE - 1] =
            links->loss == REGRESS_SQUARED ? difference * difference : fabsf(difference);
    }
    return count;
}

static bool train_links(Job *job, Links links, int scales, Section model, Error *error) {
    Regression problem = {.name = "spreads of links",
                          .samples = job->count,
                          .origins = job->origins,
                          .groups = scales * PATCH_ROWS,
                          .dims = FILTER_HISTOGRAMS,
                          .most_rows = LINKS_A_ROW,
                          .reach = 4, /* finer steps, for the many small differences */
                          .fill = fill_links,
                          .context = &links};
    float *weights = NEW(job->arena, float, problem.groups *LINK_WEIGHTS);
    if (!regression_fit_nonnegative(job->team, &problem, weights, error))
        return false;
    mrf_save_links(weights, scales, model);
    return true;
}

typedef struct {
    PatchSettings patches;
    bool no_smoothness;
} Settings;

static const Option OPTIONS[] = {
    {"no-smoothness", NULL, "no terms between patches", OPTION_FLAG,
     .offset = offsetof(Settings, no_smoothness)},
    {0},
};

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    const Settings *settings = given;
    RegressionLoss loss = method->variant;
    bool with_links = !settings->no_smoothness;
    size_t one_in = with_links ? (job->total - 1) / MOST_LINKED_SAMPLES + 1 : 0;
    Pass pass = {"patch features", extract, &one_in, .fingerprint = one_in};
    Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    bool ok = depth_mean_train(job, model, error) &&
              job_extract(job, &pass, &bulk, &records, error) &&
              patch_model_train(job, &settings->patches, records, false, loss, model, error) &&
              (!with_links ||
               train_links(job, (Links){records, loss}, settings->patches.scales, model, error));
    arena_free(&bulk);
    return ok && depth_validate(job, model, error);
}

const Recipe MRF_RECIPE = {
    .train = train,
    .can_use = has_depth_map,
    .options = {PATCH_OPTIONS, OPTIONS},
    .settings_size = sizeof(Settings),
    .defaults = &(const Settings){.patches = PATCH_DEFAULTS},
};
