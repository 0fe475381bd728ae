#include "datasets/check.h"

#include "base/numeric.h"
#include "base/progress.h"
#include "data/visit.h"
#include "datasets/inspect.h"
#include "tasks/task.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* A map's geometric mean outside these metres is more likely a wrong unit than a real scene. */
static const double NEAREST_USUAL = 0.35, FARTHEST_USUAL = 150;

typedef struct {
    uint64_t hash;
    size_t set;
    const char *name;
} Photograph;

typedef struct {
    const char *remarks; /* lines for the report */
    size_t faults, warnings;
    unsigned usable; /* a bit for each task */
    Photograph photograph;
    float nearest, farthest; /* of its depth map, unless that is relative; else 0 */
    bool may_be_map;         /* its photograph is stored as depth maps are, and has no truth */
} Finding;

typedef struct {
    Arena *arena;
    Buffer *report;
    CheckSettings settings;
    size_t faults, warnings;
    LIST(Photograph) photographs;
    /* The set being checked. */
    Dataset dataset;
    Finding *findings;
    UnitCheck units;
    Progress progress;
    size_t done;
    Arena **kept; /* an arena for each thread's findings */
} Checker;

static bool warn_of_units(const Sample *sample, double metres, Buffer *remarks) {
    const char *name = sample->files[PART_DEPTH].name;
    if (sample->notes.relative || isnan(metres))
        return false;
    if (isnan(sample->notes.mean_depth) && isnan(sample_declared_scale(sample)) &&
        (metres < NEAREST_USUAL || metres > FARTHEST_USUAL))
        buffer_printf(remarks,
                      "warning: %s: a mean depth of %.3g m suggests a wrong unit: it is read at %g "
                      "units a metre, which `depth_unit`, or `depth_scale` for a PNG, changes\n",
                      name, metres, sample_depth_scale(sample));
    else if (mean_depth_disagrees(sample, metres))
        buffer_printf(remarks,
                      "warning: %s: its mean depth is %.3g m but `mean_depth` is %.3g, which "
                      "suggests a wrong unit\n",
                      name, metres, sample->notes.mean_depth);
    else
        return false;
    return true;
}

static bool examine(void *context, size_t entry, Sample *sample, Arena *scratch, Error *error) {
    Checker *checker = context;
    Arena *kept = checker->kept[omp_get_thread_num()];
    Finding *finding = &checker->findings[entry];
    Buffer remarks = {.arena = kept};
    Inspection inspection;
    if (sample)
        sample_inspect(sample, scratch, &inspection);
    else
        inspection = (Inspection){.fault_count = 1, .faults = {*error}};
    finding->faults = inspection.fault_count;
    for (int i = 0; i < inspection.fault_count; i++)
        buffer_printf(&remarks, "fault: %s\n", inspection.faults[i].message);
    if (!finding->faults) {
        finding->warnings = warn_of_units(sample, inspection.map_depth, &remarks);
        if (sample->panorama && sample->camera.source == FOCAL_UNKNOWN) {
            buffer_printf(&remarks,
                          "warning: %s: is a panorama, which no pinhole camera describes\n",
                          sample->files[PART_PHOTO].name);
            finding->warnings++;
        }
        finding->photograph =
            (Photograph){.hash = inspection.photo_hash,
                         .name = arena_printf(kept, "%s", sample->files[PART_PHOTO].name)};
        for (int task = 0; TASKS[task]; task++)
            finding->usable |= (unsigned)TASKS[task]->has_truth(NULL, sample, &(ScoreSettings){0})
                               << task;
        unit_check_note_mean(&checker->units, entry, sample, inspection.map_depth);
        if (!sample->notes.relative) {
            finding->nearest = inspection.nearest;
            finding->farthest = inspection.farthest;
        }
        Plane levels;
        Error unused;
        finding->may_be_map = !finding->usable && levels_decode(sample->files[PART_PHOTO].bytes,
                                                                scratch, &levels, &unused);
    }
    finding->remarks = remarks.data;
#pragma omp critical(check_progress)
    progress_show(&checker->progress, ++checker->done, NULL);
    return true;
}

static bool examine_all(Checker *checker, Error *error) {
    const Dataset *dataset = &checker->dataset;
    checker->findings = NEW_ZERO(checker->arena, Finding, dataset->count);
    checker->dataset.depth_unit = checker->settings.depth_unit;
    checker->units = unit_check_start(dataset, MAP_FOR_METRES, checker->arena);
    checker->progress = progress_start("checking", "samples", dataset->count);
    checker->done = 0;
    bool done = dataset_visit(dataset, NULL, examine, checker, error);
    progress_end(&checker->progress);
    return done;
}

static void add_fault(Checker *checker, const char *message) {
    buffer_printf(checker->report, "fault: %s\n", message);
    checker->faults++;
}

static void report_depths(Checker *checker, const char *path) {
    float nearest = INFINITY, farthest = 0;
    size_t maps = 0;
    const char *example = NULL;
    for (size_t i = 0; i < checker->dataset.count; i++) {
        const Finding *finding = &checker->findings[i];
        nearest = finding->nearest ? MIN(nearest, finding->nearest) : nearest;
        farthest = MAX(farthest, finding->farthest);
        if (finding->may_be_map && !maps++)
            example = finding->photograph.name;
    }
    if (maps)
        buffer_printf(
            checker->report,
            "warning: %s: is 16-bit grey%s, so it looks like a depth map, but it is taken for a "
            "photograph: `strata-data import frames PHOTOS DEPTHS` pairs the two kinds\n",
            example, maps > 1 ? arena_printf(checker->arena, " (one of %zu)", maps) : "");
    checker->warnings += maps > 0;
    Error error;
    if (!unit_check_finish(&checker->units, checker->settings.open_reference, NULL, &error))
        add_fault(checker, error.message);
    if (farthest)
        buffer_printf(checker->report, "%s: depths from %.3g to %.*f m\n", path, nearest,
                      (int)MAX(2 - floorf(log10f(farthest)), 0), farthest);
}

static void report_set(Checker *checker, const char *path, size_t set) {
    const Dataset *dataset = &checker->dataset;
    for (size_t i = 0; i < dataset->fault_count; i++)
        add_fault(checker, dataset->faults[i]);
    for (size_t i = 0; i < dataset->stray_count; i++)
        buffer_printf(checker->report, "warning: %s\n", dataset->strays[i]);
    checker->warnings += dataset->stray_count;
    if (!dataset->count)
        add_fault(checker, arena_printf(checker->arena, "%s: holds no samples", path));
    size_t sound = 0;
    for (Finding *finding = checker->findings; finding < checker->findings + dataset->count;
         finding++) {
        if (finding->remarks)
            buffer_printf(checker->report, "%s", finding->remarks);
        checker->faults += finding->faults;
        checker->warnings += finding->warnings;
        finding->photograph.set = set;
        sound += !finding->faults;
        if (!finding->faults)
            PUSH(checker->arena, checker->photographs, finding->photograph);
    }
    report_depths(checker, path);
    buffer_printf(checker->report, "%s: %zu sound sample%s; with truth for", path, sound,
                  sound == 1 ? "" : "s");
    for (int task = 0; TASKS[task]; task++) {
        size_t usable = 0;
        for (size_t i = 0; i < dataset->count; i++)
            usable += checker->findings[i].usable >> task & 1;
        buffer_printf(checker->report, "%s %s %zu", task ? "," : "", TASKS[task]->name, usable);
    }
    buffer_printf(checker->report, "\n");
}

static int by_hash(const void *first, const void *second) {
    const Photograph *a = first, *b = second;
    int order = a->hash != b->hash ? COMPARE(a->hash, b->hash) : COMPARE(a->set, b->set);
    return order ? order : strcmp(a->name, b->name);
}

static void report_shared_photographs(Checker *checker) {
    Photograph *all = checker->photographs.items;
    if (checker->photographs.count)
        qsort(all, checker->photographs.count, sizeof *all, by_hash);
    for (size_t i = 0, first = 0; i < checker->photographs.count; i++) {
        if (all[i].hash != all[first].hash)
            first = i;
        if (all[i].set == all[first].set)
            continue;
        buffer_printf(checker->report,
                      "warning: %s: is the same photograph as %s, in another set\n", all[i].name,
                      all[first].name);
        checker->warnings++;
    }
}

bool datasets_check(const char *const *paths, size_t count, CheckSettings settings, Buffer *report,
                    size_t *faults, Error *error) {
    Arena *arena = report->arena;
    Checker checker = {.arena = arena, .report = report, .settings = settings};
    checker.kept = NEW(arena, Arena *, omp_get_max_threads());
    for (int thread = 0; thread < omp_get_max_threads(); thread++)
        checker.kept[thread] = arena_child(arena);
    for (size_t set = 0; set < count; set++) {
        if (!dataset_open(&paths[set], 1, arena, &checker.dataset, error))
            add_fault(&checker, error->message);
        else if (examine_all(&checker, error))
            report_set(&checker, paths[set], set);
        else
            return false;
    }
    report_shared_photographs(&checker);
    buffer_printf(report, "%zu fault%s, %zu warning%s\n", checker.faults,
                  checker.faults == 1 ? "" : "s", checker.warnings,
                  checker.warnings == 1 ? "" : "s");
    *faults = checker.faults;
    return true;
}
