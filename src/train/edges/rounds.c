#include "train/edges/rounds.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/random.h"
#include "learn/boost.h"

#include <string.h>

enum { PART_TILES, PART_ARCS, PART_TILE_TRAITS, PART_ARC_TRAITS, PART_MAJORITIES };
/* A round learns from about this many rows, however many samples there are. */
enum { ROUND_ROWS = 200000, LEAST_SAMPLE_ROWS = 16 };

static Bytes trait_bytes(Traits traits, int count) {
    return (Bytes){traits.sums, count * traits.count * sizeof(float)};
}

static Traits kept_traits(Bytes sums, int count) {
    return (Traits){sums.size / sizeof(float) / MAX(count, 1), sums.data};
}

static bool keep_mosaic(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                        Record *record, Error *error) {
    const FragmentSource *source = context;
    MaskedPhoto masked;
    if (!masked_photo_read(sample, scratch, &masked, error))
        return false;
    if (!masked.truth.ids)
        return true;
    Fragments fragments = source->find(source->context, &masked, origin, scratch);
    Mosaic mosaic = fragments.mosaic;
    record->parts[PART_TILES] = (Bytes){mosaic.tiles, mosaic.tile_count * sizeof(Tile)};
    record->parts[PART_ARCS] = (Bytes){mosaic.arcs, mosaic.arc_count * sizeof(Arc)};
    record->parts[PART_TILE_TRAITS] = trait_bytes(mosaic.tile_traits, mosaic.tile_count);
    record->parts[PART_ARC_TRAITS] = trait_bytes(mosaic.arc_traits, mosaic.arc_count);
    record->parts[PART_MAJORITIES] =
        (Bytes){true_majorities(sample, masked.truth, fragments.regions, scratch),
                mosaic.tile_count * sizeof(Majority)};
    return true;
}

static Mosaic kept_mosaic(const Record *record) {
    Bytes tiles = record->parts[PART_TILES], arcs = record->parts[PART_ARCS];
    int tile_count = (int)(tiles.size / sizeof(Tile)), arc_count = (int)(arcs.size / sizeof(Arc));
    return (Mosaic){tile_count,
                    arc_count,
                    tiles.data,
                    arcs.data,
                    kept_traits(record->parts[PART_TILE_TRAITS], tile_count),
                    kept_traits(record->parts[PART_ARC_TRAITS], arc_count)};
}

static Majority *merged_majorities(const Majority *first, int count, const Merging *merging,
                                   Arena *arena) {
    Majority *merged = NEW_ZERO(arena, Majority, merging->mosaic.tile_count);
    float *pixels = NEW_ZERO(arena, float, count);
    PairTable table = {.arena = arena};
    for (int i = 0; i < count; i++) {
        int32_t tile = merging->tile_places[i];
        float *total = &pixels[pair_add(&table, (IdPair){tile, first[i].id})];
        *total += first[i].pixels;
        if (*total > merged[tile].pixels)
            merged[tile] = (Majority){first[i].id, *total};
    }
    return merged;
}

typedef struct {
    const Merger *merger;
    const Record *records;
    int round;
    const CueSet *cues;
    RowBlock *blocks;
    float **storage; /* of each block: its features, targets and weights, for `count` rows */
} Round;

static bool fill_block(void *context, size_t sample, Arena *scratch, Error *error) {
    (void)error;
    const Round *round = context;
    const Record *record = &round->records[sample];
    RowBlock *block = &round->blocks[sample];
    Mosaic first = kept_mosaic(record);
    if (!first.arc_count)
        return true;
    Merging merging = merger_run(round->merger, first, round->round, scratch);
    Mosaic mosaic = merging.mosaic;
    const Majority *majorities =
        merged_majorities(record->parts[PART_MAJORITIES].data, first.tile_count, &merging, scratch);
    BorderLabel *labels = NEW(scratch, BorderLabel, mosaic.arc_count);
    for (int i = 0; i < mosaic.arc_count; i++) {
        IdPair tiles = mosaic.arcs[i].tiles;
        labels[i] = border_label((Majority[]){majorities[tiles.first], majorities[tiles.second]},
                                 (float[]){mosaic.tiles[tiles.first].sums[TILE_AREA],
                                           mosaic.tiles[tiles.second].sums[TILE_AREA]},
                                 mosaic.arcs[i].sums[ARC_LENGTH]);
    }
    const CueSet *cues = round->cues;
    LabelledBorders borders = {labels, cues->describe(mosaic, cues->dims, scratch),
                               mosaic.arc_count, cues->dims};
    *block = borders_draw(borders, block->origin, block->count, round->storage[sample]);
    return true;
}

bool round_rows(Job *job, Mosaics mosaics, const Merger *merger, int index, const CueSet *cues,
                Arena *bulk, Rows *rows, Error *error) {
    const Record *records = mosaics.records;
    size_t most = MAX(ROUND_ROWS / mosaics.samples, LEAST_SAMPLE_ROWS);
    Round round = {merger,
                   records,
                   index,
                   cues,
                   NEW(bulk, RowBlock, job->count),
                   NEW(bulk, float *, job->count)};
    for (size_t i = 0; i < job->count; i++) {
        size_t count = MIN(most, (size_t)kept_mosaic(&records[i]).arc_count);
        round.blocks[i] = (RowBlock){.origin = job->origins[i], .count = count};
        round.storage[i] = NEW(bulk, float, (cues->dims + 2) * count);
    }
    *rows = (Rows){round.blocks, job->count, cues->dims};
    return team_agree(job->team, parallel_for(job->count, fill_block, &round, error), error);
}

static bool bin_round(Job *job, Mosaics mosaics, const Merger *merger, int index, Arena *bulk,
                      BinnedRows **binned, Error *error) {
    SCOPED Arena floats = team_bulk_arena(job->team);
    Rows rows;
    return round_rows(job, mosaics, merger, index, merger->cues, &floats, &rows, error) &&
           boost_bin(job->team, &rows, bulk, binned, error);
}

static bool train_round(Job *job, Mosaics mosaics, int index, Merger *merger, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    BoostSettings settings =
        boost_defaults(arena_printf(job->arena, "merging trees %d", index + 1), LOSS_LOGISTIC);
    settings.trees = 120;
    settings.depth = 5;
    settings.learning_rate = 0.12;
    settings.least_leaf_weight = 20;
    settings.feature_share = 0.5;
    settings.patience = 15;
    settings.seed = hash_mix(job->seed, index);
    BinnedRows *binned;
    BoostResult result = {0};
    bool ok = bin_round(job, mosaics, merger, index, &bulk, &binned, error) &&
              boost_train(job->team, binned, job->tuning, &settings, job->arena, &result, error);
    merger->forests[index] = result.forest;
    return ok;
}

bool rounds_extract(Job *job, FragmentSource source, Arena *bulk, const Record **records,
                    Error *error) {
    Pass pass = {"small regions", keep_mosaic, &source, source.fingerprint, source.uses_fold};
    return job_extract(job, &pass, bulk, records, error);
}

bool rounds_train(Job *job, Mosaics mosaics, const CueSet *cues, Merger *merger, Error *error) {
    merger->cues = cues;
    bool ok = true;
    for (int round = 0; ok && round < MERGER_ROUNDS; round++)
        ok = train_round(job, mosaics, round, merger, error);
    return ok;
}
