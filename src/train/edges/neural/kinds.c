#include "train/edges/neural/kinds.h"

#include "base/numeric.h"
#include "learn/discriminant.h"
#include "learn/gram.h"
#include "regions/sets.h"
#include "tasks/edges/neural/traits.h"
#include "train/edges/examples.h"

#include <string.h>

enum { PART_MEAN, PART_WITHIN, PART_BETWEEN };
/* About this many samples give this many pairs of each sort, however large the set. */
enum { MOST_SAMPLES = 800, PAIRS = 32000, MOST_SAMPLE_PAIRS = 400 };
enum { PAIR_REACH = 5, TRIES_PER_PAIR = 40, SIDE_POINTS = 4, LEAST_POINTS = 12 };
static const double SHRINKAGE = 0.3;

typedef struct {
    const NeuralModel *model;
    FoldSet folds;
    uint64_t last_id; /* of the samples that are used */
    size_t pairs;     /* of each sort, from each */
} Drawing;

/* The true segment of each token that lies mostly in one; else NO_VOID. */
static int32_t *token_segments(const Sample *sample, LabelMap truth, Size grid, Arena *arena) {
    int count = (int)PIXELS(grid), width = SIDE_POINTS * grid.width,
        height = SIDE_POINTS * grid.height;
    LabelMap tokens = {grid.width, grid.height, sets_new(count, arena)};
    const Majority *majorities =
        true_majorities(sample, label_map_resize(truth, width, height, arena),
                        (Regions){label_map_resize(tokens, width, height, arena), count}, arena);
    int32_t *ids = NEW(arena, int32_t, count);
    for (int i = 0; i < count; i++)
        ids[i] = majorities[i].pixels >= LEAST_POINTS ? majorities[i].id : NO_VOID;
    return ids;
}

typedef LIST(int32_t) TokenList;

/* Any token of a segment, where each segment is as likely as another. Or walls and skies would
 * outweigh people. */
typedef struct {
    int count;
    TokenList *tokens; /* of each segment */
} Members;

static Members members_of(const int32_t *ids, int count, Arena *arena) {
    Members members = {0, NEW_ZERO(arena, TokenList, count)};
    PairTable seen = {.arena = arena};
    for (int32_t i = 0; i < count; i++)
        if (ids[i] != NO_VOID) {
            int segment = pair_add(&seen, (IdPair){ids[i], 0});
            PUSH(arena, members.tokens[segment], i);
        }
    members.count = (int)seen.pairs.count;
    return members;
}

static Bytes draw_differences(const NeuralPass *pass, const int32_t *ids, bool alike, size_t most,
                              Random *random, Arena *arena) {
    Matrix sources = kind_sources(pass);
    Size grid = pass->grid;
    Members members = members_of(ids, (int)sources.rows, arena);
    float *rows = NEW(arena, float, most *sources.columns);
    size_t count = 0;
    for (size_t try = 0; members.count && try < TRIES_PER_PAIR * most && count < most; try++) {
        size_t segment = random_below(random, members.count);
        int one =
            members.tokens[segment].items[random_below(random, members.tokens[segment].count)];
        int x = one % grid.width + (int)random_below(random, 2 * PAIR_REACH + 1) - PAIR_REACH;
        int y = one / grid.width + (int)random_below(random, 2 * PAIR_REACH + 1) - PAIR_REACH;
        int other = y * grid.width + x;
        if (x < 0 || x >= grid.width || y < 0 || y >= grid.height || other == one ||
            ids[other] == NO_VOID || (ids[other] == ids[one]) != alike)
            continue;
        float *row = rows + count++ * sources.columns;
        memcpy(row, matrix_row(sources, one), sources.columns * sizeof *row);
        add_scaled(row, matrix_row(sources, other), -1, sources.columns);
    }
    return (Bytes){rows, count * sources.columns * sizeof *rows};
}

static bool keep_pairs(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                       Record *record, Error *error) {
    const Drawing *drawing = context;
    MaskedPhoto masked = {0};
    if (in_folds(drawing->folds, origin) && origin.id <= drawing->last_id &&
        !masked_photo_read(sample, scratch, &masked, error))
        return false;
    if (!masked.truth.ids)
        return true;
    const NeuralPass *pass = neural_pass(drawing->model, &masked.query, scratch);
    const int32_t *ids = token_segments(sample, masked.truth, pass->grid, scratch);
    Random random = {origin.id};
    record->parts[PART_WITHIN] =
        draw_differences(pass, ids, true, drawing->pairs, &random, scratch);
    record->parts[PART_BETWEEN] =
        draw_differences(pass, ids, false, drawing->pairs, &random, scratch);
    Matrix sources = kind_sources(pass);
    float *mean = NEW_ZERO(scratch, float, sources.columns);
    for (size_t i = 0; i < sources.rows; i++)
        add_scaled(mean, matrix_row(sources, i), 1 / (float)sources.rows, sources.columns);
    record->parts[PART_MEAN] = (Bytes){mean, sources.columns * sizeof *mean};
    return true;
}

bool kinds_train(Job *job, const NeuralModel *model, uint64_t fingerprint, size_t masks,
                 Projection *kinds, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    size_t used = MIN(masks, MOST_SAMPLES);
    Drawing drawing = {model, job->tuning.fit, UINT64_MAX / masks * used,
                       MIN(PAIRS / used, MOST_SAMPLE_PAIRS)};
    Pass pass = {"pairs of tokens", keep_pairs, &drawing,
                 hash_mix(hash_mix(fingerprint, masks), drawing.folds), true};
    if (!job_extract(job, &pass, &bulk, &records, error))
        return false;
    int dims = kind_inputs(model);
    Rows means = record_rows(job, records, (RowParts){.features = PART_MEAN}, dims, &bulk);
    Discriminant problem = {
        record_rows(job, records, (RowParts){.features = PART_WITHIN}, dims, &bulk),
        record_rows(job, records, (RowParts){.features = PART_BETWEEN}, dims, &bulk), drawing.folds,
        KIND_DIMS, SHRINKAGE};
    Moments moments;
    if (!gram_moments(job->team, &means, drawing.folds, &bulk, &moments, error))
        return false;
    float *mean = NEW(job->arena, float, dims);
    for (int i = 0; i < dims; i++)
        mean[i] = (float)moments.mean[i];
    *kinds = (Projection){dims, KIND_DIMS, mean, NULL};
    return discriminant_train(job->team, &problem, job->arena, &kinds->directions, error);
}
