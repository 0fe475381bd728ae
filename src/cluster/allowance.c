#include "cluster/allowance.h"

#include "base/numeric.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

long environment_number(const char *name) {
    const char *text = getenv(name);
    return text ? MAX(strtol(text, NULL, 10), 0) : 0;
}

static double unless_zero(double limit) {
    return limit > 0 ? limit : INFINITY;
}

cpu_set_t allowed_cores(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    /* Under OMP_PROC_BIND the main thread is already pinned to the first place. */
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[CPU_SETSIZE], count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET(ids[i], &cores);
    }
    return cores;
}

/* A control file holds a limit, a quota and its period, or for no limit "max" or -1. */
static double read_limit(const char *path) {
    double limit = INFINITY, period = 1;
    FILE *file = fopen(path, "re");
    if (file) {
        if (fscanf(file, "%lf %lf", &limit, &period) < 1)
            limit = INFINITY;
        fclose(file);
    }
    return unless_zero(limit) / period;
}

/* Our group in one line of /proc/self/cgroup, as "4:cpu,cpuacct:/job", if the line is the
 * controller's. */
static char *group_in(char *line, const char *controller, Arena *arena) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    return line && strstr(arena_printf(arena, ",%s,", controllers),
                          arena_printf(arena, ",%s,", controller))
               ? line
               : NULL;
}

/* The least limit of our control group and those above it. `controller` is "" for version 2.
 * Version 1 keeps a quota's period in a file of its own, else `period` is NULL. */
static double group_limit(const char *controller, const char *name, const char *period,
                          Arena *arena) {
    double least = INFINITY;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[4096]; groups && fgets(line, sizeof line, groups);) {
        char *group = group_in(line, controller, arena);
        for (char *end = group ? strchrnul(group, '\n') : NULL; end; end = strrchr(group, '/')) {
            *end = '\0';
            const char *folder = arena_printf(arena, "/sys/fs/cgroup/%s%s", controller, group);
            double limit = read_limit(arena_printf(arena, "%s/%s", folder, name));
            if (period)
                limit /= read_limit(arena_printf(arena, "%s/%s", folder, period));
            least = fmin(least, limit); /* which passes over NaN */
        }
    }
    if (groups)
        fclose(groups);
    return least;
}

static double host_memory(Arena *arena) {
    double megabytes = (double)environment_number("SLURM_MEM_PER_NODE");
    if (!megabytes)
        megabytes = (double)environment_number("SLURM_MEM_PER_CPU") *
                    (double)environment_number("SLURM_CPUS_ON_NODE");
    double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double grouped = fmin(group_limit("", "memory.max", NULL, arena),
                          group_limit("memory", "memory.limit_in_bytes", NULL, arena));
    return fmin(fmin(physical, grouped), unless_zero(megabytes * 0x1p20));
}

/* A core that several ranks may use counts in part for each. */
static double share_of_cores(const cpu_set_t *cores, int ranks, int place) {
    double share = 0;
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &cores[place]))
            continue;
        int users = 0;
        for (int rank = 0; rank < ranks; rank++)
            users += CPU_ISSET(core, &cores[rank]) != 0;
        share += 1.0 / users;
    }
    return share;
}

static const char *binding_advice(const cpu_set_t *cores, int ranks, double host_cores,
                                  Arena *arena) {
    cpu_set_t used = cores[0], launcher;
    for (int rank = 1; rank < ranks; rank++)
        CPU_OR(&used, &used, &cores[rank]);
    if (!getenv("OMPI_COMM_WORLD_SIZE") || sched_getaffinity(getppid(), sizeof launcher, &launcher))
        return NULL;
    int given = (int)fmin(CPU_COUNT(&launcher), host_cores);
    if (CPU_COUNT(&used) >= given)
        return NULL;
    return arena_printf(arena,
                        "the ranks on this host are bound to %d of its %d cores, which leaves the "
                        "rest idle: give mpirun --bind-to none, or --map-by slot:PE=CORES_A_RANK",
                        CPU_COUNT(&used), given);
}

Allowance allowance_of(const cpu_set_t *cores, int ranks, int place, Arena *arena) {
    double quota = fmin(group_limit("", "cpu.max", NULL, arena),
                        group_limit("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us", arena));
    double host_cores =
        fmin(ceil(quota), unless_zero((double)environment_number("SLURM_CPUS_ON_NODE")));
    double share = fmin(share_of_cores(cores, ranks, place), host_cores / ranks);
    int threads =
        environment_number("OMP_NUM_THREADS") ? omp_get_max_threads() : MAX((int)(share + 1e-6), 1);
    return (Allowance){threads, (size_t)(host_memory(arena) / ranks),
                       binding_advice(cores, ranks, host_cores, arena)};
}
