#include "targets.h"

#include "base/file.h"
#include "base/numeric.h"
#include "base/random.h"
#include "data/coco_objects.h"
#include "data/mask_array.h"
#include "data/model_file.h"
#include "data/sample.h"
#include "datasets/captures/map_file.h"
#include "datasets/captures/pairing.h"
#include "datasets/coco_truth.h"
#include "datasets/import.h"
#include "image/pnm.h"
#include "image/sequence.h"
#include "image/signature.h"
#include "model/transformer/pretrained.h"
#include "tasks/order/answer.h"
#include "train/job/checkpoint.h"
#include "train/job/pack.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fuzz_model_file(Bytes input, Arena *arena, Error *error) {
    Section model;
    return model_file_decode(input, arena, &model, error) && section_hash(model);
}

static bool fuzz_npy(Bytes input, Arena *arena, Error *error) {
    Plane plane;
    return npy_to_plane(input, arena, &plane, error);
}

static bool fuzz_pnm(Bytes input, Arena *arena, Error *error) {
    size_t bytes;
    Cutout photo;
    if (!pnm_picture_bytes(input, &bytes, error) || !bytes || bytes > input.size)
        return image_format(input) == FORMAT_PNM && photo_decode(input, 0, arena, &photo, error);
    return photo_decode((Bytes){input.data, bytes}, 0, arena, &photo, error);
}

static bool fuzz_sequence(Bytes input, Arena *arena, Error *error) {
    (void)arena;
    for (size_t bytes; input.size;
         input = (Bytes){(const char *)input.data + bytes, input.size - bytes})
        if (!sequence_picture_bytes(input, &bytes, error) || !bytes || bytes > input.size)
            return fail(error, "no whole picture");
    return true;
}

static bool fuzz_notes(Bytes input, Arena *arena, Error *error) {
    Notes notes;
    Camera camera;
    return notes_parse(input, SAMPLE_WITH_TRUTH, arena, &notes, &camera, error);
}

static bool fuzz_coco(Bytes input, Arena *arena, Error *error) {
    /* A few bytes can describe an image that takes the fuzzer seconds to paint. */
    enum { LARGEST_SIDE = 256 };
    CocoIndex index = {0};
    bool done = coco_index_add(&index, "input", input, arena, error) &&
                coco_index_finish(&index, arena, error);
    for (size_t i = 0; done && i < index.images.count; i++) {
        const json_t *image = json_parse(coco_image(&index, i)->text, arena, error);
        double width = json_number_value(json_object_get(image, "width"));
        double height = json_number_value(json_object_get(image, "height"));
        CocoTruth truth;
        if (MAX(width, height) <= LARGEST_SIDE)
            done = coco_truth(&index, i, false, arena, &truth, error);
    }
    return done;
}

static bool check_object(void *context, BytePlane inside, const char *name, Error *error) {
    (void)error;
    const Sample *sample = context;
    if (inside.width != sample->width || inside.height != sample->height || !*name)
        abort();
    return true;
}

static bool fuzz_masks(Bytes input, Arena *arena, Error *error) {
    Sample sample = {.key = "a", .width = 6, .height = 8, .orientation = 6};
    if (!npy_is(input))
        return coco_objects_read((SampleFile){.name = "input", .bytes = input},
                                 &(ObjectSink){&sample, check_object, &sample}, arena, error);
    MaskArray stack;
    LabelMap mask;
    return mask_array_open(input, &sample, arena, &stack, error) &&
           mask_array_layer(&stack, stack.count - 1, arena, &mask, error);
}

static bool fuzz_checkpoint(Bytes input, Arena *arena, Error *error) {
    (void)error;
    JobIdentity identity;
    SavedSteps steps = {0};
    bool sound = checkpoint_decode(input, arena, &identity, &steps);
    /* Reads every step, even of a file whose checksum is wrong. */
    for (size_t i = 0; i < steps.count; i++)
        identity.data = hash_bytes(0, steps.items[i].state.data, steps.items[i].state.size);
    return sound;
}

static void remove_path(void *path) {
    remove(path);
}

/* The input as a file, alone in a folder. Both go with the arena. */
static const char *as_file(Bytes input, const char *name, Arena *arena) {
    char *folder = arena_printf(arena, "%s/strata-fuzz-XXXXXX", P_tmpdir);
    Error error;
    if (!mkdtemp(folder))
        abort();
    char *path = arena_printf(arena, "%s/%s", folder, name);
    arena_defer(arena, remove_path, folder);
    arena_defer(arena, remove_path, path);
    if (!file_write(path, input, FILE_PLAIN, arena, &error))
        abort();
    return path;
}

static bool fuzz_mapped_model(Bytes input, Arena *arena, Error *error) {
    Section model;
    return model_file_read(as_file(input, "m.strata", arena), arena, &model, error) &&
           section_hash(model);
}

/* config.json, a zero byte, and model.safetensors. */
static bool fuzz_encoder(Bytes input, Arena *arena, Error *error) {
    const char *zero = memchr(input.data, 0, input.size);
    if (!zero)
        return false;
    Bytes config = {input.data, (size_t)(zero - (const char *)input.data)};
    EncoderShape shape;
    EncoderWeights weights;
    return pretrained_shape(config, arena, &shape, error) &&
           pretrained_weights((Bytes){zero + 1, input.size - config.size - 1}, shape, arena,
                              &weights, error);
}

static bool fuzz_cache(Bytes input, Arena *arena, Error *error) {
    (void)error;
    struct {
        uint64_t mark, count, checksum;
        PackEntry entries[];
    } *pack = arena_copy(arena, input.data, input.size, 1);
    size_t count = input.size < sizeof *pack
                       ? 0
                       : MIN(pack->count, (input.size - sizeof *pack) / sizeof(PackEntry));
    /* With the index's checksum mended, what lies behind that check is reached too. */
    if (count)
        pack->checksum = hash_bytes(0, pack->entries, count * sizeof(PackEntry));
    uint64_t *keys = NEW(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = pack->entries[i].key;
    const char *path = as_file((Bytes){pack, input.size}, "0-0.features", arena);
    const PackedRecord *places = pack_find(
        (PackSet){path_folder(path, arena), CHECKPOINT_PACK_SUFFIX, 0}, keys, count, arena);
    bool sound = count;
    for (size_t i = 0; sound && i < count; i++)
        sound = places[i].path && pack_read(&places[i], arena, &(Record){0});
    return sound;
}

static bool fuzz_list(Bytes input, Arena *arena, Error *error) {
    const char *path = as_file(input, "list.csv", arena);
    return import_list(&(ImportSettings){.sources = &path, .source_count = 1}, arena, &(Import){0},
                       error);
}

/* TIFF, EXR and PNG are their libraries' to fuzz, and a few bytes of them can ask for gigabytes. */
static bool fuzz_map(Bytes input, Arena *arena, Error *error) {
    RawMap map;
    return input.size && (*(const char *)input.data == 'P' || npy_is(input)) &&
           raw_map_decode(input, RAW_DEPTH, arena, &map, error);
}

/* Lines are names, of the two kinds in turn. None may have two partners. */
static bool fuzz_pairing(Bytes input, Arena *arena, Error *error) {
    (void)error;
    TextList names[2] = {0};
    char *rest =
        arena_printf(arena, "%.*s", (int)input.size, input.size ? (const char *)input.data : "");
    for (size_t i = 0; rest; i++)
        PUSH(arena, names[i % 2], strsep(&rest, "\n"));
    Pairing pairing = pair_files(names[0], names[1], 0.02, arena);
    bool *taken = NEW_ZERO(arena, bool, names[1].count);
    for (size_t i = 0; i < names[0].count; i++) {
        if (pairing.partners[i] == UNPAIRED)
            continue;
        if (taken[pairing.partners[i]] || !pairing.count--)
            abort();
        taken[pairing.partners[i]] = true;
    }
    if (pairing.count)
        abort();
    return names[1].count;
}

static bool fuzz_answer(Bytes input, Arena *arena, Error *error) {
    SegmentGraph graph = segment_graph((LabelMap){2, 2, (int32_t[]){0, 1, 2, 3}}, 0, arena);
    const json_t *json = json_parse(input, arena, error);
    Answer answer;
    return json && answer_read(json, graph, 0, arena, &answer, error) &&
           answer_layered(&answer, arena).layer_count;
}

typedef struct {
    FuzzTarget *target;
    Bytes input;
    Arena arena;
} Trial;

static bool run_trial(void *context, Error *error) {
    Trial *trial = context;
    return trial->target(trial->input, &trial->arena, error);
}

bool fuzz_run(const char *name, Bytes input) {
    static const struct {
        const char *name;
        FuzzTarget *target;
    } targets[] = {
        {"model", fuzz_model},
        {"model_file", fuzz_model_file},
        {"npy", fuzz_npy},
        {"pnm", fuzz_pnm},
        {"sequence", fuzz_sequence},
        {"masks", fuzz_masks},
        {"notes", fuzz_notes},
        {"coco", fuzz_coco},
        {"checkpoint", fuzz_checkpoint},
        {"cache", fuzz_cache},
        {"list", fuzz_list},
        {"mapped_model", fuzz_mapped_model},
        {"encoder", fuzz_encoder},
        {"map", fuzz_map},
        {"pairing", fuzz_pairing},
        {"answer", fuzz_answer},
    };
    Trial trial = {.input = input};
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (!strcmp(name, targets[i].name))
            trial.target = targets[i].target;
    if (!trial.target)
        abort();
    Error error;
    bool accepted = guarded(run_trial, &trial, &error);
    arena_free(&trial.arena);
    return accepted;
}
