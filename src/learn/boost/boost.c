#include "learn/boost.h"

#include "base/numeric.h"
#include "base/random.h"
#include "learn/boost/grow.h"
#include "learn/step.h"

#include <omp.h>
#include <string.h>

enum { FITTED, HELD_OUT, PARTS };

/* The terms of all ranks' rows. */
typedef struct {
    double sums[PARTS][TERMS];
    float largest[PARTS][TERMS];
} Survey;

typedef struct {
    Team *team;
    const BinnedRows *binned;
    const BoostSettings *settings;
    Tile *tiles; /* the fitted ones first */
    size_t tile_count, fitted_tiles;
    double fitted_rows; /* on all ranks */
    float reach[TERMS];
    Survey survey;
} Booster;

/* With the forest's arrays, this is all that a checkpoint holds. */
typedef struct {
    int grown, kept, finished;
    float base;
    double held_out_loss;
} State;

BoostSettings boost_defaults(const char *name, BoostLoss loss) {
    return (BoostSettings){
        .name = name,
        .loss = loss,
        .trees = 300,
        .depth = 6,
        .learning_rate = 0.1,
        .l2 = 5,
        .least_leaf_weight = loss == LOSS_LOGISTIC ? 1 : 5,
        .huber_width = 1,
        .row_share = 0.5,
        .feature_share = 0.5,
        .patience = 30,
    };
}

static void release_arena(void *arena) {
    arena_free(arena);
}

static void lay_tiles(Booster *booster, Split split, Arena *arena) {
    Arena *bulk = NEW(arena, Arena, 1);
    *bulk = team_bulk_arena(booster->team);
    arena_defer(arena, release_arena, bulk);
    const BinnedRows *binned = booster->binned;
    size_t share = binned->length / (6 * (size_t)omp_get_max_threads());
    size_t size = CLAMP(round_up(share, TREE_ROW_STEP), 1024, TILE_MOST_ROWS);
    LIST(Tile) tiles = {0};
    int64_t fitted_rows = 0;
    for (int part = 0; part < PARTS; part++) {
        booster->fitted_tiles = tiles.count;
        for (int fold = 0; fold <= FOLDS; fold++) {
            bool wanted = (part == FITTED ? split.fit : split.held_out) >> fold & 1;
            size_t rows = wanted ? binned->fold_count[fold] : 0;
            for (size_t start = 0; start < rows; start += size) {
                Tile tile = {.first = binned->fold_first[fold] + start,
                             .count = MIN(size, rows - start)};
                tile.scores = NEW_ZERO(bulk, float, tile.count);
                tile.codes = NEW_ZERO(bulk, uint8_t, round_up(tile.count, TREE_ROW_STEP));
                tile.drawn = part == FITTED ? NEW(bulk, DrawnRow, tile.count) : NULL;
                PUSH(arena, tiles, tile);
            }
            fitted_rows += part == FITTED ? (int64_t)rows : 0;
        }
    }
    booster->tiles = tiles.items;
    booster->tile_count = tiles.count;
    booster->fitted_rows = (double)team_total(booster->team, fitted_rows);
}

/* Adds a new tree, if there is one, to the scores: the fitted rows stand at its level `reached`.
 * Then sums the terms, in two words each, so that they are exact for 2^56 rows and 2^31 ranks. */
static void survey_rows(Booster *booster, const Tree *tree, int reached) {
    __int128 sums[PARTS][TERMS] = {0};
    int64_t largest[PARTS][TERMS] = {0}, words[PARTS][TERMS][2];
#pragma omp parallel for schedule(dynamic) if (booster->tile_count > 1)
    for (size_t i = 0; i < booster->tile_count; i++) {
        const Tile *tile = &booster->tiles[i];
        int part = tile->drawn ? FITTED : HELD_OUT;
        if (tree) {
            BinSpan rows = binned_span(booster->binned, tile->first, tile->count);
            tree_descend(*tree, part == FITTED ? reached : 0, tree->depth, rows, tile->codes);
            tree_add_leaves(*tree, tile->codes, tile->count, tile->scores);
            memset(tile->codes, 0, round_up(tile->count, TREE_ROW_STEP));
        }
        TileTerms terms =
            gradients_survey(booster->binned, tile, booster->settings, booster->reach);
#pragma omp critical(boost_survey)
        for (int term = 0; term < TERMS; term++) {
            sums[part][term] += terms.sums[term];
            largest[part][term] = MAX(largest[part][term], terms.largest[term]);
        }
    }
    for (int part = 0; part < PARTS; part++)
        for (int term = 0; term < TERMS; term++) {
            words[part][term][0] = (int64_t)(sums[part][term] >> 32);
            words[part][term][1] = (int64_t)(sums[part][term] & UINT32_MAX);
        }
    booster->team->sum(booster->team, (int64_t *)words, 2 * PARTS * TERMS);
    booster->team->max(booster->team, (int64_t *)largest, PARTS * TERMS);
    for (int part = 0; part < PARTS; part++)
        for (int term = 0; term < TERMS; term++) {
            __int128 sum = (__int128)words[part][term][0] * (1LL << 32) + words[part][term][1];
            booster->survey.sums[part][term] =
                ldexp((double)sum * booster->reach[term], -TERM_BITS);
            int32_t bits = (int32_t)largest[part][term];
            memcpy(&booster->survey.largest[part][term], &bits, sizeof bits);
        }
}

static void score_rows(Booster *booster, const Forest *forest) {
#pragma omp parallel for schedule(dynamic) if (booster->tile_count > 1)
    for (size_t i = 0; i < booster->tile_count; i++) {
        const Tile *tile = &booster->tiles[i];
        forest_predict_bins(forest, binned_span(booster->binned, tile->first, tile->count),
                            tile->scores);
    }
}

/* Scales the sums to the terms as they are now, with room for them to grow. */
static bool set_reach(Booster *booster, Error *error) {
    survey_rows(booster, NULL, 0);
    for (int term = 0; term < TERMS; term++) {
        float largest =
            booster->survey.largest[FITTED][term] + booster->survey.largest[HELD_OUT][term];
        if (!(largest < 1e30F))
            return fail(error, "%s: a target or a weight is not finite", booster->settings->name);
        booster->reach[term] = 64 * largest + 1e-20F;
    }
    return true;
}

/* The best constant, from the scores of 0. Huber's loss starts from the mean too. */
static bool find_base(Booster booster, float *base, Error *error) {
    bool classes = booster.settings->loss == LOSS_LOGISTIC;
    BoostSettings squared = *booster.settings;
    squared.loss = LOSS_SQUARED;
    booster.settings = &squared;
    if (!set_reach(&booster, error))
        return false;
    survey_rows(&booster, NULL, 0);
    const double *sums = booster.survey.sums[FITTED];
    double mean = sums[TERM_WEIGHT] > 0 ? -sums[TERM_GRADIENT] / sums[TERM_WEIGHT] : 0.5 * classes;
    double share = CLAMP(mean, 1e-4, 1 - 1e-4);
    *base = (float)(classes ? log(share / (1 - share)) : mean);
    return true;
}

static double mean_loss(const Booster *booster, int part) {
    const double *sums = booster->survey.sums[part];
    return sums[TERM_WEIGHT] > 0 ? sums[TERM_LOSS] / sums[TERM_WEIGHT] : NAN;
}

static void add_tree(Booster *booster, Grower *grower, Tree tree, int index) {
    const BoostSettings *settings = booster->settings;
    Draw draw = gradients_plan(booster->survey.sums[FITTED], booster->survey.largest[FITTED],
                               booster->fitted_rows, settings->row_share,
                               (uint32_t)hash_mix(settings->seed, index));
#pragma omp parallel for schedule(dynamic) if (booster->fitted_tiles > 1)
    for (size_t i = 0; i < booster->fitted_tiles; i++)
        gradients_draw(booster->binned, &booster->tiles[i], settings, draw);
    int reached =
        grow_tree(grower, booster->team, booster->tiles, booster->fitted_tiles, draw, tree);
    survey_rows(booster, &tree, reached);
}

/* Keeps the trees so far if they are the best yet, and decides whether to go on. */
static void check_held_out(const Booster *booster, State *state) {
    const BoostSettings *settings = booster->settings;
    double loss = mean_loss(booster, HELD_OUT);
    if (!state->grown || settings->patience <= 0 || !(loss >= state->held_out_loss)) {
        state->kept = state->grown;
        state->held_out_loss = loss;
    }
    state->finished = state->grown >= settings->trees || isnan(mean_loss(booster, FITTED)) ||
                      state->grown - state->kept >= MAX(settings->patience, 1);
}

static bool grow_forest(Booster *booster, const Step *step, Forest *forest, State *state,
                        Arena *arena, Error *error) {
    if (!find_base(*booster, &state->base, error))
        return false;
    forest->base = state->base;
    score_rows(booster, forest);
    if (!set_reach(booster, error))
        return false;
    forest->trees = state->grown;
    if (state->grown)
        score_rows(booster, forest);
    survey_rows(booster, NULL, 0);
    check_held_out(booster, state);
    Grower *grower = grower_new(booster->binned, booster->settings, arena);
    while (!state->finished) {
        add_tree(booster, grower, forest_tree(forest, state->grown), state->grown);
        state->grown++;
        check_held_out(booster, state);
        double held_out = mean_loss(booster, HELD_OUT);
        Report report = {state->grown, booster->settings->trees, mean_loss(booster, FITTED), 0,
                         isnan(held_out) ? 0 : held_out};
        if (!step_tick(step, report, error))
            return false;
    }
    return true;
}

static bool check_settings(const BoostSettings *settings, Error *error) {
    if (settings->depth < 1 || settings->depth > TREE_MOST_DEPTH)
        return fail(error, "%s: trees have a depth of 1 to %d", settings->name, TREE_MOST_DEPTH);
    if (settings->trees < 0 || !(settings->row_share > 0) ||
        (settings->loss == LOSS_HUBER && !(settings->huber_width > 0)))
        return fail(error, "%s: a setting of the trees is out of range", settings->name);
    return true;
}

bool boost_train(Team *team, const BinnedRows *binned, Split split, const BoostSettings *settings,
                 Arena *arena, BoostResult *result, Error *error) {
    if (!check_settings(settings, error))
        return false;
    size_t nodes = (size_t)settings->trees << settings->depth;
    Forest *forest = NEW(arena, Forest, 1);
    *forest = (Forest){
        .dims = binned->dims,
        .depth = settings->depth,
        .cuts = NEW_COPY(arena, float, binned->cuts, (size_t)binned->dims *TREE_BINS),
        .features = NEW_ZERO(arena, uint16_t, nodes),
        .thresholds = NEW_ZERO(arena, uint8_t, nodes),
        .leaves = NEW_ZERO(arena, float, nodes),
        .used = NEW(arena, bool, binned->dims),
    };
    State state = {0};
    StateRegion regions[] = {{&state, sizeof state},
                             {forest->features, nodes * sizeof *forest->features},
                             {forest->thresholds, nodes},
                             {forest->leaves, nodes * sizeof *forest->leaves}};
    Step step = step_begin(team, settings->name, regions, COUNT_OF(regions));
    if (!state.finished) {
        Booster booster = {
            .team = team, .binned = binned, .settings = settings, .reach = {1, 1, 1, 1, 1}};
        ArenaMark mark = arena_mark(arena);
        lay_tiles(&booster, split, arena);
        bool ok = grow_forest(&booster, &step, forest, &state, arena, error);
        arena_rewind(arena, mark);
        if (!ok)
            return false;
    }
    step_end(&step);
    forest->base = state.base;
    forest->trees = state.kept;
    forest_mark_used(forest);
    for (int feature = 0; feature < forest->dims; feature++)
        if (!forest->used[feature]) /* so that they take no room in the model file */
            memset(forest->cuts + feature * TREE_BINS, 0, TREE_BINS * sizeof *forest->cuts);
    *result = (BoostResult){forest, state.kept, state.held_out_loss};
    return true;
}
