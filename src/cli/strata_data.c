/* strata-data: generates, imports and checks data sets. */
#include "base/numeric.h"
#include "base/progress.h"
#include "cli/models.h"
#include "cli/options.h"
#include "datasets/check.h"
#include "datasets/import.h"
#include "datasets/synth.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    Generator *generate;
    Size size;
} SynthKind;

static const SynthKind SYNTH_KINDS[] = {
    {"shapes", synth_shapes, {400, 300}},   {"scenes", synth_scenes, {320, 240}},
    {"clutter", synth_clutter, {320, 240}}, {"streets", synth_streets, {640, 240}},
    {"blocks", synth_blocks, {320, 240}},   {"flight", synth_flight, {320, 240}},
};

typedef struct {
    int count, seed;
    Size size;
    const SynthKind *kind;
} SynthSettings;

typedef struct {
    WriterSettings writer;
    SynthSettings synth;
    ImportSettings import;
} Settings;

static bool parse_picture_size(const char *text, void *field, Arena *arena, Error *error) {
    (void)arena;
    char *end;
    unsigned long width = strtoul(text, &end, 10), height = 0;
    if (*end == 'x' && isdigit((unsigned char)end[1]))
        height = strtoul(end + 1, &end, 10);
    if (*end || !isdigit((unsigned char)*text) || !width || !height)
        return fail_usage(error, "\"%s\" is not a size such as 640x480", text);
    *(Size *)field = (Size){(int)width, (int)height};
    bool fits = raster_check_size(width, height, error);
    error->status = STATUS_USAGE;
    return fits;
}

static const Option WRITER_OPTIONS[] = {
    {"output", "DATA", "the set to write: a folder, or a .tar, .tar.gz, .tar.zst or .zip",
     OPTION_TEXT, offsetof(WriterSettings, path), .letter = 'o'},
    {"shard-size", "SIZE", "write a folder of shards of about SIZE each, such as 500M",
     OPTION_CUSTOM, offsetof(WriterSettings, shard_bytes), .parse = option_parse_size},
    {"shard-samples", "N", "write a folder of shards of N samples each", OPTION_INT,
     offsetof(WriterSettings, shard_samples), .least = 1, .most = INT_MAX},
    {"shard-format", SHARD_FORMATS, "the kind of shard (default tar)", OPTION_CHOICE,
     .offset = offsetof(WriterSettings, shard_format)},
    {"force", NULL, "replace a set that strata-data wrote", OPTION_FLAG,
     offsetof(WriterSettings, replace), .letter = 'f'},
    {0},
};

static const Option SYNTH_OPTIONS[] = {
    {"count", "N", "how many samples (default 100)", OPTION_INT, offsetof(SynthSettings, count),
     .least = 1, .most = INT_MAX, .letter = 'n'},
    {"seed", "S", "the same seed gives the same set (default 0)", OPTION_INT,
     offsetof(SynthSettings, seed), .most = INT_MAX},
    {"size", "WxH", "the pictures' size (default 400x300 for shapes, else 320x240)", OPTION_CUSTOM,
     offsetof(SynthSettings, size), .parse = parse_picture_size},
    {0},
};

static const Option IMPORT_OPTIONS[] = {
    {"split", IMPORT_SPLITS,
     "nyu: which frames of splits.mat to take (default both, as train/ and test/)", OPTION_CHOICE,
     .offset = offsetof(ImportSettings, split)},
    {"frame", "auto|upright|stored",
     "coco: how the masks lie on photographs that EXIF rotates (default auto: by their size)",
     OPTION_CHOICE, .offset = offsetof(ImportSettings, frame)},
    {"crowds", NULL, "coco: keep annotations marked iscrowd, as CVAT marks painted masks",
     OPTION_FLAG, .offset = offsetof(ImportSettings, crowds)},
    {0},
};

static bool parse_camera(const char *text, void *field, Arena *arena, Error *error) {
    (void)arena;
    double numbers[4] = {NAN, NAN, NAN, NAN};
    size_t count = 0;
    char *end;
    bool sound = true;
    for (const char *at = text; sound; at = end + 1) {
        numbers[count] = strtod(at, &end);
        sound = end != at && isfinite(numbers[count++]);
        if (*end != ',' || count == COUNT_OF(numbers))
            break;
    }
    *(Camera *)field = (Camera){numbers[0], numbers[1], numbers[2], numbers[3], FOCAL_OPTION};
    return (sound && !*end && count != 3 && numbers[0] > 0) ||
           fail_usage(error, "\"%s\" is not a focal length in pixels, or FX,FY,CX,CY", text);
}

static const Option CONVERSION_OPTIONS[] = {
    {"preset", CAPTURE_PRESETS, "take the unit, packing and camera of this set or sensor",
     OPTION_CHOICE, .offset = offsetof(Conversion, preset)},
    {"camera", "FX,FY,CX,CY", "in pixels of the photographs; or the focal length alone",
     OPTION_CUSTOM, offsetof(Conversion, camera), .parse = parse_camera},
    {"holds", MEASURES, "what the maps hold (default: depth along the axis)", OPTION_CHOICE,
     .offset = offsetof(Conversion, holds)},
    {"baseline", "METRES", "between the cameras of a disparity", OPTION_REAL,
     offsetof(Conversion, baseline), .least = 1e-9, .most = 1e9},
    {"disparity-offset", "PIXELS", "to add to each disparity, as Middlebury's doffs", OPTION_REAL,
     offsetof(Conversion, disparity_offset), .least = -1e6, .most = 1e6},
    {"relative", NULL, "the depths are right only up to one factor", OPTION_FLAG,
     .offset = offsetof(Conversion, relative)},
    {0},
};

static const Option FRAMES_OPTIONS[] = {
    {"depth-masks", "DIR", "masks that are 0 where the depth is not valid", OPTION_TEXT,
     .offset = offsetof(ImportSettings, depth_masks)},
    {"max-gap", "SECONDS", "between time stamps that pair (default 0.02)", OPTION_REAL,
     offsetof(ImportSettings, most_gap), .least = 1e-9, .most = 1e9},
    {0},
};

static const Option UNIT_OPTIONS[] = {DEPTH_UNIT_OPTION(offsetof(Conversion, unit)), {0}};

static bool generate(const void *context, size_t index, Arena *arena, NewSample *sample,
                     Error *error) {
    (void)error;
    const SynthSettings *synth = context;
    Size size = synth->size.width ? synth->size : synth->kind->size;
    synth->kind->generate((uint64_t)synth->seed, index, size, arena, sample);
    /* With the seed in the key, the predictions for several sets can share a folder. */
    sample->key = arena_printf(arena, "%s-%d-%06zu", synth->kind->name, synth->seed, index);
    return true;
}

static bool run_synth(Settings *settings, const char *const *words, size_t count, Arena *arena,
                      Error *error) {
    SynthSettings *synth = &settings->synth;
    for (size_t i = 0; count == 1 && i < COUNT_OF(SYNTH_KINDS); i++)
        if (!strcmp(words[0], SYNTH_KINDS[i].name))
            synth->kind = &SYNTH_KINDS[i];
    if (!synth->kind)
        return fail_usage(
            error, "synth takes one word, shapes, scenes, clutter, streets, blocks or flight");
    return dataset_write(&settings->writer, synth->count, generate, synth, arena, error);
}

static Importer *importer_named(const char *name) {
    static const struct {
        const char *name;
        Importer *open;
    } importers[] = {{"frames", import_frames},
                     {"list", import_list},
                     {"coco", import_coco},
                     {"nyu", import_nyu},
                     {"make3d", import_make3d}};
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if (!strcmp(name, importers[i].name))
            return importers[i].open;
    return NULL;
}

static bool run_import(Settings *settings, const char *const *words, size_t count, Arena *arena,
                       Error *error) {
    Importer *open = count > 1 ? importer_named(words[0]) : NULL;
    if (!open)
        return fail_usage(error,
                          "import takes frames, list, coco, nyu or make3d, and then the sources");
    const Conversion *conversion = &settings->import.conversion;
    if ((conversion->baseline || conversion->disparity_offset) &&
        conversion->holds != MEASURE_DISPARITY && open == import_frames)
        return fail_usage(error, "--baseline and --disparity-offset go with --holds disparity");
    if ((settings->import.split && open != import_nyu) ||
        ((settings->import.frame || settings->import.crowds) && open != import_coco))
        return fail_usage(error, "--split is for nyu only, and --frame and --crowds for coco only");
    settings->import.sources = words + 1;
    settings->import.source_count = count - 1;
    settings->writer.imports = true;
    for (size_t i = 1; i < count; i++)
        if (!dataset_spares(&settings->writer, words[i], error))
            return false;
    Import import;
    if (!open(&settings->import, arena, &import, error) ||
        !dataset_write(&settings->writer, import.count, import.make, import.context, arena, error))
        return false;
    const char *omissions = import.omissions ? import.omissions(import.context, arena) : NULL;
    if (omissions)
        say("%s", omissions);
    return true;
}

static bool run_check(Settings *settings, const char *const *words, size_t count, Arena *arena,
                      Error *error) {
    if (!count)
        return fail_usage(error, "check needs a data set");
    Buffer report = {.arena = arena};
    size_t faults;
    CheckSettings checking = {settings->import.conversion.unit, shipped_depth_reference};
    if (!datasets_check(words, count, checking, &report, &faults, error))
        return false;
    /* Users' names may hold a terminal's control characters. */
    for (const char *at = report.data; *at; at++)
        putchar(iscntrl((unsigned char)*at) && *at != '\n' ? '?' : *at);
    return !faults || fail(error, "%s", "");
}

typedef struct {
    const char *name;
    bool (*run)(Settings *settings, const char *const *words, size_t count, Arena *arena,
                Error *error);
    bool writes;
} Verb;

static const Verb VERBS[] = {
    {"synth", run_synth, true},
    {"import", run_import, true},
    {"check", run_check, false},
};

static bool table_holds(const Option *table, const Option *option) {
    while (table->name && table != option)
        table++;
    return table == option;
}

static bool applies(const Option *option, const Verb *verb, Importer *importer) {
    bool converts = importer == import_frames || importer == import_list;
    return (table_holds(WRITER_OPTIONS, option) && verb->writes) ||
           (table_holds(SYNTH_OPTIONS, option) && verb->run == run_synth) ||
           (table_holds(IMPORT_OPTIONS, option) && verb->run == run_import) ||
           (table_holds(CONVERSION_OPTIONS, option) && converts) ||
           (table_holds(FRAMES_OPTIONS, option) && importer == import_frames) ||
           (table_holds(UNIT_OPTIONS, option) && (converts || verb->run == run_check));
}

static bool check_options(const Verb *verb, const Arguments *arguments, const Settings *settings,
                          Error *error) {
    Importer *importer = verb->run == run_import && arguments->count > 1
                             ? importer_named(arguments->words[1])
                             : NULL;
    for (size_t i = 0; i < arguments->given.count; i++) {
        const Option *option = arguments->given.items[i].option;
        if (!applies(option, verb, importer))
            return fail_usage(error, "--%s does not apply to %s%s%s", option->name, verb->name,
                              importer ? " " : "", importer ? arguments->words[1] : "");
    }
    const WriterSettings *writer = &settings->writer;
    if (writer->shard_format && !writer->shard_bytes && !writer->shard_samples)
        return fail_usage(error, "--shard-format needs --shard-size or --shard-samples");
    return !verb->writes || (writer->path && *writer->path) ||
           fail_usage(error, "%s needs -o DATA", verb->name);
}

static bool strata_data(int argc, char **argv, Arena *arena, Error *error) {
    Settings settings = {.synth.count = 100};
    const OptionGroup groups[] = {
        {"Writing a set, for synth and import", WRITER_OPTIONS, &settings.writer},
        {"For synth", SYNTH_OPTIONS, &settings.synth},
        {"For import", IMPORT_OPTIONS, &settings.import},
        {"For import frames", FRAMES_OPTIONS, &settings.import},
        {"For import frames and list", CONVERSION_OPTIONS, &settings.import.conversion},
        {"For those two and check", UNIT_OPTIONS, &settings.import.conversion},
    };
    const Command command = {
        .usage =
            "strata-data synth shapes|scenes|clutter|streets|blocks|flight -n N --seed S -o DATA\n"
            "strata-data import frames|list|coco|nyu|make3d SOURCE... -o DATA\n"
            "strata-data check DATA...",
        .about =
            "Generate a data set, import one from another layout, or check sets for faults and "
            "say what each task can use of them.",
        .example = "strata-data synth shapes -n 1000 --seed 1 -o shapes.tar\n"
                   "strata-data import frames capture/rgb capture/depth --preset tum -o set\n"
                   "strata-data import list captures.csv -o captures --shard-size 500M\n"
                   "strata-data check captures held-out.tar",
        .groups = groups,
        .group_count = COUNT_OF(groups),
    };
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    if (options_answer(&command, &arguments))
        return true;
    for (const Verb *verb = VERBS; arguments.count && verb < VERBS + COUNT_OF(VERBS); verb++)
        if (!strcmp(arguments.words[0], verb->name))
            return check_options(verb, &arguments, &settings, error) &&
                   verb->run(&settings, arguments.words + 1, arguments.count - 1, arena, error);
    return fail_usage(error, "the first word must be synth, import or check");
}

int main(int argc, char **argv) {
    return program_run("strata-data", strata_data, argc, argv);
}
