#include "train/scene/light/estimator.h"

#include "base/numeric.h"
#include "base/random.h"
#include "learn/kmeans.h"
#include "learn/pca.h"
#include "model/codebook.h"
#include "train/scene/light/machine.h"
#include "train/scene/light/readout.h"

enum { VOCABULARY_PATCHES = 50000, MOST_PATCHES_EACH = 256, PART_PATCHES = TRUTH_PARTS };
static const double SIDED_RATIO = 2.25;
static const double PATCH_WHITENING = 0.5, LEAST_VARIANCE = 1e-4;
/* Heads that see few samples, those of one band or one class, are held back more. */
static const double BROAD_PENALTY = 0.15, NARROW_PENALTY = 0.3;

typedef struct {
    const char *label;
    const PatchSite *sites;
    size_t site_count, patches;
    uint64_t seed;
} PatchDraw;

static bool extract_patches(const void *context, const Sample *sample, Origin origin,
                            Arena *scratch, Record *record, Error *error) {
    const PatchDraw *draw = context;
    Image photo;
    if (!scene_truth_extract(sample, draw->label, scratch, record, error) ||
        !sample_photo(sample, SCENE_LEAST_PIXELS, scratch, &photo, error))
        return false;
    CellPyramid pyramid = cell_pyramid(photo, scratch);
    Random random = {hash_mix(draw->seed, origin.id)};
    float *patches = NEW(scratch, float, draw->patches *PATCH_VALUES);
    float heaviest = draw->sites[draw->site_count - 1].weight;
    for (size_t i = 0; i < draw->patches;) {
        const PatchSite *site = &draw->sites[random_below(&random, draw->site_count)];
        if (random_between(&random, 0, heaviest) < site->weight)
            patch_describe(&pyramid, site, 1, patches + i++ * PATCH_VALUES);
    }
    record->parts[PART_PATCHES] = (Bytes){patches, draw->patches * PATCH_VALUES * sizeof *patches};
    return true;
}

typedef struct {
    Rows rows;
    const float *centres;
    const Codebook *codebook;
} Words;

/* For each word: the squared gaps in each component, and the count. */
static void spread_terms(void *context, size_t sample, double *terms, Arena *scratch) {
    const Words *words = context;
    const RowBlock *block = &words->rows.blocks[sample];
    int32_t *nearest = NEW(scratch, int32_t, block->count);
    codebook_nearest(words->codebook, block->features, block->count, nearest);
    for (size_t i = 0; in_folds(TRAINING_FOLDS, block->origin) && i < block->count; i++) {
        size_t word = nearest[i];
        double *own = terms + word * (FISHER_COMPONENTS + 1);
        for (size_t k = 0; k < FISHER_COMPONENTS; k++)
            own[k] += square(block->features[i * FISHER_COMPONENTS + k] -
                             words->centres[word * FISHER_COMPONENTS + k]);
        own[FISHER_COMPONENTS]++;
    }
}

static bool learn_vocabulary(Job *job, const Record *records, Arena *bulk, Vocabulary *vocabulary,
                             Error *error) {
    Rows patches =
        record_rows(job, records, (RowParts){.features = PART_PATCHES}, PATCH_VALUES, bulk);
    if (!pca_train(job->team, &patches, TRAINING_FOLDS, FISHER_COMPONENTS, PATCH_WHITENING,
                   job->arena, &vocabulary->projection, error))
        return false;
    size_t cells = (size_t)FISHER_WORDS * FISHER_COMPONENTS;
    float *centres = NEW(job->arena, float, cells), *spreads = NEW(job->arena, float, cells);
    Words words = {pca_apply(&vocabulary->projection, &patches, bulk), centres, NULL};
    double inertia, totals[FISHER_WORDS][FISHER_COMPONENTS + 1];
    if (!kmeans_train(job->team, &words.rows, TRAINING_FOLDS, FISHER_WORDS, job->seed, centres,
                      &inertia, error))
        return false;
    words.codebook = codebook_new(centres, FISHER_WORDS, FISHER_COMPONENTS, bulk);
    if (!team_sum_samples(job->team, job->count, spread_terms, &words, (double *)totals,
                          cells + FISHER_WORDS, error))
        return false;
    for (size_t i = 0; i < cells; i++) {
        const double *own = totals[i / FISHER_COMPONENTS];
        spreads[i] = (float)sqrt(own[i % FISHER_COMPONENTS] / MAX(own[FISHER_COMPONENTS], 1) +
                                 LEAST_VARIANCE);
    }
    vocabulary->centres = centres;
    vocabulary->spreads = spreads;
    return true;
}

/* The first pass, which also reads the truth. */
static bool survey(Job *job, const char *label, bool needs_classes, SceneTruths *truths,
                   Vocabulary *vocabulary, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    PatchDraw draw = {.label = label,
                      .patches = CLAMP(VOCABULARY_PATCHES / job->total, 1, MOST_PATCHES_EACH),
                      .seed = job->seed};
    draw.sites = patch_sites(job->arena, &draw.site_count);
    Pass pass = {.name = "scene patches",
                 .extract = extract_patches,
                 .context = &draw,
                 .fingerprint = hash_text(hash_mix(draw.seed, draw.patches), label ? label : "")};
    const Record *records;
    return job_extract(job, &pass, &bulk, &records, error) &&
           scene_truth_gather(job, records, label, truths, error) &&
           (!needs_classes || scene_check_classes(label, truths->classes, error)) &&
           learn_vocabulary(job, records, &bulk, vocabulary, error);
}

static bool extract_features(const void *coder, const Sample *sample, Origin origin, Arena *scratch,
                             Record *record, Error *error) {
    (void)origin;
    Image photo;
    if (!sample_photo(sample, SCENE_LEAST_PIXELS, scratch, &photo, error))
        return false;
    record->parts[0] = (Bytes){scene_features(coder, photo, scratch), sizeof(SceneFeatures)};
    return true;
}

static bool learn_outliner(Job *job, const SceneFeatures *const *features, Arena *bulk,
                           Outliner *outliner, Error *error) {
    RowBlock *even = NEW(bulk, RowBlock, job->count), *odd = NEW(bulk, RowBlock, job->count);
    for (size_t i = 0; i < job->count; i++) {
        even[i] = odd[i] = (RowBlock){.origin = job->origins[i], .count = 1};
        even[i].features = features[i]->even;
        odd[i].features = features[i]->odd;
    }
    if (!pca_train(job->team, &(Rows){even, job->count, EVEN_DIMS}, TRAINING_FOLDS, OUTLINE_EVEN, 0,
                   job->arena, &outliner->even, error) ||
        !pca_train(job->team, &(Rows){odd, job->count, ODD_DIMS}, TRAINING_FOLDS, OUTLINE_ODD, 0,
                   job->arena, &outliner->odd, error))
        return false;
    outliner->odd.mean = NEW_ZERO(job->arena, float, ODD_DIMS); /* so that a mirror negates it */
    return true;
}

/* Whether some classes lean one way, as "wall on the left" does. The odd outlines of a class that
 * does not have a sum whose square is about the sum of their squares. */
static bool classes_are_sided(Job *job, const SceneTruths *truths, const Outline *outlines,
                              Arena *arena) {
    size_t cells = (size_t)truths->classes.count * OUTLINE_ODD;
    int64_t *sums = NEW_ZERO(arena, int64_t, cells + 1), *squares = sums + cells;
    for (size_t i = 0; i < job->count; i++) {
        int own = truths->items[i].class_index;
        if (own == NO_CLASS || !in_folds(TRAINING_FOLDS, job->origins[i]))
            continue;
        for (int k = 0; k < OUTLINE_ODD; k++) {
            sums[own * OUTLINE_ODD + k] += outlines[i].odd[k];
            *squares += (int64_t)outlines[i].odd[k] * outlines[i].odd[k];
        }
    }
    job->team->sum(job->team, sums, cells + 1);
    double leaning = 0;
    for (size_t i = 0; i < cells; i++)
        leaning += square((double)sums[i]);
    return leaning > SIDED_RATIO * (double)*squares;
}

static bool learn_heads(Job *job, const Record *records, Arena *bulk, Section section,
                        SceneTraining *training, Error *error) {
    const SceneFeatures **features = NEW(bulk, const SceneFeatures *, job->count);
    for (size_t i = 0; i < job->count; i++)
        features[i] = records[i].parts[0].data;
    Outliner outliner;
    if (!learn_outliner(job, features, bulk, &outliner, error))
        return false;
    Readout readout = readout_plan(job, &training->truths);
    int heads = readout_heads(&readout);
    Outline *outlines = NEW(bulk, Outline, job->count);
    float *targets = NEW(bulk, float, job->count *heads),
          *weights = NEW(bulk, float, job->count *heads);
#pragma omp parallel for
    for (size_t i = 0; i < job->count; i++) {
        outlines[i] = scene_outline(&outliner, features[i]);
        readout_targets(&readout, &training->truths.items[i], targets + i * heads,
                        weights + i * heads);
    }
    double *penalties = NEW(bulk, double, heads), *scores = NEW(bulk, double, job->count *heads);
    for (int head = 0; head < heads; head++)
        penalties[head] = head < first_place_head(&readout) ? BROAD_PENALTY : NARROW_PENALTY;
    MachineProblem problem = {heads,
                              features,
                              outlines,
                              targets,
                              weights,
                              penalties,
                              classes_are_sided(job, &training->truths, outlines, bulk)};
    SceneMachine machine;
    if (!machine_train(job, &problem, &machine, scores, error) ||
        !readout_train(job, scores, &readout, training, error))
        return false;
    outliner_save(&outliner, section_add(section, "outline"));
    machine_save(&machine, section_add(section, "machine"));
    readout_save(&readout, section_add(section, "readout"));
    return true;
}

static bool train(Job *job, const char *label, bool needs_classes, Section section,
                  SceneTraining *training, Error *error) {
    *training = (SceneTraining){0};
    Vocabulary vocabulary;
    if (!survey(job, label, needs_classes, &training->truths, &vocabulary, error))
        return false;
    classes_save(training->truths.classes, section);
    Section saved = section_add(section, "vocabulary");
    vocabulary_save(&vocabulary, saved);
    Pass pass = {.name = "scene descriptors",
                 .extract = extract_features,
                 .context = fisher_coder_new(&vocabulary, job->arena),
                 .fingerprint = section_hash(saved)};
    SCOPED Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    return job_extract(job, &pass, &bulk, &records, error) &&
           learn_heads(job, records, &bulk, section, training, error);
}

bool scene_train(Job *job, const char *label, Section section, SceneTraining *training,
                 Error *error) {
    return train(job, label, false, section, training, error);
}

bool scene_train_classifier(Job *job, const char *label, Section section, SceneTraining *training,
                            Error *error) {
    return train(job, label, true, section, training, error);
}
