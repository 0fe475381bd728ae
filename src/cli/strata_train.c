/* strata-train: its arguments, and the start and end of the ranks. */
#include "base/buffer.h"
#include "base/numeric.h"
#include "base/progress.h"
#include "base/random.h"
#include "cli/methods.h"
#include "cli/models.h"
#include "config.h"
#include "train/job/run.h"

#include <limits.h>
#include <signal.h>
#include <string.h>

typedef struct {
    JobRequest request;
    const char *method;
} Settings;

#define FIELD(name) .offset = offsetof(Settings, name)

static const Option MODEL_OPTIONS[] = {
    {"output", "MODEL", "the model file to write", OPTION_TEXT, FIELD(request.output),
     .letter = 'o'},
    {"method", "METHOD",
     "one of the task's methods (default: neural, or the light one for its options)", OPTION_TEXT,
     FIELD(method)},
    {"validate", "DATA", "held-out data for choosing settings (default: a fifth of the scenes)",
     OPTION_TEXTS, FIELD(request.validation)},
    {"seed", "N", "seed of the splits and of all else that is random (default 0)", OPTION_INT,
     FIELD(request.seed), 0, INT_MAX},
    {"skip-bad", NULL, "list bad samples and leave them out, in place of stopping", OPTION_FLAG,
     FIELD(request.skip_bad)},
    DEPTH_UNIT_OPTION(offsetof(Settings, request.depth_unit)),
    {0},
};

static const Option JOB_OPTIONS[] = {
    {"time-limit", "TIME", "stop at a checkpoint ahead of this time: seconds, or as 2:00:00",
     OPTION_CUSTOM, FIELD(request.time_limit), .parse = option_parse_duration},
    {"checkpoint", "DIR", "the checkpoint's folder (default: MODEL.checkpoint)", OPTION_TEXT,
     FIELD(request.checkpoint)},
    {"checkpoint-every", "TIME", "the time between checkpoints (default 5:00)", OPTION_CUSTOM,
     FIELD(request.checkpoint_interval), .parse = option_parse_duration},
    {"restart", NULL, "discard any checkpoint", OPTION_FLAG, FIELD(request.restart)},
    {"cache", "DIR", "keep extracted features here between runs", OPTION_TEXT,
     FIELD(request.cache)},
    {"memory", "SIZE", "a rank's memory, as 2G (default: its part of the job's allowance)",
     OPTION_CUSTOM, FIELD(request.memory), .parse = option_parse_size},
    {"spill", "DIR", "where features go past --memory (default: the checkpoint's folder)",
     OPTION_TEXT, FIELD(request.spill)},
    {"log", "FILE", "append progress to this file, as JSON lines", OPTION_TEXT, FIELD(request.log)},
    {0},
};

static const char *about(const Trainer *trainer, Arena *arena) {
    Buffer text = {.arena = arena};
    buffer_printf(&text, "Train a model on folders, archives or shards of samples: alone, or under "
                         "mpirun\nor srun. On USR1 it stops at a checkpoint and exits 75.\n\n");
    if (trainer) {
        buffer_printf(&text, "Methods:");
        for (const Method *method = trainer->methods; method->name; method++)
            buffer_printf(&text, "\n  %-11s%s", method->name, method->summary);
    } else {
        buffer_printf(&text, "Tasks (strata-train TASK --help lists the methods and options):");
        for (const Trainer *const *each = TRAINERS; *each; each++)
            buffer_printf(&text, "\n  %-11s%s", (*each)->task->name, (*each)->task->summary);
    }
    return text.data;
}

static const Trainer *trainer_named(const char *name) {
    const Trainer *const *trainer = TRAINERS;
    while (*trainer && strcmp((*trainer)->task->name, name) != 0)
        trainer++;
    return *trainer;
}

/* Reads the arguments again, now with the method's own options. */
static bool read_method_settings(int argc, char **argv, Arena *arena, JobRequest *request,
                                 Error *error) {
    enum { GENERAL_GROUPS = 2 };
    const Recipe *recipe = request->method->recipe;
    void *own = recipe->defaults ? arena_copy(arena, recipe->defaults, 1, recipe->settings_size)
                                 : NEW_ZERO(arena, char, recipe->settings_size);
    Settings known = {0};
    OptionGroup groups[GENERAL_GROUPS + OPTION_TABLES] = {{NULL, MODEL_OPTIONS, &known},
                                                          {NULL, JOB_OPTIONS, &known}};
    for (int i = 0; i < OPTION_TABLES; i++)
        groups[GENERAL_GROUPS + i] = (OptionGroup){NULL, recipe->options[i], own};
    Command command = {.groups = groups, .group_count = COUNT_OF(groups)};
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    request->settings = own;
    request->settings_hash = hash_text(0, PACKAGE_VERSION);
    if (request->depth_unit)
        request->settings_hash =
            hash_bytes(request->settings_hash, &request->depth_unit, sizeof(double));
    for (size_t i = GENERAL_GROUPS; i < COUNT_OF(groups); i++)
        request->settings_hash =
            hash_mix(request->settings_hash, options_fingerprint(&groups[i], &arguments));
    return (!recipe->check || recipe->check(request->method, own, error)) &&
           methods_default_start(request->method, own, arena, error);
}

/* Leaves the method NULL when the user only asked for help. */
static bool read_arguments(int argc, char **argv, bool speaks, Arena *arena, Settings *settings,
                           Error *error) {
    JobRequest *request = &settings->request;
    const Trainer *trainer = request->trainer = argc > 1 ? trainer_named(argv[1]) : NULL;
    if (!trainer && argc > 1 && argv[1][0] != '-')
        return fail_usage(error, "unknown task '%s'", argv[1]);
    OptionGroup groups[] = {{NULL, MODEL_OPTIONS, settings},
                            {"Running as a batch job", JOB_OPTIONS, settings},
                            trainer ? methods_options(trainer, arena) : (OptionGroup){0}};
    const char *task = trainer ? trainer->task->name : NULL;
    Command command = {
        arena_printf(arena, "strata-train %s DATA... -o MODEL [OPTION]...", task ? task : "TASK"),
        about(trainer, arena),
        arena_printf(arena, "mpirun -np 8 strata-train %s train.tar -o model.strata",
                     task ? task : "order"),
        groups, COUNT_OF(groups)};
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    if (arguments.wants_help || arguments.wants_version)
        return !speaks || options_answer(&command, &arguments);
    if (!trainer)
        return fail_usage(error, "the first argument must be a task");
    if (arguments.count < 2)
        return fail_usage(error, "no DATA to train on");
    if (!request->output)
        return fail_usage(error, "no -o MODEL to write");
    request->open_reference = shipped_depth_reference;
    request->data = (TextList){arguments.words + 1, arguments.count - 1, 0};
    request->method = methods_choose(trainer, settings->method, &arguments, speaks, arena, error);
    return request->method && read_method_settings(argc, argv, arena, request, error);
}

typedef struct {
    int argc;
    char **argv;
    Cluster cluster;
    Settings settings;
    Arena arena;
} Launch;

static bool train(void *context, Error *error) {
    Launch *launch = context;
    Team *team = &launch->cluster.team;
    if (!team_alike(team, hash_text(0, PACKAGE_VERSION)))
        return fail(error, "the ranks run different versions of strata-train; this one is %s",
                    PACKAGE_VERSION);
    bool understood = read_arguments(launch->argc, launch->argv, team->rank == 0, &launch->arena,
                                     &launch->settings, error);
    const JobRequest *request = &launch->settings.request;
    return team_agree(team, understood, error) &&
           (!request->method || (cluster_check_launch(&launch->cluster, error) &&
                                 job_run(&launch->cluster, request, &launch->arena, error)));
}

static void on_stop_signal(int number) {
    (void)number;
    job_request_stop();
}

static bool strata_train(int argc, char **argv, Arena *arena, Error *error) {
    Launch launch = {.argc = argc, .argv = argv, .settings.request.started = clock_seconds()};
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_stop_signal, .sa_flags = SA_RESTART},
              NULL);
    cluster_start(&launch.cluster, arena);
    bool done = guarded(train, &launch, error);
    /* Said while all ranks still run, since the launcher ends the rest when one exits. */
    if (!done && launch.cluster.team.rank == 0)
        program_complain("strata-train", error);
    arena_free(&launch.arena);
    cluster_finish(&launch.cluster, !done, error);
    *error->message = '\0';
    return done;
}

int main(int argc, char **argv) {
    return program_run("strata-train", strata_train, argc, argv);
}
