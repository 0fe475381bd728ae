/* Reading the files of a data set's samples. */
#include "base/file.h"
#include "base/numeric.h"
#include "data/archive_file.h"
#include "data/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_stretch(const char *path, Location location, void *data, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(error, "%s", strerror(errno));
    ssize_t got = 1;
    for (size_t done = 0; done < location.size && got > 0; done += (size_t)got)
        got = pread(descriptor, (char *)data + done, location.size - done,
                    (off_t)(location.position + done));
    bool whole = got > 0 || fail(error, "%s", got ? strerror(errno) : "is cut short");
    close(descriptor);
    return whole;
}

static bool fetch_part(const Dataset *dataset, const Member *member, SamplePart part, Arena *arena,
                       SampleFile *file, Error *error) {
    file->name = member_label(&dataset->sources, member, arena);
    if (member->location.access == ACCESS_FILE)
        return file_read(file->name, part_limit(part), arena, &file->bytes, error);
    void *data = NEW(arena, char, member->location.size);
    if (!read_stretch(dataset->sources.items[member->source].path, member->location, data, error))
        return fail_in(error, "%s", file->name);
    file->bytes = (Bytes){data, member->location.size};
    return true;
}

bool dataset_fetch(const Dataset *dataset, size_t entry, Arena *arena, Sample *sample,
                   Error *error) {
    *sample = (Sample){.key = dataset->entries[entry].key, .set_unit = dataset->depth_unit};
    for (int part = 0; part < PART_COUNT; part++) {
        const Member *member = dataset->entries[entry].members[part];
        if (member && !fetch_part(dataset, member, part, arena, &sample->files[part], error))
            return false;
    }
    return true;
}

/* One file that is still to be read. */
typedef struct {
    const Member *member;
    size_t entry;
    SamplePart part;
} Request;

/* A sample that waits for the rest of its files. */
typedef struct {
    Arena arena;
    Sample sample;
    int missing;
} PartialSample;

typedef struct {
    PartialSample *partial;
    bool put_off, visited;
} EntryState;

typedef struct {
    const Dataset *dataset;
    const bool *wanted;
    SampleVisitor *visit;
    void *context;
    EntryState *states;
    size_t held;
    Arena lists, reading;
    /* The archive that is open, and its last member read, which links may ask for again. */
    Archive *reader;
    size_t source, headers_read;
    SampleFile last;
    ArenaMark opened;
} Stream;

static bool is_streamed(const Member *member) {
    return member && member->location.access == ACCESS_STREAM;
}

static size_t held_for(const DatasetEntry *entry) {
    enum { ARENA_OVERHEAD = 1 << 16 };
    return entry->bytes + ARENA_OVERHEAD;
}

static void drop_partial(EntryState *state) {
    if (state->partial)
        arena_free(&state->partial->arena);
    free(state->partial);
    state->partial = NULL;
}

/* The entry's sample, or NULL if there is no room for it in this pass. */
static PartialSample *admit(Stream *stream, size_t index) {
    EntryState *state = &stream->states[index];
    const DatasetEntry *entry = &stream->dataset->entries[index];
    if (state->partial || state->put_off)
        return state->partial;
    state->put_off =
        stream->held && stream->held + held_for(entry) > STREAM_HELD_BYTES && !entry->seekable;
    if (state->put_off)
        return NULL;
    state->partial = calloc(1, sizeof *state->partial);
    if (!state->partial)
        out_of_memory();
    stream->held += held_for(entry);
    state->partial->sample.key = entry->key;
    state->partial->sample.set_unit = stream->dataset->depth_unit;
    for (int part = 0; part < PART_COUNT; part++)
        state->partial->missing += is_streamed(entry->members[part]);
    return state->partial;
}

static bool advance_to(Stream *stream, const Member *member, Error *error) {
    const char *path = stream->dataset->sources.items[member->source].path;
    if (!stream->reader || stream->source != member->source) {
        arena_reset(&stream->reading);
        const ArchiveFile *file = archive_file_open(path, &stream->reading, error);
        if (!file)
            return false;
        stream->reader = file->reader;
        stream->source = member->source;
        stream->headers_read = 0;
        stream->opened = arena_mark(&stream->reading);
    }
    if (stream->headers_read > member->location.position)
        return true;
    for (; stream->headers_read <= member->location.position; stream->headers_read++) {
        ArchiveEntry *header;
        if (!archive_next(stream->reader, &header, error))
            return fail_in(error, "%s", path);
        if (!header)
            return fail(error, "%s: changed while it was read", path);
    }
    arena_rewind(&stream->reading, stream->opened);
    size_t size = member->location.size;
    void *data = NEW(&stream->reading, char, size);
    stream->last = archive_take(stream->reader, size, data, error)
                       ? (SampleFile){.bytes = {data, size}}
                       : (SampleFile){.fault = "is damaged or encrypted in the archive"};
    return true;
}

static bool complete(Stream *stream, size_t index, Error *error) {
    EntryState *state = &stream->states[index];
    const DatasetEntry *entry = &stream->dataset->entries[index];
    Sample *sample = &state->partial->sample;
    for (int part = 0; part < PART_COUNT; part++) {
        const Member *member = entry->members[part];
        if (member && !is_streamed(member) &&
            !fetch_part(stream->dataset, member, part, &state->partial->arena, &sample->files[part],
                        error))
            sample->files[part].fault =
                "cannot be read: it is a broken link, or is not a readable file";
    }
    bool done = stream->visit(stream->context, index, sample, error);
    stream->held -= held_for(entry);
    state->visited = true;
    drop_partial(state);
    return done;
}

static bool serve(Stream *stream, Request request, Error *error) {
    PartialSample *partial = admit(stream, request.entry);
    if (!partial)
        return true;
    if (is_streamed(request.member)) {
        if (!advance_to(stream, request.member, error))
            return false;
        SampleFile file = stream->last;
        file.name = member_label(&stream->dataset->sources, request.member, &partial->arena);
        file.bytes.data = NEW_COPY(&partial->arena, char, file.bytes.data, file.bytes.size);
        partial->sample.files[request.part] = file;
        partial->missing--;
    }
    return partial->missing || complete(stream, request.entry, error);
}

static int by_position(const void *first, const void *second) {
    const Request *a = first, *b = second;
    int order = COMPARE(a->member->source, b->member->source);
    order = order ? order : COMPARE(a->member->location.position, b->member->location.position);
    return order ? order : COMPARE(a->entry, b->entry);
}

/* Asks for each streamed file, and for one file of a sample that has none. */
static size_t plan_pass(Stream *stream, Request *requests) {
    size_t count = 0;
    for (size_t i = 0; i < stream->dataset->count; i++) {
        const DatasetEntry *entry = &stream->dataset->entries[i];
        if (stream->states[i].visited || (stream->wanted && !stream->wanted[i]))
            continue;
        stream->states[i].put_off = false;
        size_t before = count;
        for (int part = 0; part < PART_COUNT; part++)
            if (is_streamed(entry->members[part]))
                requests[count++] = (Request){entry->members[part], i, part};
        if (count == before)
            requests[count++] = (Request){entry->members[PART_PHOTO], i, PART_PHOTO};
    }
    qsort(requests, count, sizeof *requests, by_position);
    return count;
}

static bool run_passes(void *context, Error *error) {
    Stream *stream = context;
    stream->states = NEW_ZERO(&stream->lists, EntryState, stream->dataset->count);
    Request *requests = NEW(&stream->lists, Request, PART_COUNT * stream->dataset->count);
    for (size_t count; (count = plan_pass(stream, requests));) {
        stream->reader = NULL;
        for (size_t i = 0; i < count; i++)
            if (!serve(stream, requests[i], error))
                return false;
    }
    return true;
}

bool dataset_stream(const Dataset *dataset, const bool *wanted, SampleVisitor *visit, void *context,
                    Error *error) {
    Stream stream = {.dataset = dataset, .wanted = wanted, .visit = visit, .context = context};
    bool done = guarded(run_passes, &stream, error);
    for (size_t i = 0; stream.states && i < dataset->count; i++)
        drop_partial(&stream.states[i]);
    arena_free(&stream.reading);
    arena_free(&stream.lists);
    return done;
}
