#include "train/scene/published/signature.h"

#include "base/numeric.h"
#include "base/random.h"
#include "learn/pca.h"

enum { PART_SIGNATURE = TRUTH_PARTS };

typedef struct {
    Signature signature;
    const char *label;
} Measuring;

bool signature_check(SignatureKind kind, int components, Error *error) {
    if (components > signature_dims(kind))
        return fail_usage(error, "--components %d is more than the %d values of `%s`", components,
                          signature_dims(kind), signature_name(kind));
    return true;
}

static bool extract(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                    Record *record, Error *error) {
    (void)origin;
    const Measuring *measuring = context;
    Image photo;
    if (!scene_truth_extract(sample, measuring->label, scratch, record, error) ||
        !sample_photo(sample, SCENE_LEAST_PIXELS, scratch, &photo, error))
        return false;
    record->parts[PART_SIGNATURE] =
        (Bytes){signature_measure(&measuring->signature, photo, scratch),
                signature_dims(measuring->signature.kind) * sizeof(float)};
    return true;
}

bool signature_train(Job *job, const SignatureSettings *settings, Arena *bulk, Section model,
                     SceneTruths *truths, Rows *rows, Error *error) {
    int dims = signature_dims(settings->kind), components = settings->components;
    if (components && (size_t)components >= job->total)
        return fail(error, "--components %d needs at least %d samples, and there are %zu",
                    components, components + 1, job->total);
    if (!components)
        components = (int)CLAMP(job->total / settings->samples_per_component, 1,
                                (size_t)MIN(settings->usual_components, dims));
    Measuring measuring = {signature_new(settings->kind, job->arena), settings->label};
    Pass pass = {.name = "signatures",
                 .extract = extract,
                 .context = &measuring,
                 .fingerprint = hash_text(settings->kind, settings->label ? settings->label : "")};
    const Record *records;
    if (!job_extract(job, &pass, bulk, &records, error) ||
        !scene_truth_gather(job, records, settings->label, truths, error) ||
        (settings->label && !scene_check_classes(settings->label, truths->classes, error)))
        return false;
    Rows whole = record_rows(job, records, (RowParts){.features = PART_SIGNATURE}, dims, bulk);
    Projection *projection = &measuring.signature.projection;
    if (!pca_train(job->team, &whole, TRAINING_FOLDS, components, 0, job->arena, projection, error))
        return false;
    signature_save(&measuring.signature, model);
    *rows = pca_apply(projection, &whole, bulk);
    return true;
}
