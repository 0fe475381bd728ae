#include "train/job/shares.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "base/random.h"
#include "train/job/scan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Whole shards may load a rank this much above the mean. */
static const double MOST_IMBALANCE = 1.2;
/* What opening a sample costs, in bytes of its files. */
enum { SAMPLE_OVERHEAD = 4096 };

typedef struct {
    size_t index, group;
    double cost;
} Load;

static int largest_first(const void *left, const void *right) {
    const Load *a = left, *b = right;
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->index, b->index);
}

static int by_group(const void *left, const void *right) {
    const Load *a = left, *b = right;
    return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->index, b->index);
}

/* Restores a heap of ranks, with the least loaded on top, after the top one got more. */
static void sink_top(Load *heap, size_t count) {
    Load top = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && heap[child + 1].cost < heap[child].cost;
        if (heap[child].cost > top.cost)
            break;
        heap[at] = heap[child];
    }
    heap[at] = top;
}

/* Gives each load, largest first, to the rank that has least. Returns the most that one gets. */
static double deal(Load *loads, size_t count, int ranks, int *owners, Arena *arena) {
    qsort(loads, count, sizeof *loads, largest_first);
    Load *given = NEW(arena, Load, (size_t)ranks);
    for (int rank = 0; rank < ranks; rank++)
        given[rank] = (Load){.index = (size_t)rank};
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        owners[loads[i].index] = (int)given->index;
        given->cost += loads[i].cost;
        most = MAX(most, given->cost);
        sink_top(given, (size_t)ranks);
    }
    return most;
}

static double total_cost(const Load *loads, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += loads[i].cost;
    return total;
}

static void cut_into_runs(Load *loads, size_t count, int ranks, int *owners) {
    qsort(loads, count, sizeof *loads, by_group);
    double share = total_cost(loads, count) / ranks, before = 0;
    for (size_t i = 0; i < count; before += loads[i++].cost)
        owners[loads[i].index] = MIN((int)((before + loads[i].cost / 2) / share), ranks - 1);
}

typedef enum { BY_SAMPLE, BY_RUN, BY_SHARD } Division;

typedef struct {
    Sources sources;
    int *listers;
    Division division;
    uint64_t sizes_hash, inodes_hash;
} Plan;

static Plan plan_sources(Sources sources, int ranks, Arena *arena) {
    Plan plan = {.sources = sources, .listers = NEW(arena, int, sources.count)};
    Load *loads = NEW(arena, Load, sources.count);
    size_t archives = 0;
    for (size_t i = 0; i < sources.count; i++) {
        struct stat status = {0};
        stat(sources.items[i].path, &status);
        bool is_archive = sources.items[i].kind == SOURCE_ARCHIVE;
        archives += is_archive;
        loads[i] = (Load){i, 0, is_archive ? (double)status.st_size : 1};
        plan.sizes_hash = hash_mix(plan.sizes_hash, (uint64_t)loads[i].cost);
        plan.inodes_hash = hash_mix(plan.inodes_hash, status.st_ino);
    }
    double most = deal(loads, sources.count, ranks, plan.listers, arena);
    /* Archives of very different sizes are different sets, whose bytes do not cost alike. */
    bool are_shards = archives >= 2 && loads[(archives - 1) / 2].cost >= 0.7 * loads[0].cost;
    bool is_even = most <= MOST_IMBALANCE * total_cost(loads, sources.count) / ranks;
    plan.division = !are_shards ? BY_SAMPLE : is_even ? BY_SHARD : BY_RUN;
    return plan;
}

/* A listing travels behind one of these, padded to the same alignment as an arena's. */
typedef struct {
    _Alignas(ARENA_ALIGNMENT) size_t source;
    size_t size;
} ListingHeader;

static bool count_member(void *scan, Error *error) {
    return scan_advance(scan, error);
}

/* Collective. */
static bool list_own(Job *job, const Plan *plan, bool lists_all, Buffer *own, Error *error) {
    Arena scratch = {0};
    Scan scan;
    scan_begin(&scan, job->state, "listing", "files", 0);
    bool listed = true;
    for (size_t i = 0; listed && i < plan->sources.count; i++) {
        Bytes listing;
        if (!lists_all && plan->listers[i] != job->team->rank)
            continue;
        listed = dataset_list_source(&plan->sources.items[i], (Heartbeat){count_member, &scan},
                                     &scratch, &listing, error);
        if (listed) {
            size_t size = sizeof(ListingHeader) + round_up(listing.size, sizeof(ListingHeader));
            ListingHeader *header = memset(buffer_extend(own, size), 0, size);
            header->source = i;
            header->size = listing.size;
            if (listing.size)
                memcpy(header + 1, listing.data, listing.size);
        }
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return scan_end(&scan, listed, error);
}

static const Bytes *split_listings(Sources sources, Bytes all, Arena *arena) {
    Bytes *listings = NEW_ZERO(arena, Bytes, sources.count);
    for (size_t at = 0; at < all.size;) {
        const ListingHeader *header = (const ListingHeader *)((const char *)all.data + at);
        listings[header->source] = (Bytes){header + 1, header->size};
        at += sizeof *header + round_up(header->size, sizeof *header);
    }
    return listings;
}

/* Whether no key is in the sources of two ranks, so that each can index its own. Collective. */
static bool keys_are_apart(Team *team, Sources sources, Bytes own) {
    Arena arena = {0};
    Team alone = team_alone();
    Hashes keys = dataset_key_hashes(sources, split_listings(sources, own, &arena), &arena);
    keys = team_union(&alone, keys, &arena);
    size_t in_all = team_union(team, keys, &arena).count;
    arena_free(&arena);
    return team_total(team, (int64_t)keys.count) == (int64_t)in_all;
}

static uint64_t index_hash(const Dataset *dataset) {
    uint64_t hash = dataset->fault_count;
    for (size_t i = 0; i < dataset->count; i++)
        hash = hash_mix(hash_text(hash, dataset->entries[i].key), dataset->entries[i].bytes);
    return hash;
}

static bool *own_entries(const Plan *plan, const Dataset *dataset, const Team *team, Arena *arena) {
    bool *own = NEW(arena, bool, dataset->count);
    ArenaMark mark = arena_mark(arena);
    int *owners = NEW(arena, int, dataset->count);
    Load *loads = NEW(arena, Load, dataset->count);
    for (size_t i = 0; i < dataset->count; i++) {
        const DatasetEntry *entry = &dataset->entries[i];
        loads[i] = (Load){i, entry->source, (double)(entry->bytes + SAMPLE_OVERHEAD)};
        owners[i] = plan->listers[entry->source];
    }
    if (plan->division == BY_SAMPLE)
        deal(loads, dataset->count, team->size, owners, arena);
    else if (plan->division == BY_RUN)
        cut_into_runs(loads, dataset->count, team->size, owners);
    for (size_t i = 0; i < dataset->count; i++)
        own[i] = owners[i] == team->rank;
    arena_rewind(arena, mark);
    return own;
}

static bool differs(const char *const *paths, size_t count, Error *error) {
    return fail(error, "%s%s: the ranks see different data; every host needs the same files",
                paths[0], count > 1 ? " and the rest" : "");
}

bool shares_make(Job *job, const char *const *paths, size_t count, Arena *arena, Shares *shares,
                 Error *error) {
    Team *team = job->team;
    Sources sources;
    if (!team_agree(team, dataset_find_sources(paths, count, arena, &sources, error), error))
        return false;
    Plan plan = plan_sources(sources, team->size, arena);
    if (!team_alike(team, plan.sizes_hash))
        return differs(paths, count, error);
    /* Copies on the hosts' own disks are listed by every rank, to see that they agree. Shards are
     * too many for that, and their sizes tell more. */
    bool are_copies = plan.division == BY_SAMPLE && !team_alike(team, plan.inodes_hash);
    Arena scratch = {0};
    Buffer own = {.arena = &scratch};
    if (!list_own(job, &plan, are_copies, &own, error)) {
        arena_free(&scratch);
        return false;
    }
    Bytes known = buffer_bytes(&own);
    bool only_own = plan.division == BY_SHARD && keys_are_apart(team, sources, known);
    if (!are_copies && !only_own)
        known = team->gather(team, known, &scratch);
    shares->dataset = dataset_index(sources, split_listings(sources, known, &scratch), arena);
    arena_free(&scratch);
    if (are_copies && !team_alike(team, index_hash(&shares->dataset)))
        return differs(paths, count, error);
    shares->fault_count = only_own || team->rank == 0 ? shares->dataset.fault_count : 0;
    shares->own = own_entries(&plan, &shares->dataset, team, arena);
    return true;
}
