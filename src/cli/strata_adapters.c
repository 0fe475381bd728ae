/* strata-adapters, which the build runs and nothing installs. It parts a neural model into what was
 * trained and what was pretrained, and joins the two again. */
#include "base/file.h"
#include "base/numeric.h"
#include "base/progress.h"
#include "cli/options.h"
#include "model/transformer/low_rank.h"
#include "model/transformer/pretrained.h"
#include "tasks/several.h"

#include <string.h>

/* The section "adapters", as `strata-train --keep-adapters` writes it, applied to its encoder. */
typedef struct {
    EncoderWeights weights;
    const float *input_peaks;
} Merged;

static bool merge(Section model, const char *path, const char *folder, Arena *arena, Merged *merged,
                  Error *error) {
    Section adapters;
    if (!section_find(model, "adapters", &adapters, error))
        return fail(error, "%s: holds no adapters: train it with --keep-adapters", path);
    if (!pretrained_read(folder, arena, &merged->weights, error))
        return false;
    EncoderShape shape = merged->weights.shape;
    Array weights = {ARRAY_F32, 1, {adapter_offset(shape, adapter_count(shape))}, NULL},
          peaks = {ARRAY_F32, 1, {input_peak_count(shape)}, NULL};
    if (!section_get(adapters, "weights", &weights, error) ||
        !section_get(adapters, "input_peaks", &peaks, error))
        return fail_in(error, "%s: does not fit the encoder in %s", path, folder);
    adapters_merge(weights.data, &merged->weights, arena);
    merged->input_peaks = peaks.data;
    return true;
}

static void remove_section(Section model, const char *name) {
    ArraySet *set = model.set;
    const char *prefix = section_add(model, name).prefix;
    size_t kept = 0;
    for (size_t i = 0; i < set->arrays.count; i++)
        if (strncmp(set->arrays.items[i].name, prefix, strlen(prefix)) != 0)
            set->arrays.items[kept++] = set->arrays.items[i];
    set->arrays.count = kept;
    json_object_del(model.json, name);
}

static bool join(Section model, const Merged *merged, Arena *arena, Error *error) {
    remove_section(model, "adapters");
    encoder_save(&merged->weights, merged->input_peaks, section_add(model, "encoder"));
    return tasks_load(model, &ALL_TASKS, arena, &(LoadedTasks){0}, error);
}

/* Between a stored encoder's blocks and the floats that they should stand for. */
static bool squared_distance(Section stored, const EncoderWeights *floats, Arena *arena,
                             double *sum, Error *error) {
    Encoder encoder;
    if (!encoder_load(stored, arena, &encoder, error))
        return false;
    EncoderShape shape = encoder.shape, wanted = floats->shape;
    if (shape.blocks != wanted.blocks || shape.width != wanted.width ||
        shape.hidden != wanted.hidden)
        return fail(error, "its encoder does not fit its adapters");
    EncoderWeights unpacked = encoder_unpack(&encoder, arena);
    *sum = 0;
    for (int i = 0; i < shape.blocks * BLOCK_LAYERS; i++) {
        Matrix a = unpacked.blocks[i / BLOCK_LAYERS][i % BLOCK_LAYERS].weights,
               b = floats->blocks[i / BLOCK_LAYERS][i % BLOCK_LAYERS].weights;
        for (size_t k = 0; k < a.rows * a.columns; k++)
            *sum += square((double)a.values[k] - b.values[k]);
    }
    return true;
}

/* Adapters that started from another model, and not from this encoder, would not bring it back. */
static bool split(Section model, const Merged *merged, Arena *arena, Error *error) {
    Section own, again = section_add(model_file_new(arena), "encoder");
    encoder_save(&merged->weights, merged->input_peaks, again);
    double distance, rounding;
    if (!section_find(model, "encoder", &own, error) ||
        !squared_distance(own, &merged->weights, arena, &distance, error) ||
        !squared_distance(again, &merged->weights, arena, &rounding, error))
        return false;
    if (distance > 2 * rounding)
        return fail(error, "its adapters do not give its encoder back: train it in one run, with "
                           "--init naming this encoder's folder");
    if (section_hash(own) != section_hash(again))
        say("note: another CPU or version trained this model, so its encoder will come back "
            "rounded differently");
    remove_section(model, "encoder");
    return true;
}

static bool strata_adapters(int argc, char **argv, Arena *arena, Error *error) {
    Command command = {
        .usage = "strata-adapters split MODEL ENCODER ADAPTERS\n"
                 "strata-adapters join ADAPTERS ENCODER MODEL",
        .about = "split writes all of a neural model but its pretrained weights, and join makes "
                 "the model again. ENCODER is the folder that training started from.",
        .example = "strata-adapters split all.strata dinov2-small/ share/neural.adapters"};
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    if (options_answer(&command, &arguments))
        return true;
    const char **words = arguments.words;
    if (arguments.count != 4 || (strcmp(words[0], "split") != 0 && strcmp(words[0], "join") != 0))
        return fail_usage(error, "give split or join, and three paths");
    if (path_is_same(words[1], words[3]))
        return fail(error, "%s: cannot write: it is the input: choose another name", words[3]);
    Section model;
    Merged merged;
    if (!file_check_kind(words[3], &MODEL_FILE, arena, error) ||
        !model_file_read(words[1], arena, &model, error) ||
        !merge(model, words[1], words[2], arena, &merged, error))
        return false;
    if (!(strcmp(words[0], "join") ? split : join)(model, &merged, arena, error))
        return fail_in(error, "%s", words[1]);
    return file_write(words[3], model_file_encode(model, arena), FILE_PLAIN, arena, error);
}

int main(int argc, char **argv) {
    return program_run("strata-adapters", strata_adapters, argc, argv);
}
