#include "datasets/writer.h"

#include "base/file.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "data/archives.h"
#include "data/names.h"
#include "datasets/provenance.h"
#include "datasets/staging.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { SAMPLES_A_THREAD = 8, NOTES_DIGITS = 15 };

typedef struct {
    const char *suffix;
    int format, filter;
    const char *options;
} Packing;

/* In the order of SHARD_FORMATS. Photographs do not compress, so the fastest levels lose little. */
static const Packing packings[] = {
    {".tar", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_NONE, ""},
    {".tar.gz", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_GZIP,
     "!timestamp,compression-level=1"},
    {".tar.zst", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_ZSTD, ""},
    {".zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "compression-level=1"},
    {".tgz", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_GZIP,
     "!timestamp,compression-level=1"},
};

static const FileKind ARCHIVE_FILE = {"a set as strata-data wrote it",
                                      .recognise = archive_is_ours};

/* libarchive leaks once a write has failed, so the sink keeps the fault and swallows the rest. */
typedef struct {
    Archive *archive;
    Draft *draft;
    bool is_shut;
    Error fault;
} Sink;

typedef struct {
    const WriterSettings *settings;
    const Packing *packing; /* NULL for loose files */
    Staging *staging;       /* NULL for one archive */
    json_t *keys;
    /* The archive being written, which `packing_arena` owns. */
    Arena *packing_arena;
    Sink *sink;
    size_t shards, shard_bytes, shard_samples;
} Writer;

NewFile notes_file(const json_t *notes, Arena *arena) {
    return (NewFile){".json", json_text(notes, false, NOTES_DIGITS, arena)};
}

static la_ssize_t append_to_draft(Archive *archive, void *context, const void *data, size_t size) {
    (void)archive;
    Sink *sink = context;
    sink->is_shut = sink->is_shut || !draft_append(sink->draft, (Bytes){data, size}, &sink->fault);
    return (la_ssize_t)size;
}

static void shut_sink(void *context) {
    Sink *sink = context;
    sink->is_shut = true;
    archive_write_close(sink->archive);
}

/* The outcome of a call to libarchive. */
static bool packed(const Writer *writer, bool ok, Error *error) {
    if (writer->sink->is_shut)
        *error = writer->sink->fault;
    else if (!ok && !archive_failure(writer->sink->archive, "cannot write", error))
        error_locate(error, "%s", writer->settings->path);
    return ok && !writer->sink->is_shut;
}

static bool open_archive(Writer *writer, Error *error) {
    Arena *arena = writer->packing_arena;
    const Packing *packing = writer->packing;
    const char *path = writer->staging
                           ? arena_printf(arena, "%s/shard-%06zu%s", writer->staging->hidden.path,
                                          writer->shards++, packing->suffix)
                           : writer->settings->path;
    Draft *draft = draft_open(path, arena, error);
    if (!draft)
        return false;
    Archive *archive = archive_writer_new(arena);
    writer->sink = NEW(arena, Sink, 1);
    *writer->sink = (Sink){.archive = archive, .draft = draft};
    arena_defer(arena, shut_sink, writer->sink);
    writer->shard_bytes = writer->shard_samples = 0;
    bool opened =
        archive_write_set_format(archive, packing->format) == ARCHIVE_OK &&
        archive_write_add_filter(archive, packing->filter) == ARCHIVE_OK &&
        archive_write_set_options(archive, packing->options) == ARCHIVE_OK &&
        archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
        archive_write_open(archive, writer->sink, NULL, append_to_draft, NULL) == ARCHIVE_OK;
    return packed(writer, opened, error);
}

static bool close_archive(Writer *writer, Error *error) {
    if (!writer->sink)
        return true;
    bool done = packed(writer, archive_write_close(writer->sink->archive) == ARCHIVE_OK, error) &&
                draft_commit(writer->sink->draft, FILE_PLAIN, error);
    writer->sink = NULL;
    arena_reset(writer->packing_arena);
    return done;
}

static bool make_room(Writer *writer, const NewSample *sample, Error *error) {
    const WriterSettings *settings = writer->settings;
    size_t bytes = 0;
    for (int part = 0; part < PART_COUNT; part++)
        bytes += sample->files[part].bytes.size;
    bool full =
        (settings->shard_bytes && writer->shard_bytes + bytes > settings->shard_bytes) ||
        (settings->shard_samples && writer->shard_samples == (size_t)settings->shard_samples);
    if ((full && !close_archive(writer, error)) || (!writer->sink && !open_archive(writer, error)))
        return false;
    writer->shard_bytes += bytes;
    writer->shard_samples++;
    return true;
}

static bool add_file(Writer *writer, const char *name, Bytes bytes, Arena *arena, Error *error) {
    if (writer->packing)
        return packed(writer, archive_put(writer->sink->archive, name, bytes, error), error);
    return staging_write(writer->staging, name, bytes, arena, error);
}

bool dataset_spares(const WriterSettings *settings, const char *source, Error *error) {
    char output[PATH_MAX], real[PATH_MAX];
    return !settings->replace || !realpath(settings->path, output) || !realpath(source, real) ||
           !path_holds(output, real) ||
           fail(error, "%s: cannot be replaced, since it holds the source %s", settings->path,
                source);
}

static bool add_sample(Writer *writer, const NewSample *sample, Arena *arena, Error *error) {
    if (json_object_get(writer->keys, sample->key))
        return fail(error, "two samples have the key \"%s\"", sample->key);
    if (json_object_set_new_nocheck(writer->keys, sample->key, json_null()))
        out_of_memory();
    if (writer->packing && !make_room(writer, sample, error))
        return false;
    for (int part = 0; part < PART_COUNT; part++) {
        const NewFile *file = &sample->files[part];
        if (sample->sources[part] &&
            !dataset_spares(writer->settings, sample->sources[part], error))
            return false;
        if (!file->suffix)
            continue;
        const char *name = arena_printf(arena, "%s%s", sample->key, file->suffix);
        if (name_parts(name).role != part || name_escapes(name) ||
            strcmp(name, name_normalise(name, arena)) != 0)
            return fail(error, "\"%s\" cannot be a key: %s would not be read back", sample->key,
                        name);
        if (!add_file(writer, name, file->bytes, arena, error))
            return false;
    }
    return true;
}

static bool open_writer(Writer *writer, Arena *arena, Error *error) {
    const WriterSettings *settings = writer->settings;
    const char *path = settings->path;
    bool sharded = settings->shard_bytes || settings->shard_samples;
    NameParts parts = name_parts(path_base(path));
    if (parts.role != ROLE_ARCHIVE) {
        writer->packing = sharded ? &packings[settings->shard_format] : NULL;
        writer->staging =
            staging_open(path, settings->replace, settings->imports && !sharded, arena, error);
        return writer->staging != NULL;
    }
    if (sharded)
        return fail_usage(error, "shards go in a folder, but %s names an archive", path);
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        if (!strcasecmp(path_base(path) + parts.key_length, packings[i].suffix))
            writer->packing = &packings[i];
    if (!writer->packing)
        return fail_usage(error, "%s: the archives that can be written are " SHARD_FORMATS, path);
    if (!settings->replace && !access(path, F_OK))
        return fail(error, "%s: already exists; --force replaces it", path);
    return folder_make(path_folder(path, arena), arena, error) &&
           file_claim(path, &ARCHIVE_FILE, arena, error) && open_archive(writer, error);
}

typedef struct {
    Arena *arena;
    NewSample sample;
} Slot;

typedef struct {
    SampleMaker *make;
    const void *context;
    size_t first;
    Slot *slots;
} Batch;

static const char *text_copy(const char *text, Arena *arena) {
    return text ? arena_printf(arena, "%s", text) : NULL;
}

/* A slot keeps only the files, since what it took to make them is many times their size. */
static bool make_sample(void *context, size_t index, Arena *scratch, Error *error) {
    Batch *batch = context;
    Arena *arena = batch->slots[index].arena;
    NewSample *sample = &batch->slots[index].sample;
    arena_reset(arena);
    *sample = (NewSample){0};
    if (!batch->make(batch->context, batch->first + index, scratch, sample, error))
        return false;
    sample->key = text_copy(sample->key, arena);
    for (int part = 0; part < PART_COUNT; part++) {
        NewFile *file = &sample->files[part];
        file->suffix = text_copy(file->suffix, arena);
        file->bytes.data = arena_copy(arena, file->bytes.data, file->bytes.size, 1);
        sample->sources[part] = text_copy(sample->sources[part], arena);
    }
    return true;
}

static bool write_samples(Writer *writer, size_t count, Batch batch, Arena *arena, Error *error) {
    size_t threads = (size_t)omp_get_max_threads();
    size_t batch_size = threads > 1 ? threads * SAMPLES_A_THREAD : 1;
    batch.slots = NEW(arena, Slot, batch_size);
    for (size_t i = 0; i < batch_size; i++)
        batch.slots[i].arena = arena_child(arena);
    Progress progress = progress_start("writing", "samples", count);
    bool done = true;
    for (; done && batch.first < count; batch.first += batch_size) {
        size_t size = MIN(batch_size, count - batch.first);
        done = parallel_for(size, make_sample, &batch, error);
        for (size_t i = 0; done && i < size; i++)
            done = add_sample(writer, &batch.slots[i].sample, batch.slots[i].arena, error);
        progress_show(&progress, batch.first + size, NULL);
    }
    progress_end(&progress);
    return done;
}

bool dataset_write(const WriterSettings *settings, size_t count, SampleMaker *make,
                   const void *context, Arena *arena, Error *error) {
    if (!count)
        return fail(error, "%s: there are no samples to write", settings->path);
    Writer *writer = NEW(arena, Writer, 1);
    *writer = (Writer){.settings = settings,
                       .keys = json_keep(arena, json_object()),
                       .packing_arena = arena_child(arena)};
    if (!open_writer(writer, arena, error) ||
        !write_samples(writer, count, (Batch){.make = make, .context = context}, arena, error) ||
        !close_archive(writer, error) ||
        (writer->staging && !staging_commit(writer->staging, arena, error)))
        return false;
    say("wrote %zu sample%s to %s", count, count == 1 ? "" : "s", settings->path);
    return true;
}
