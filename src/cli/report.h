/* The page that `strata eval --report` writes: one HTML file that needs no other, and no scripts.
 */
#pragma once

#include "base/file.h"
#include "tasks/task.h"

/* Any picture may be zeroed, and any JSON NULL. Pictures are shrunk to fit. */
typedef struct {
    const char *key;
    const json_t *figures;
    Image photo, truth, guess;
    const json_t *answer, *true_answer; /* their numbers and texts stand in for a missing picture */
} ReportSample;

typedef struct {
    const char *title; /* as "Best" */
    const ReportSample *samples;
    size_t count;
} ReportGallery;

enum { REPORT_GALLERIES = 3 };

typedef struct {
    const char *task, *source;        /* what was scored, as "model.strata on test.tar" */
    const char *baseline_name;        /* NULL without a baseline */
    const json_t *figures, *baseline; /* objects; a nested object becomes rows of its own */
    PlotList plots;
    ReportGallery galleries[REPORT_GALLERIES];
} ReportPage;

extern const FileKind REPORT_FILE;

/* Every name may be any bytes, and stays text. */
Bytes report_html(const ReportPage *report, Arena *arena);
