#include "train/job/journal.h"

#include "base/file.h"
#include "base/numeric.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static const double LINE_INTERVAL = 1, LEAST_SHARE_SHOWN = 0.02;

static bool speaks(const Journal *journal) {
    return journal->cluster->team.rank == 0;
}

static Usage usage_now(const Journal *journal) {
    return (Usage){clock_seconds(), (double)clock() / CLOCKS_PER_SEC, journal->cluster->traffic};
}

static int64_t peak_memory(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (int64_t)usage.ru_maxrss * 1024;
}

static const FileKind LOG_FILE = {"a log", .start = "{\"event\": \"*\", \"phase\": *"};

static void close_log(void *log) {
    close(*(int *)log);
}

bool journal_open(Journal *journal, Cluster *cluster, double started, const char *path,
                  Arena *arena, Error *error) {
    *journal = (Journal){
        .cluster = cluster, .arena = arena, .started = started, .entered = {.seconds = started}};
    PUSH(arena, journal->phases, (Phase){.name = "other"});
    if (!path || !speaks(journal))
        return true;
    bool is_stream = path_is_same(path, "/dev/stdout") || path_is_same(path, "/dev/stderr");
    if (!is_stream && !file_check_kind(path, &LOG_FILE, arena, error))
        return false;
    journal->log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (journal->log < 0)
        return cannot_write(path, error);
    arena_defer(arena, close_log, &journal->log);
    journal->log_path = path;
    return true;
}

/* A line that fails is taken back, so that the log stays JSON for the next job of a chain. */
static void append_line(Journal *journal, const json_t *line) {
    char *text = json_dumps(line, JSON_REAL_PRECISION(7));
    off_t end = lseek(journal->log, 0, SEEK_END);
    if (text && dprintf(journal->log, "%s\n", text) < 0) {
        int cause = errno;
        bool is_whole = end < 0 || !ftruncate(journal->log, end);
        say("%s: cannot write: %s; training goes on without the log%s", journal->log_path,
            strerror(cause), is_whole ? "" : ", whose last line may be cut");
        journal->log_path = NULL;
    }
    free(text);
}

void journal_event(Journal *journal, const char *event, json_t *fields) {
    if (journal->log_path) {
        journal->last_line = clock_seconds();
        json_t *line =
            json_pack("{s:s, s:s, s:f, s:I, s:f}", "event", event, "phase",
                      journal->phases.items[journal->current].name, "time",
                      journal->last_line - journal->started, "memory", (json_int_t)peak_memory(),
                      "waiting", journal->cluster->traffic.seconds);
        json_object_update(line, fields);
        append_line(journal, line);
        json_decref(line);
    }
    json_decref(fields);
}

static void switch_phase(Journal *journal, size_t next) {
    Usage now = usage_now(journal), *then = &journal->entered;
    Usage *total = &journal->phases.items[journal->current].usage;
    total->seconds += now.seconds - then->seconds;
    total->cpu_seconds += now.cpu_seconds - then->cpu_seconds;
    total->traffic.collectives += now.traffic.collectives - then->traffic.collectives;
    total->traffic.bytes += now.traffic.bytes - then->traffic.bytes;
    total->traffic.seconds += now.traffic.seconds - then->traffic.seconds;
    total->traffic.cpu_seconds += now.traffic.cpu_seconds - then->traffic.cpu_seconds;
    journal->entered = now;
    journal->current = next;
}

void journal_begin(Journal *journal, const char *phase, const char *unit) {
    size_t next = 0;
    while (next < journal->phases.count && strcmp(journal->phases.items[next].name, phase) != 0)
        next++;
    if (next == journal->phases.count)
        PUSH(journal->arena, journal->phases,
             (Phase){.name = arena_printf(journal->arena, "%s", phase)});
    switch_phase(journal, next);
    journal->progress = progress_start(journal->phases.items[next].name, unit, 0);
    journal->latest = (Report){0};
}

static json_t *figure(double value) {
    return value ? json_real(value) : NULL;
}

static json_t *report_fields(Report report) {
    return json_pack("{s:I, s:o*, s:o*, s:o*, s:o*}", "done", (json_int_t)report.done, "total",
                     report.total ? json_integer((json_int_t)report.total) : NULL, "objective",
                     figure(report.objective), "gap", figure(report.gap), "held_out",
                     figure(report.held_out));
}

void journal_report(Journal *journal, Report report) {
    if (!speaks(journal))
        return;
    journal->latest = report;
    char detail[32];
    snprintf(detail, sizeof detail, "gap %.3g", report.gap);
    journal->progress.total = report.total;
    progress_show(&journal->progress, report.done, report.gap ? detail : NULL);
    if (journal->log_path && clock_seconds() - journal->last_line > LINE_INTERVAL)
        journal_event(journal, "progress", report_fields(report));
}

void journal_end(Journal *journal) {
    progress_end(&journal->progress);
    journal_event(journal, "end", report_fields(journal->latest));
    switch_phase(journal, 0);
}

static double busy_seconds(Usage usage) {
    return MAX(usage.cpu_seconds - usage.traffic.cpu_seconds, 0);
}

/* With the CPU time outside collectives, on the busiest rank and on all: their difference from an
 * even share is the serial work. */
static void log_phases(Journal *journal) {
    Team *team = &journal->cluster->team;
    size_t count = journal->phases.count;
    int64_t *most = NEW(journal->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        most[i] = llround(1e6 * busy_seconds(journal->phases.items[i].usage));
    int64_t *total = NEW_COPY(journal->arena, int64_t, most, count);
    team->max(team, most, count);
    team->sum(team, total, count);
    for (size_t i = 0; i < count; i++) {
        Phase phase = journal->phases.items[i];
        Traffic traffic = phase.usage.traffic;
        journal_event(journal, "summary",
                      json_pack("{s:s, s:f, s:f, s:I, s:I, s:f, s:f, s:f}", "phase", phase.name,
                                "seconds", phase.usage.seconds, "waiting", traffic.seconds,
                                "collectives", (json_int_t)traffic.collectives, "collective_bytes",
                                (json_int_t)traffic.bytes, "cpu_rank_0", busy_seconds(phase.usage),
                                "cpu_most", 1e-6 * (double)most[i], "cpu_total",
                                1e-6 * (double)total[i]));
    }
}

static int longest_first(const void *left, const void *right) {
    return COMPARE(((const Phase *)right)->usage.seconds, ((const Phase *)left)->usage.seconds);
}

void journal_summarise(Journal *journal, size_t spilled_bytes) {
    Team *team = &journal->cluster->team;
    switch_phase(journal, 0);
    log_phases(journal);
    int64_t most[] = {peak_memory(), (int64_t)spilled_bytes};
    team->max(team, most, COUNT_OF(most));
    double seconds = clock_seconds() - journal->started;
    journal_event(
        journal, "total",
        json_pack("{s:I, s:I}", "memory", (json_int_t)most[0], "spilled", (json_int_t)most[1]));
    if (!speaks(journal))
        return;
    say("time: %.1f s, of which rank 0 waited %.1f s for other ranks; memory: %.0f MB a rank%s",
        seconds, journal->cluster->traffic.seconds, (double)most[0] * 0x1p-20,
        most[1] ? arena_printf(journal->arena, ", and %.0f MB spilled to disk",
                               (double)most[1] * 0x1p-20)
                : "");
    size_t count = journal->phases.count;
    Phase *phases = NEW_COPY(journal->arena, Phase, journal->phases.items, count);
    qsort(phases, count, sizeof *phases, longest_first);
    for (size_t i = 0; i < count && phases[i].usage.seconds >= LEAST_SHARE_SHOWN * seconds; i++)
        say("  %7.1f s %3.0f%%  %s", phases[i].usage.seconds,
            100 * phases[i].usage.seconds / seconds, phases[i].name);
}
