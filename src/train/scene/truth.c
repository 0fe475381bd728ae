#include "train/scene/truth.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "learn/rank_fit.h"
#include "tasks/camera.h"

#include <stdlib.h>
#include <string.h>

enum { PART_TRUTH, PART_CLASS };

bool scene_truth_extract(const Sample *sample, const char *label, Arena *scratch, Record *record,
                         Error *error) {
    double metres;
    if (!sample_mean_depth(sample, scratch, &metres, error))
        return false;
    SceneTruth *truth = NEW(scratch, SceneTruth, 1);
    *truth = (SceneTruth){sample->notes.relative ? NAN : log10(metres),
                          sample->notes.depth_rank,
                          camera_field_of_view(sample->camera, sample->width, sample->height),
                          sample->notes.kind,
                          NO_CLASS,
                          label && sample_has_class(sample, label)};
    if (fabs(truth->level) > MOST_LEVEL)
        return fail(error, "%s: a mean depth of %g m is out of range", sample->key, metres);
    record->parts[PART_TRUTH] = (Bytes){truth, sizeof *truth};
    const char *name = label ? sample_class(sample, label, scratch) : NULL;
    if (name)
        record->parts[PART_CLASS] = (Bytes){name, strlen(name) + 1};
    return true;
}

static int find_name(ClassNames classes, const char *name) {
    for (int i = 0; i < classes.count; i++)
        if (strcmp(classes.names[i], name) == 0)
            return i;
    return NO_CLASS;
}

/* Stops at one more than the limit, which is enough to report it. */
static bool add_name(const char **names, int *count, const char *name) {
    if (*count > MOST_CLASSES || find_name((ClassNames){*count, names}, name) != NO_CLASS)
        return false;
    names[(*count)++] = name;
    return true;
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static ClassNames gather_classes(Job *job, const Record *records) {
    const char **names = NEW(job->arena, const char *, MOST_CLASSES + 1);
    int count = 0;
    Buffer own = {.arena = job->arena};
    for (size_t i = 0; i < job->count; i++) {
        Bytes name = records[i].parts[PART_CLASS];
        if (name.size && in_folds(TRAINING_FOLDS, job->origins[i]) &&
            add_name(names, &count, name.data))
            buffer_append(&own, name.data, name.size);
    }
    Bytes all = job->team->gather(job->team, buffer_bytes(&own), job->arena);
    count = 0;
    for (size_t at = 0; at < all.size; at += strlen((const char *)all.data + at) + 1)
        add_name(names, &count, (const char *)all.data + at);
    qsort(names, count, sizeof *names, by_name);
    return (ClassNames){count, names};
}

static void level_by_rank(Job *job, SceneTruth *truths, SceneKind kind) {
    ArenaMark mark = arena_mark(job->arena);
    RankedValue *known = NEW(job->arena, RankedValue, job->count);
    size_t count = 0, wanting = 0;
    for (size_t i = 0; i < job->count; i++) {
        if (truths[i].kind != kind || isnan(truths[i].rank))
            continue;
        if (isnan(truths[i].level))
            wanting++;
        else if (in_folds(TRAINING_FOLDS, job->origins[i]))
            known[count++] = (RankedValue){truths[i].rank, truths[i].level};
    }
    wanting = (size_t)team_total(job->team, (int64_t)wanting);
    const char *group = kind == KIND_UNKNOWN ? "kindless" : scene_kind_name(kind);
    RankFit fit;
    if (wanting && rank_fit(job->team, known, count, &fit)) {
        for (size_t i = 0; i < job->count; i++) {
            if (truths[i].kind == kind && isnan(truths[i].level) && !isnan(truths[i].rank)) {
                double level = rank_fit_value(&fit, truths[i].rank);
                truths[i].level = CLAMP(level, -MOST_LEVEL, MOST_LEVEL);
            }
        }
        job_say(job, "%zu %s samples take their depth from `depth_rank`, by a fit of degree %d",
                wanting, group, fit.degree);
    } else if (wanting) {
        job_say(job,
                "%zu %s samples have no depth: to use their `depth_rank`, two of different "
                "rank need a `mean_depth`",
                wanting, group);
    }
    arena_rewind(job->arena, mark);
}

bool scene_truth_gather(Job *job, const Record *records, const char *label, SceneTruths *truths,
                        Error *error) {
    ClassNames classes = gather_classes(job, records);
    if (classes.count > MOST_CLASSES)
        return fail(error, "`%s` has more than %d different values, too many to be classes", label,
                    MOST_CLASSES);
    SceneTruth *items = NEW(job->arena, SceneTruth, job->count);
    for (size_t i = 0; i < job->count; i++) {
        items[i] = *(const SceneTruth *)records[i].parts[PART_TRUTH].data;
        if (records[i].parts[PART_CLASS].size)
            items[i].class_index = find_name(classes, records[i].parts[PART_CLASS].data);
    }
    for (SceneKind kind = KIND_UNKNOWN; kind < KIND_COUNT; kind++)
        level_by_rank(job, items, kind);
    int64_t levels = 0;
    for (size_t i = 0; i < job->count; i++)
        levels += in_folds(TRAINING_FOLDS, job->origins[i]) && !isnan(items[i].level);
    *truths = (SceneTruths){items, classes, (size_t)team_total(job->team, levels)};
    return true;
}

bool scene_check_classes(const char *label, ClassNames classes, Error *error) {
    if (classes.count < 2)
        return fail(error, "there is only one class: every sample's `%s` is \"%s\"", label,
                    classes.names[0]);
    return true;
}
