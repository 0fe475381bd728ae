#include "base/progress.h"

#include "base/numeric.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"
static const double BAR_INTERVAL = 0.1, LOG_INTERVAL = 10;
enum { BAR_WIDTH = 16 };

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

Progress progress_start(const char *phase, const char *unit, size_t total) {
    double now = clock_seconds();
    return (Progress){.phase = phase,
                      .unit = unit,
                      .total = total,
                      .started = now,
                      .last_shown = now,
                      .on_terminal = isatty(STDERR_FILENO)};
}

void progress_show(Progress *progress, size_t done, const char *detail) {
    double now = clock_seconds();
    if (now - progress->last_shown < (progress->on_terminal ? BAR_INTERVAL : LOG_INTERVAL))
        return;
    progress->last_shown = now;
    progress->shown = true;
    double rate = (double)done / (now - progress->started);
    char bar[BAR_WIDTH + 4] = "", count[96];
    if (progress->total && done) {
        size_t filled = MIN(done, progress->total) * BAR_WIDTH / progress->total;
        if (progress->on_terminal)
            snprintf(bar, sizeof bar, "[%-*.*s] ", BAR_WIDTH, (int)filled, "################");
        long left = lround((double)(progress->total - MIN(done, progress->total)) / rate);
        snprintf(count, sizeof count, "%zu/%zu %s, %.1f/s, %ld:%02ld left", done, progress->total,
                 progress->unit, rate, left / 60, left % 60);
    } else {
        snprintf(count, sizeof count, "%zu %s, %.1f/s", done, progress->unit, rate);
    }
    /* On a terminal, wrapping is off while the bar is drawn, so a narrow window does not scroll. */
    fprintf(stderr, "%s%s: %s%s%s%s%s", progress->on_terminal ? CLEAR_LINE "\033[?7l" : "",
            progress->phase, bar, count, detail ? ", " : "", detail ? detail : "",
            progress->on_terminal ? "\033[?7h" : "\n");
}

void progress_end(Progress *progress) {
    if (progress->on_terminal && progress->shown)
        fputs(CLEAR_LINE, stderr);
    progress->shown = false;
}

void say(const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\177')
            *at = '?';
    fprintf(stderr, "%s%s\n", isatty(STDERR_FILENO) ? CLEAR_LINE : "", line);
}
