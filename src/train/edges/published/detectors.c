#include "train/edges/published/detectors.h"

#include "base/random.h"
#include "learn/kmeans.h"
#include "learn/svm.h"
#include "train/edges/examples.h"
#include "train/edges/threshold.h"

#include <string.h>

/* About how many rows each learner gets, however many samples there are. */
enum { DESCRIPTOR_ROWS = 40000, BOUNDARY_ROWS = 100000, LEAST_SAMPLE_ROWS = 16 };
enum { PART_FEATURES, PART_TARGETS, PART_WEIGHTS };

typedef struct {
    const Codebook *codebook;
    size_t most; /* rows from one sample */
} Extraction;

static bool keep_descriptors(const void *context, const Sample *sample, Origin origin,
                             Arena *scratch, Record *record, Error *error) {
    const Extraction *extraction = context;
    Image photo;
    if (!sample_photo(sample, EDGE_WORKING_PIXELS, scratch, &photo, error))
        return false;
    SiftGrid grid = published_descriptors(edge_working_photo(photo, scratch), scratch);
    size_t total = (size_t)grid.columns * grid.rows, count = MIN(total, extraction->most);
    float *rows = NEW(scratch, float, count *SIFT_DIMS);
    Random random = {origin.id};
    for (size_t i = 0; i < count; i++)
        memcpy(rows + i * SIFT_DIMS, grid.descriptors + random_below(&random, total) * SIFT_DIMS,
               SIFT_DIMS * sizeof *rows);
    record->parts[PART_FEATURES] = (Bytes){rows, count * SIFT_DIMS * sizeof *rows};
    return true;
}

static bool keep_boundaries(const void *context, const Sample *sample, Origin origin,
                            Arena *scratch, Record *record, Error *error) {
    const Extraction *extraction = context;
    MaskedPhoto masked;
    if (!masked_photo_read(sample, scratch, &masked, error))
        return false;
    Candidates found = published_candidates(extraction->codebook, masked.photo, scratch);
    const Majority *majorities = true_majorities(sample, masked.truth, found.regions, scratch);
    const Segment *segments = found.graph.segments;
    int count = found.graph.boundary_count, dims = published_dims(extraction->codebook);
    BorderLabel *labels = NEW(scratch, BorderLabel, count);
    for (int i = 0; i < count; i++) {
        int left = found.graph.boundaries[i].left, right = found.graph.boundaries[i].right;
        labels[i] = border_label((Majority[]){majorities[left], majorities[right]},
                                 (float[]){(float)segments[left].area, (float)segments[right].area},
                                 (float)found.graph.boundaries[i].length);
    }
    size_t most = MIN((size_t)count, extraction->most);
    RowBlock block = borders_draw((LabelledBorders){labels, found.features, count, dims}, origin,
                                  most, NEW(scratch, float, (dims + 2) * most));
    record->parts[PART_FEATURES] = (Bytes){block.features, block.count * dims * sizeof(float)};
    record->parts[PART_TARGETS] = (Bytes){block.targets, block.count * sizeof(float)};
    record->parts[PART_WEIGHTS] = (Bytes){block.weights, block.count * sizeof(float)};
    return true;
}

/* `pass` comes without its context. */
static bool extract_rows(Job *job, Pass pass, const Codebook *codebook, size_t wanted, Arena *bulk,
                         Rows *rows, Error *error) {
    Extraction extraction = {codebook, MAX(wanted / job->total, LEAST_SAMPLE_ROWS)};
    pass.context = &extraction;
    pass.fingerprint = hash_mix(pass.fingerprint, extraction.most);
    const Record *records;
    if (!job_extract(job, &pass, bulk, &records, error))
        return false;
    *rows = record_rows(job, records, (RowParts){PART_FEATURES, PART_TARGETS, PART_WEIGHTS},
                        rows->dims, bulk);
    return true;
}

static bool learn_words(Job *job, Arena *bulk, float *centres, Error *error) {
    Pass pass = {.name = "dense SIFT", .extract = keep_descriptors};
    Rows rows = {.dims = SIFT_DIMS};
    double inertia;
    return extract_rows(job, pass, NULL, DESCRIPTOR_ROWS, bulk, &rows, error) &&
           kmeans_train(job->team, &rows, TRAINING_FOLDS, EDGE_WORDS, job->seed, centres, &inertia,
                        error);
}

static bool learn(Job *job, Published *published, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    Pass pass = {.name = "boundary features", .extract = keep_boundaries};
    if (published->variant != EDGES_BFEAT) {
        size_t count = (size_t)EDGE_WORDS * SIFT_DIMS;
        float *centres = NEW_ZERO(job->arena, float, count);
        if (!learn_words(job, &bulk, centres, error))
            return false;
        published->codebook = codebook_new(centres, EDGE_WORDS, SIFT_DIMS, job->arena);
        pass.fingerprint = hash_bytes(0, centres, count * sizeof *centres);
    }
    Rows rows = {.dims = published_dims(published->codebook)};
    ByteRows packed;
    SvmSettings settings = svm_defaults("boundary SVM", job->tuning);
    SvmResult result;
    if (!extract_rows(job, pass, published->codebook, BOUNDARY_ROWS, &bulk, &rows, error) ||
        !byte_rows_pack(job->team, &rows, NULL, NULL, &bulk, &packed, error) ||
        !svm_binary(job->team, &packed, &settings, job->arena, &result, error))
        return false;
    published->classifier = linear_rescaled(&result.model, result.calibration.slope,
                                            result.calibration.offset, job->arena);
    return true;
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    (void)settings;
    Published published = {.variant = method->variant};
    return learn(job, &published, error) &&
           edges_finish(job, method->name, &published, model, error);
}

const Recipe PUBLISHED_EDGES_RECIPE = {.train = train, .can_use = has_mask};
