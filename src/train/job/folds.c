/* Every rank learns a few hashes of every sample, and works out the same folds from them. */
#include "train/job/folds.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "regions/sets.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Job *job;
    const FoldItem *items;
    Origin *origins;
    LIST(size_t) training; /* this rank's samples */
    Hashes photos, scenes; /* of those on all ranks, each once and in rising order */
    Arena *arena;
} Dealing;

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* -1 if it is not there. */
static int32_t place_in(Hashes sorted, uint64_t hash) {
    const uint64_t *found = bsearch(&hash, sorted.items, sorted.count, sizeof hash, by_value);
    return found ? (int32_t)(found - sorted.items) : -1;
}

/* Names one sample on that side with that photograph. Collective. */
static const char *name_photograph(const Dealing *dealing, uint64_t photo, bool validates) {
    Buffer name = {.arena = dealing->arena};
    for (size_t i = 0; !name.size && i < dealing->job->count; i++) {
        const FoldItem *item = &dealing->items[i];
        if (item->photo == photo && (dealing->origins[i].fold == FOLD_VALIDATE) == validates)
            buffer_printf(&name, "%s: %s", item->source->path, item->key);
    }
    Team *team = dealing->job->team;
    return team->gather(team, (Bytes){name.data, name.size + !!name.size}, dealing->arena).data;
}

static bool check_sides_are_apart(const Dealing *dealing, Error *error) {
    Hashes shared = {0};
    for (size_t i = 0; i < dealing->job->count; i++)
        if (dealing->origins[i].fold == FOLD_VALIDATE &&
            place_in(dealing->photos, dealing->items[i].photo) >= 0)
            PUSH(dealing->arena, shared, dealing->items[i].photo);
    shared = team_union(dealing->job->team, shared, dealing->arena);
    if (!shared.count)
        return true;
    const char *held_out = name_photograph(dealing, shared.items[0], true);
    const char *fitted = name_photograph(dealing, shared.items[0], false);
    return fail(error,
                "%s: is the same photograph as %s, which is trained on (%zu such in all); "
                "--validate needs photographs that are in no training set",
                held_out, fitted, shared.count);
}

/* Joins the sets of scenes that share a photograph. Collective. */
static void join_scenes(const Dealing *dealing, int32_t *sets) {
    typedef struct {
        int32_t photo, scene;
    } Link;
    Link *own = NEW(dealing->arena, Link, dealing->training.count);
    for (size_t i = 0; i < dealing->training.count; i++) {
        const FoldItem *item = &dealing->items[dealing->training.items[i]];
        own[i] =
            (Link){place_in(dealing->photos, item->photo), place_in(dealing->scenes, item->scene)};
    }
    Team *team = dealing->job->team;
    Bytes all =
        team->gather(team, (Bytes){own, dealing->training.count * sizeof *own}, dealing->arena);
    const Link *links = all.data, *end = links + all.size / sizeof *links;
    int32_t *scene_of = NEW(dealing->arena, int32_t, dealing->photos.count);
    for (const Link *link = links; link < end; link++)
        scene_of[link->photo] = link->scene;
    for (const Link *link = links; link < end; link++)
        sets_join(sets, scene_of[link->photo], link->scene);
}

typedef struct {
    int32_t photo;
    uint32_t argument;
    const char *key;
} Frame;

static int by_sequence(const void *left, const void *right) {
    const Frame *a = left, *b = right;
    int order =
        a->argument != b->argument ? COMPARE(a->argument, b->argument) : strverscmp(a->key, b->key);
    return order ? order : COMPARE(a->photo, b->photo);
}

/* The frames of all ranks, by set and then by key, with numbers in their order. Collective. */
static const Frame *frames_in_sequence(const Dealing *dealing) {
    Buffer own = {.arena = dealing->arena};
    for (size_t i = 0; i < dealing->training.count; i++) {
        const FoldItem *item = &dealing->items[dealing->training.items[i]];
        Frame frame = {place_in(dealing->photos, item->photo), (uint32_t)item->source->argument,
                       NULL};
        buffer_append(&own, &frame, offsetof(Frame, key));
        buffer_append(&own, item->key, strlen(item->key) + 1);
    }
    Team *team = dealing->job->team;
    const char *at = team->gather(team, buffer_bytes(&own), dealing->arena).data;
    Frame *frames = NEW(dealing->arena, Frame, dealing->job->total);
    for (size_t i = 0; i < dealing->job->total; i++) {
        memcpy(&frames[i], at, offsetof(Frame, key));
        frames[i].key = at + offsetof(Frame, key);
        at = strchr(frames[i].key, '\0') + 1;
    }
    qsort(frames, dealing->job->total, sizeof *frames, by_sequence);
    return frames;
}

/* Neighbouring frames are nearly alike, so runs of them leak only where they meet. The last run is
 * the held-out fold, since it meets just one other. Collective. */
static void deal_runs(const Dealing *dealing) {
    const Frame *frames = frames_in_sequence(dealing);
    size_t count = dealing->photos.count, left = count, held_out = 0;
    int *folds = memset(NEW(dealing->arena, int, count), -1, count * sizeof *folds);
    const char *first_held_out = NULL;
    for (const Frame *frame = frames; left; frame++) {
        if (folds[frame->photo] >= 0)
            continue;
        folds[frame->photo] = (int)(--left * FOLDS / count);
        if (!folds[frame->photo] && !held_out++)
            first_held_out = frame->key;
    }
    for (size_t i = 0; i < dealing->training.count; i++) {
        size_t sample = dealing->training.items[i];
        dealing->origins[sample].fold =
            folds[place_in(dealing->photos, dealing->items[sample].photo)];
    }
    if (!team_total(dealing->job->team, (int64_t)(dealing->job->count - dealing->training.count)))
        job_say(dealing->job,
                "note: the samples are all of one scene, so a run of neighbouring frames is held "
                "out: the last %zu, from %s on. Other scenes will score worse than these",
                held_out, first_held_out);
}

bool folds_deal(const Job *job, const FoldItem *items, Origin *origins, uint64_t *scenes,
                Arena *scratch, Error *error) {
    Dealing dealing = {job, items, origins, .arena = scratch};
    for (size_t i = 0; i < job->count; i++) {
        scenes[i] = origins[i].fold == FOLD_VALIDATE ? origins[i].id : 0;
        if (origins[i].fold == FOLD_VALIDATE)
            continue;
        PUSH(scratch, dealing.training, i);
        PUSH(scratch, dealing.photos, items[i].photo);
        PUSH(scratch, dealing.scenes, items[i].scene);
    }
    dealing.photos = team_union(job->team, dealing.photos, scratch);
    dealing.scenes = team_union(job->team, dealing.scenes, scratch);
    if (!check_sides_are_apart(&dealing, error))
        return false;
    int32_t *sets = sets_new(dealing.scenes.count, scratch);
    if (dealing.photos.count < job->total)
        join_scenes(&dealing, sets);
    if (sets_number(sets, dealing.scenes.count) == 1 && dealing.photos.count > 1) {
        deal_runs(&dealing);
        return true;
    }
    /* Scenes are dealt round in the order of their hashes, so even a few fill the folds evenly. The
     * second goes to the held-out fold, so that a lone photograph is fitted. */
    for (size_t i = 0; i < dealing.training.count; i++) {
        size_t sample = dealing.training.items[i];
        int32_t scene = sets[place_in(dealing.scenes, items[sample].scene)];
        origins[sample].fold = (scene + FOLDS - 1) % FOLDS;
        scenes[sample] = hash_mix(job->seed, scene);
    }
    return true;
}
