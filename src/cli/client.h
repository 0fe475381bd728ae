/* What `strata TASK` and `strata eval` share: the options that shape a prediction, the model, and
 * running the library on each sample of the inputs. */
#pragma once

#include "cli/models.h"
#include "cli/options.h"
#include "data/dataset.h"

typedef struct {
    const char *model_path;
    TaskSet tasks; /* 0 for all that were loaded */
    double focal, focal_35mm, field_of_view;
    bool finds_segments;
    TextList masks;         /* paths, in place of the sample's own mask */
    const int32_t *void_id; /* in place of the sample's own; may be NULL */
    double detail, object_size;
    LIST(strata_anchor) anchors;
    int tokens;
    bool uncertainty;
    size_t least_pixels; /* if outputs need more than the task does */
} ClientSettings;

/* An option that only some tasks have. A table ends with a zeroed one. */
typedef struct {
    const char *tasks; /* their names; NULL for all */
    Option option;
} TaskOption;

/* The options of ClientSettings. */
extern const TaskOption CLIENT_OPTIONS[];

/* All of them for a NULL task, or for ALL_TASKS. */
const Option *options_of_task(const TaskOption *table, const Task *task, Arena *arena);

/* Checks the settings, and opens their model. */
bool client_prepare(const Task *task, const ClientSettings *settings, Arena *arena,
                    const strata_model **model, Error *error);

typedef struct {
    Dataset dataset;
    bool *wanted;
    size_t faults; /* already printed */
} Inputs;

/* Where keys name files, only the first sample with each key is wanted. */
bool client_inputs(const char *const *paths, size_t count, bool keys_name_files, Arena *arena,
                   Inputs *inputs, Error *error);

/* FOLDER/KEY.pred.TASK.SUFFIX */
const char *prediction_path(const char *folder, const char *key, const Task *task,
                            const Output *output, Arena *arena);

/* `sample` is open. */
bool client_predict(const strata_model *model, const ClientSettings *settings, const Sample *sample,
                    Arena *scratch, strata_result *result, Error *error);

/* A new result, which the arena owns. */
strata_result *client_result(Arena *arena);

/* `sample` is open, and `result` is the thread's own. A failure names its file. */
typedef bool ClientBody(void *context, size_t entry, Sample *sample, strata_result *result,
                        Arena *scratch, Error *error);

typedef struct {
    const char *phase;
    const Dataset *dataset;
    const bool *wanted;
    SampleUse use;
    ClientBody *body;
    void *context;
} ClientRun;

/* Calls the body for each sample, on all threads. A failure is printed and counted, and the others
 * go on. */
size_t client_run(const ClientRun *run, Arena *arena);
