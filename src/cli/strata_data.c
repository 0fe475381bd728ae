/* strata-data: generates, imports and checks data sets. */
#include "base/numeric.h"
#include "base/progress.h"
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
    {"shapes", synth_shapes, {400, 300}},
    {"scenes", synth_scenes, {320, 240}},
    {"clutter", synth_clutter, {320, 240}},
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
        return fail_usage(error, "synth takes one word, shapes, scenes or clutter");
    return dataset_write(&settings->writer, synth->count, generate, synth, arena, error);
}

static bool run_import(Settings *settings, const char *const *words, size_t count, Arena *arena,
                       Error *error) {
    static const struct {
        const char *name;
        Importer *open;
    } importers[] = {{"make3d", import_make3d},
                     {"nyu", import_nyu},
                     {"coco", import_coco},
                     {"list", import_list}};
    Importer *open = NULL;
    for (size_t i = 0; count > 1 && i < COUNT_OF(importers); i++)
        if (!strcmp(words[0], importers[i].name))
            open = importers[i].open;
    if (!open)
        return fail_usage(error, "import takes make3d, nyu, coco or list, and then the sources");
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
    (void)settings;
    if (!count)
        return fail_usage(error, "check needs a data set");
    Buffer report = {.arena = arena};
    size_t faults;
    if (!datasets_check(words, count, &report, &faults, error))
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
    const Option *options; /* its own; with them come the writer's */
} Verb;

static const Verb VERBS[] = {
    {"synth", run_synth, SYNTH_OPTIONS},
    {"import", run_import, IMPORT_OPTIONS},
    {"check", run_check, NULL},
};

static bool table_holds(const Option *table, const Option *option) {
    while (table->name && table != option)
        table++;
    return table == option;
}

static bool check_options(const Verb *verb, const Arguments *arguments, const Settings *settings,
                          Error *error) {
    for (size_t i = 0; i < arguments->given.count; i++) {
        const Option *option = arguments->given.items[i].option;
        if (!verb->options ||
            !(table_holds(verb->options, option) || table_holds(WRITER_OPTIONS, option)))
            return fail_usage(error, "--%s does not apply to %s", option->name, verb->name);
    }
    const WriterSettings *writer = &settings->writer;
    if (writer->shard_format && !writer->shard_bytes && !writer->shard_samples)
        return fail_usage(error, "--shard-format needs --shard-size or --shard-samples");
    return !verb->options || (writer->path && *writer->path) ||
           fail_usage(error, "%s needs -o DATA", verb->name);
}

static bool strata_data(int argc, char **argv, Arena *arena, Error *error) {
    Settings settings = {.synth.count = 100};
    const OptionGroup groups[] = {
        {"Writing a set, for synth and import", WRITER_OPTIONS, &settings.writer},
        {"For synth", SYNTH_OPTIONS, &settings.synth},
        {"For import", IMPORT_OPTIONS, &settings.import},
    };
    const Command command = {
        .usage = "strata-data synth shapes|scenes|clutter -n N --seed S -o DATA\n"
                 "strata-data import make3d|nyu|coco|list SOURCE... -o DATA\n"
                 "strata-data check DATA...",
        .about =
            "Generate a data set, import one from another layout, or check sets for faults and "
            "say what each task can use of them.",
        .example = "strata-data synth shapes -n 1000 --seed 1 -o shapes.tar\n"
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
