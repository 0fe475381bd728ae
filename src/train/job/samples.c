/* What a method tells the user, and small views of what it has for each of its samples. */
#include "train/job/state.h"

#include <stdarg.h>

void job_say(const Job *job, const char *format, ...) {
    if (job->team->rank != 0)
        return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    say("%s", line);
}

void job_set_score(Job *job, const char *figure, double value, bool lower_is_better) {
    if (!isfinite(value))
        return;
    JobState *state = job->state;
    state->score =
        json_keep(state->journal.arena, json_pack("{s:s, s:f, s:b}", "figure", figure, "value",
                                                  value, "lower_is_better", lower_is_better));
    journal_event(&state->journal, "score",
                  json_pack("{s:s, s:f}", "figure", figure, "held_out", value));
}

void job_close_score(Job *job, const char *task, Section section) {
    json_t *score = job->state->score;
    if (!score)
        return;
    job_say(job, "%s%sheld-out %s: %.4g", task, *task ? ": " : "",
            json_string_value(json_object_get(score, "figure")),
            json_real_value(json_object_get(score, "value")));
    section_set(section_add(section, "training"), "{s:O}", "held_out", score);
    /* A search over settings reads the root's, which among several tasks is the first's. */
    Section whole = section_add(section_root(section), "training");
    if (!json_object_get(whole.json, "held_out"))
        section_set(whole, "{s:O}", "held_out", score);
    job->state->score = NULL;
}

double job_mean(const Job *job, const double *values, FoldSet folds) {
    Fixed sums[2] = {0};
    for (size_t i = 0; i < job->count; i++) {
        if (in_folds(folds, job->origins[i]) && !isnan(values[i])) {
            fixed_add(&sums[0], values[i]);
            fixed_add(&sums[1], 1);
        }
    }
    job->team->sum(job->team, (int64_t *)sums, 4);
    return sums[1].whole ? fixed_value(sums[0]) / fixed_value(sums[1]) : NAN;
}

static const float *optional_part(const Record *record, int part) {
    return part && record->parts[part].size ? record->parts[part].data : NULL;
}

Rows record_rows(const Job *job, const Record *records, RowParts parts, int dims, Arena *arena) {
    RowBlock *blocks = NEW(arena, RowBlock, job->count);
    for (size_t i = 0; i < job->count; i++) {
        Bytes features = records[i].parts[parts.features];
        blocks[i] = (RowBlock){job->origins[i], features.size / (dims * sizeof(float)),
                               features.data, optional_part(&records[i], parts.targets),
                               optional_part(&records[i], parts.weights)};
    }
    return (Rows){blocks, job->count, dims};
}
