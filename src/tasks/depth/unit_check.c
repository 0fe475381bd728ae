#include "tasks/depth/unit_check.h"

#include "base/numeric.h"
#include "data/visit.h"
#include "tasks/depth/method.h"
#include "tasks/framing.h"

#include <stdio.h>
#include <string.h>

/* Each argument is a set. Past MOST_SETS, as when shards are named one by one, neighbours join. */
enum { MOST_SETS = 8, DRAWS = 16 };
/* After the maps drawn at random come a set's nearest and farthest of undeclared unit. */
enum { NEAREST = DRAWS, FARTHEST, PICKS };

struct NotedMap {
    float level;
    bool has_level, doubt_unit, doubt_direction;
};

UnitCheck unit_check_start(const Dataset *dataset, MapUse use, Arena *arena) {
    /* Whoever gives the unit of a whole set vouches for it. */
    return (UnitCheck){dataset, dataset->depth_unit ? MAP_UNUSED : use,
                       NEW_ZERO(arena, NotedMap, dataset->count)};
}

static bool uses_map(const UnitCheck *check, const Sample *sample) {
    return check->use != MAP_UNUSED && sample_has(sample, PART_DEPTH) &&
           !(check->use == MAP_FOR_ORDER && sample->notes.has_order) &&
           !(check->use == MAP_FOR_MEAN && !isnan(sample->notes.mean_depth));
}

bool mean_depth_disagrees(const Sample *sample, double metres) {
    static const double MOST_DISAGREEMENT = 5;
    return fabs(log(sample->notes.mean_depth / metres)) > log(MOST_DISAGREEMENT);
}

void unit_check_note_mean(const UnitCheck *check, size_t entry, const Sample *sample,
                          double metres) {
    if (!uses_map(check, sample))
        return;
    const Notes *notes = &sample->notes;
    /* `depth_scale` does not say that a map holds lengths: disparities have one too. */
    bool holds_lengths = !isnan(notes->unit_scale) ||
                         (!isnan(notes->mean_depth) && !mean_depth_disagrees(sample, metres));
    bool has_level = !isnan(metres) && !notes->relative;
    check->maps[entry] = (NotedMap){
        (float)log2(metres), has_level,
        has_level && !holds_lengths && isnan(sample_declared_scale(sample)), !holds_lengths};
}

bool unit_check_note(const UnitCheck *check, size_t entry, const Sample *sample, Arena *scratch,
                     Error *error) {
    Sample map_alone = *sample;
    map_alone.notes.mean_depth = NAN;
    double metres = NAN;
    if (uses_map(check, sample) && check->use != MAP_FOR_ORDER &&
        !sample_mean_depth(&map_alone, scratch, &metres, error))
        return false;
    unit_check_note_mean(check, entry, sample, metres);
    return true;
}

typedef struct {
    uint64_t id; /* a hash of the sample's key; 0 for no map */
    float level;
} Pick;

typedef struct {
    LevelCounts levels;
    Pick picks[PICKS];
} SetSummary;

/* What the one process that holds a picked map found. */
typedef struct {
    size_t set, pick;
    DepthComparison comparison;
    double scale; /* at which it was read */
    bool is_png, doubt_unit;
    char name[400];
} Probe;

typedef struct {
    const UnitCheck *check;
    ReferenceOpener *open_reference;
    const UnitExchange *exchange;
    Arena arena;
    SetSummary sets[MOST_SETS];
    Probe probes[MOST_SETS][PICKS]; /* without a name where there is none */
    const void *reference;
} Inquiry;

static size_t argument_of(const Dataset *dataset, size_t entry) {
    return dataset->sources.items[dataset->entries[entry].source].argument;
}

static size_t set_of(const Dataset *dataset, size_t entry) {
    size_t arguments = dataset->sources.items[dataset->sources.count - 1].argument + 1;
    return argument_of(dataset, entry) * MOST_SETS / MAX(arguments, (size_t)MOST_SETS);
}

static uint64_t id_of(const Dataset *dataset, size_t entry) {
    return hash_text(argument_of(dataset, entry), dataset->entries[entry].key) | 1;
}

/* The draws are the maps of highest id, highest first. */
static void offer_draw(SetSummary *set, Pick pick) {
    for (int i = 0; i < DRAWS; i++) {
        if (pick.id > set->picks[i].id) {
            Pick displaced = set->picks[i];
            set->picks[i] = pick;
            pick = displaced;
        }
    }
}

static void offer_extreme(SetSummary *set, Pick pick) {
    for (int end = NEAREST; pick.id && end <= FARTHEST; end++) {
        Pick *held = &set->picks[end];
        int order = COMPARE(pick.level, held->level) * (end == FARTHEST ? 1 : -1);
        if (!held->id || order > 0 || (!order && pick.id > held->id))
            *held = pick;
    }
}

static Bytes gathered(Inquiry *inquiry, Bytes own) {
    const UnitExchange *exchange = inquiry->exchange;
    return exchange ? exchange->gather(exchange->context, own, &inquiry->arena) : own;
}

static void summarise_sets(Inquiry *inquiry) {
    const Dataset *dataset = inquiry->check->dataset;
    SetSummary *own = NEW_ZERO(&inquiry->arena, SetSummary, MOST_SETS);
    for (size_t entry = 0; entry < dataset->count; entry++) {
        NotedMap map = inquiry->check->maps[entry];
        SetSummary *set = &own[set_of(dataset, entry)];
        if (map.has_level)
            levels_add(&set->levels, map.level, !map.doubt_unit);
        if (map.doubt_direction)
            offer_draw(set, (Pick){id_of(dataset, entry), map.level});
        if (map.doubt_unit)
            offer_extreme(set, (Pick){id_of(dataset, entry), map.level});
    }
    Bytes all = gathered(inquiry, (Bytes){own, MOST_SETS * sizeof *own});
    for (size_t i = 0; i < all.size / sizeof *own; i++) {
        const SetSummary *part = (const SetSummary *)all.data + i;
        SetSummary *set = &inquiry->sets[i % MOST_SETS];
        for (int bin = 0; bin < LEVEL_BINS; bin++) {
            set->levels.all[bin] += part->levels.all[bin];
            set->levels.declared[bin] += part->levels.declared[bin];
        }
        for (int pick = 0; pick < PICKS; pick++)
            (pick < DRAWS ? offer_draw : offer_extreme)(set, part->picks[pick]);
    }
    for (SetSummary *set = inquiry->sets; set < inquiry->sets + MOST_SETS; set++)
        for (int end = NEAREST; end <= FARTHEST; end++)
            if (!excess_over_set(&set->levels, set->picks[end].level))
                set->picks[end].id = 0;
}

static bool is_picked(const Inquiry *inquiry, size_t entry, int from, int to) {
    const Dataset *dataset = inquiry->check->dataset;
    if (!inquiry->check->maps[entry].doubt_direction)
        return false;
    uint64_t id = id_of(dataset, entry);
    while (from < to && inquiry->sets[set_of(dataset, entry)].picks[from].id != id)
        from++;
    return from < to;
}

static DepthComparison ask_reference(const void *reference, const Sample *sample, Arena *scratch) {
    Query query;
    Prediction guess;
    Plane truth;
    Error unused; /* a file's faults are for the caller's own pass to report */
    if (reference && sample_depth(sample, scratch, &truth, &unused) &&
        query_from_sample(&DEPTH_TASK, sample, scratch, &query, &unused) &&
        predict_framed(&DEPTH_TASK, DEPTH_TASK.predict, reference, &query, scratch, &guess,
                       &unused))
        return depth_compare(truth, guess.depth, scratch);
    return (DepthComparison){NAN, NAN};
}

static bool probe_map(void *context, size_t entry, Sample *sample, Arena *scratch, Error *error) {
    Inquiry *inquiry = context;
    if (!sample || !sample_open(sample, SAMPLE_WITH_TRUTH, scratch, error))
        return false;
    const SampleFile *file = &sample->files[PART_DEPTH];
    Probe probe = {.set = set_of(inquiry->check->dataset, entry),
                   .comparison = ask_reference(inquiry->reference, sample, scratch),
                   .scale = sample_depth_scale(sample),
                   .is_png = !npy_is(file->bytes),
                   .doubt_unit = inquiry->check->maps[entry].doubt_unit};
    snprintf(probe.name, sizeof probe.name, "%s", file->name);
    for (; probe.pick < PICKS; probe.pick++)
        if (is_picked(inquiry, entry, (int)probe.pick, (int)probe.pick + 1))
            inquiry->probes[probe.set][probe.pick] = probe;
    return true;
}

static bool probe_own_maps(Inquiry *inquiry, Error *error) {
    const Dataset *dataset = inquiry->check->dataset;
    bool *wanted = NEW(&inquiry->arena, bool, dataset->count), any = false;
    for (size_t entry = 0; entry < dataset->count && !any; entry++)
        any = is_picked(inquiry, entry, 0, PICKS);
    if (!any)
        return true;
    inquiry->reference = inquiry->open_reference(&inquiry->arena);
    for (size_t entry = 0; entry < dataset->count; entry++)
        wanted[entry] = is_picked(inquiry, entry, inquiry->reference ? 0 : NEAREST, PICKS);
    return dataset_visit(dataset, wanted, probe_map, inquiry, error);
}

/* A failure to read travels as a probe of no set, so that every process learns of it. */
static bool probe_picks(Inquiry *inquiry, Error *error) {
    LIST(Probe) own = {0};
    if (!probe_own_maps(inquiry, error)) {
        Probe failure = {.set = MOST_SETS};
        snprintf(failure.name, sizeof failure.name, "%.*s", (int)sizeof failure.name - 1,
                 error->message);
        PUSH(&inquiry->arena, own, failure);
    }
    for (size_t set = 0; set < MOST_SETS; set++)
        for (size_t pick = 0; pick < PICKS; pick++)
            if (*inquiry->probes[set][pick].name)
                PUSH(&inquiry->arena, own, inquiry->probes[set][pick]);
    Bytes all = gathered(inquiry, (Bytes){own.items, own.count * sizeof(Probe)});
    for (size_t i = 0; i < all.size / sizeof(Probe); i++) {
        const Probe *probe = (const Probe *)all.data + i;
        if (probe->set == MOST_SETS)
            return fail(error, "%s", probe->name);
        inquiry->probes[probe->set][probe->pick] = *probe;
    }
    return true;
}

static const char *how_far_off(float excess, Arena *arena) {
    double factor = exp2f(fabsf(excess));
    return arena_printf(arena, "about %.*f times %s",
                        factor<10, factor, excess> 0 ? "farther" : "nearer");
}

static bool judge_extreme(const SetSummary *set, const Probe *probe, Arena *arena, Error *error) {
    float excess = excess_over_set(&set->levels, set->picks[probe->pick].level);
    /* A landscape among rooms is acquitted by a model that sees it as one. */
    if (!*probe->name || probe->comparison.excess / excess < 0.5)
        return true;
    const char *option;
    return fail(error,
                "%s: its depths are %s than the rest of its set's, so it may be %s. Declare the "
                "unit in the JSON of each such sample or, if all is right as it is, give "
                "--depth-unit %s",
                probe->name, how_far_off(excess, arena),
                likely_unit(probe->scale, excess, probe->is_png, arena, &option),
                probe->is_png ? "mm" : "m");
}

static const char *how_common(Evidence evidence, size_t tried, Arena *arena) {
    return tried > 1 ? arena_printf(arena, " (%zu of %zu maps tried)", evidence.count, tried) : "";
}

static bool judge_draws(const Probe *draws, Arena *arena, Error *error) {
    DepthComparison comparisons[DRAWS];
    size_t count = 0;
    for (; count < DRAWS && *draws[count].name; count++) {
        comparisons[count] = draws[count].comparison;
        if (!draws[count].doubt_unit)
            comparisons[count].excess = NAN;
    }
    Evidence evidence = evidence_of_inversion(comparisons, count);
    const Probe *probe = &draws[evidence.example];
    if (evidence.count)
        return fail(error,
                    "%s: looks inverted%s: it is largest where the shipped model sees the nearest "
                    "things. Convert disparity with `strata-data import frames` or `list` and "
                    "--holds disparity or, if it is depth, give --depth-unit %g",
                    probe->name, how_common(evidence, count, arena), probe->scale);
    evidence = evidence_of_wrong_unit(comparisons, count, arena);
    if (!evidence.count)
        return true;
    probe = &draws[evidence.example];
    const char *option,
        *unit = likely_unit(probe->scale, probe->comparison.excess, probe->is_png, arena, &option);
    return fail(error,
                "%s: its depths are %s than the shipped model sees%s, so it may be %s. Declare the "
                "unit in the sample's JSON, or the whole set's with --depth-unit %s. If all is "
                "right as it is, give --depth-unit %s",
                probe->name, how_far_off(probe->comparison.excess, arena),
                how_common(evidence, count, arena), unit, option, probe->is_png ? "mm" : "m");
}

bool unit_check_finish(const UnitCheck *check, ReferenceOpener *open_reference,
                       const UnitExchange *exchange, Error *error) {
    if (check->use == MAP_UNUSED)
        return true;
    Inquiry inquiry = {.check = check, .open_reference = open_reference, .exchange = exchange};
    summarise_sets(&inquiry);
    bool sound = probe_picks(&inquiry, error);
    for (size_t set = 0; sound && set < MOST_SETS; set++) {
        const Probe *probes = inquiry.probes[set];
        sound = judge_extreme(&inquiry.sets[set], &probes[FARTHEST], &inquiry.arena, error) &&
                judge_extreme(&inquiry.sets[set], &probes[NEAREST], &inquiry.arena, error) &&
                judge_draws(probes, &inquiry.arena, error);
    }
    arena_free(&inquiry.arena);
    return sound;
}
