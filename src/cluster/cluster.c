#include "cluster/cluster.h"

#include "base/numeric.h"
#include "base/paging.h"
#include "base/progress.h"
#include "cluster/watchdog.h"

#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* MPI counts are ints, so longer messages go in pieces. */
enum { PIECE = 1 << 26, FAILURE_PATIENCE_SECONDS = 10 };

struct Channels {
    /* Apart from the learners' communicator, so that they match whatever state that is in. */
    MPI_Comm pulses, farewell;
    MPI_Request pulse;
    int64_t pulse_cells[PULSE_CELLS];
    Watchdog watchdog;
};

typedef struct {
    Cluster *cluster;
    double started, cpu_started;
} Wait;

static double thread_cpu_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static Wait wait_begin(Team *team) {
    Wait wait = {(Cluster *)team, clock_seconds(), thread_cpu_seconds()};
    wait.cluster->channels->watchdog.waiting_since = wait.started;
    return wait;
}

static void wait_end(Wait wait, size_t bytes) {
    Traffic *traffic = &wait.cluster->traffic;
    wait.cluster->channels->watchdog.waiting_since = 0;
    traffic->collectives++;
    traffic->bytes += (double)bytes;
    traffic->seconds += clock_seconds() - wait.started;
    traffic->cpu_seconds += thread_cpu_seconds() - wait.cpu_started;
}

/* MPI hands a message's memory to the kernel or the network, which cannot read it if it is paged.
 */
typedef struct {
    void *data, *home;
    size_t size;
    Arena arena;
} Message;

static Message message_open(const void *data, size_t size) {
    Message message = {.data = (void *)data, .size = size};
    if (paging_holds(data)) {
        message.home = message.data;
        message.data = NEW_COPY(&message.arena, char, data, size);
    }
    return message;
}

static void message_close(Message *message) {
    if (message->home)
        memcpy(message->home, message->data, message->size);
    arena_free(&message->arena);
}

static void reduce(Team *team, int64_t *values, size_t count, MPI_Op operation) {
    Message message = message_open(values, count * sizeof *values);
    Wait wait = wait_begin(team);
    for (size_t at = 0; at < count; at += PIECE)
        MPI_Allreduce(MPI_IN_PLACE, (int64_t *)message.data + at,
                      (int)MIN(count - at, (size_t)PIECE), MPI_INT64_T, operation, MPI_COMM_WORLD);
    wait_end(wait, message.size);
    message_close(&message);
}

static void sum(Team *team, int64_t *values, size_t count) {
    reduce(team, values, count, MPI_SUM);
}

static void max(Team *team, int64_t *values, size_t count) {
    reduce(team, values, count, MPI_MAX);
}

static void broadcast(Team *team, void *data, size_t size, int root) {
    Message message = message_open(data, size);
    Wait wait = wait_begin(team);
    for (size_t at = 0; at < size; at += PIECE)
        MPI_Bcast((char *)message.data + at, (int)MIN(size - at, (size_t)PIECE), MPI_BYTE, root,
                  MPI_COMM_WORLD);
    wait_end(wait, size);
    message_close(&message);
}

static Bytes gather(Team *team, Bytes own, Arena *arena) {
    size_t ranks = (size_t)team->size, total = 0;
    int64_t *sizes = NEW_ZERO(arena, int64_t, ranks);
    int *counts = NEW(arena, int, ranks), *starts = NEW(arena, int, ranks);
    sizes[team->rank] = (int64_t)own.size;
    sum(team, sizes, ranks);
    for (size_t rank = 0; rank < ranks; rank++) {
        counts[rank] = (int)sizes[rank];
        starts[rank] = (int)total;
        total += (size_t)sizes[rank];
    }
    char *all = NEW(arena, char, total);
    size_t start = 0;
    for (int rank = 0; rank < team->rank; rank++)
        start += (size_t)sizes[rank];
    if (own.size)
        memcpy(all + start, own.data, own.size);
    if (total <= INT_MAX) {
        Message message = message_open(all, total);
        Wait wait = wait_begin(team);
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, message.data, counts, starts, MPI_BYTE,
                       MPI_COMM_WORLD);
        wait_end(wait, total);
        message_close(&message);
        return (Bytes){all, total};
    }
    char *part = all;
    for (int rank = 0; rank < team->size; part += sizes[rank++])
        broadcast(team, part, (size_t)sizes[rank], rank);
    return (Bytes){all, total};
}

static void exchange(Team *team, ParcelList sends, ParcelList receives, Arena *scratch) {
    MPI_Request *requests = NEW(scratch, MPI_Request, sends.count + receives.count);
    Wait wait = wait_begin(team);
    size_t bytes = 0;
    for (size_t i = 0; i < receives.count; i++) {
        Parcel parcel = receives.items[i];
        MPI_Irecv(parcel.data, (int)parcel.size, MPI_BYTE, parcel.rank, 0, MPI_COMM_WORLD,
                  &requests[i]);
        bytes += parcel.size;
    }
    for (size_t i = 0; i < sends.count; i++) {
        Parcel parcel = sends.items[i];
        MPI_Isend(parcel.data, (int)parcel.size, MPI_BYTE, parcel.rank, 0, MPI_COMM_WORLD,
                  &requests[receives.count + i]);
    }
    MPI_Waitall((int)(sends.count + receives.count), requests, MPI_STATUSES_IGNORE);
    wait_end(wait, bytes);
}

bool cluster_pulse(Cluster *cluster, const int64_t *own, bool wait, int64_t *totals) {
    Channels *channels = cluster->channels;
    if (cluster->team.size == 1) {
        memcpy(totals, own, PULSE_CELLS * sizeof *own);
        return true;
    }
    /* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the request outlives the call */
    if (channels->pulse == MPI_REQUEST_NULL) {
        memcpy(channels->pulse_cells, own, sizeof channels->pulse_cells);
        MPI_Iallreduce(MPI_IN_PLACE, channels->pulse_cells, PULSE_CELLS, MPI_INT64_T, MPI_SUM,
                       channels->pulses, &channels->pulse);
    }
    int complete = true;
    if (wait) {
        Wait waiting = wait_begin(&cluster->team);
        MPI_Wait(&channels->pulse, MPI_STATUS_IGNORE);
        wait_end(waiting, sizeof channels->pulse_cells);
    } else {
        MPI_Test(&channels->pulse, &complete, MPI_STATUS_IGNORE);
    }
    if (complete)
        memcpy(totals, channels->pulse_cells, sizeof channels->pulse_cells);
    return complete;
    /* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
}

static void meet_host(Cluster *cluster, Arena *arena) {
    MPI_Comm host;
    int ranks, place;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &ranks);
    MPI_Comm_rank(host, &place);
    cpu_set_t own = allowed_cores(), *all = NEW(arena, cpu_set_t, (size_t)ranks);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, host);
    MPI_Comm_free(&host);
    cluster->allowance = allowance_of(all, ranks, place, arena);
    cluster->leads_host = place == 0;
    cluster->hosts = (int)team_total(&cluster->team, cluster->leads_host);
}

static void join_ranks(Cluster *cluster, Arena *arena) {
    Channels *channels = NEW_ZERO(arena, Channels, 1);
    Team *team = &cluster->team;
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    *team = (Team){
        .sum = sum, .max = max, .broadcast = broadcast, .gather = gather, .exchange = exchange};
    MPI_Comm_rank(MPI_COMM_WORLD, &team->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team->size);
    MPI_Comm_dup(MPI_COMM_WORLD, &channels->pulses);
    MPI_Comm_dup(MPI_COMM_WORLD, &channels->farewell);
    channels->pulse = MPI_REQUEST_NULL;
    watchdog_start(&channels->watchdog, team->rank);
    cluster->channels = channels;
    meet_host(cluster, arena);
}

/* The shell of `srun --pty` is one task of a step, and hands that task's variables to whatever is
 * typed in it. The tasks of a further srun have no terminal. */
static bool typed_in_srun_shell(void) {
    if (!getenv("SLURM_PTY_PORT") || environment_number("SLURM_TASK_PID") == getpid())
        return false;
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    return terminal >= 0 && !close(terminal);
}

void cluster_start(Cluster *cluster, Arena *arena) {
    *cluster = (Cluster){.team = team_alone(), .hosts = 1, .leads_host = true};
    if (getenv("OMPI_COMM_WORLD_SIZE") ||
        ((getenv("PMIX_RANK") || getenv("PMI_RANK")) && !typed_in_srun_shell())) {
        join_ranks(cluster, arena);
    } else {
        cpu_set_t own = allowed_cores();
        cluster->allowance = allowance_of(&own, 1, 0, arena);
    }
    omp_set_num_threads(cluster->allowance.threads);
}

bool cluster_check_launch(const Cluster *cluster, Error *error) {
    /* The first that is set counts, since mpirun may run within a step of srun. */
    static const char *const SIZES[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    long copies = 0;
    for (size_t i = 0; !copies && i < COUNT_OF(SIZES); i++)
        copies = environment_number(SIZES[i]);
    return copies <= cluster->team.size || typed_in_srun_shell() ||
           fail(error,
                "the launcher started %ld separate copies, each as rank 0 of its own job: use "
                "srun --mpi=pmix, or the mpirun of the MPI that strata-train was built with",
                copies);
}

static bool others_finish(Channels *channels, bool in_any_time) {
    MPI_Request request;
    int met = false;
    double deadline = clock_seconds() + FAILURE_PATIENCE_SECONDS;
    MPI_Ibarrier(channels->farewell, &request);
    while (MPI_Test(&request, &met, MPI_STATUS_IGNORE), !met) {
        if (!in_any_time && clock_seconds() > deadline)
            break;
        usleep(100);
    }
    return met;
}

void cluster_finish(Cluster *cluster, bool failed, const Error *error) {
    Channels *channels = cluster->channels;
    if (!channels)
        return;
    channels->watchdog.waiting_since = clock_seconds();
    if (!others_finish(channels, !failed)) {
        if (cluster->team.rank != 0)
            say("strata-train: rank %d: %s", cluster->team.rank, error->message);
        MPI_Abort(MPI_COMM_WORLD, (int)error->status);
    }
    MPI_Comm_free(&channels->pulses);
    MPI_Comm_free(&channels->farewell);
    MPI_Finalize();
    watchdog_stop(&channels->watchdog);
}
