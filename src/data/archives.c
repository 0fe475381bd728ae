#include "data/archives.h"

#include <locale.h>
#include <pthread.h>

static void free_reader(void *reader) {
    archive_read_free(reader);
}

static void free_writer(void *writer) {
    archive_write_fail(writer); /* or an unfinished archive would be written out now */
    archive_write_free(writer);
}

Archive *archive_reader_new(Arena *arena) {
    Archive *reader = archive_read_new();
    if (!reader)
        out_of_memory();
    arena_defer(arena, free_reader, reader);
    return reader;
}

Archive *archive_writer_new(Arena *arena) {
    Archive *writer = archive_write_new();
    if (!writer)
        out_of_memory();
    arena_defer(arena, free_writer, writer);
    return writer;
}

bool archive_failure(Archive *archive, const char *what, Error *error) {
    const char *cause = archive_error_string(archive);
    return cause ? fail(error, "%s (%s)", what, cause) : fail(error, "%s", what);
}

/* libarchive converts names to and from the thread's locale, and drops those that do not fit.
 * Making a locale reads files, so the process keeps one. */
static locale_t utf8_locale;

static void make_utf8_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* Returns the locale to go back to. */
static locale_t use_utf8_names(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_utf8_locale);
    return uselocale(utf8_locale);
}

bool archive_next(Archive *reader, ArchiveEntry **entry, Error *error) {
    locale_t before = use_utf8_names();
    int result = archive_read_next_header(reader, entry);
    bool read = result == ARCHIVE_OK || result == ARCHIVE_WARN;
    bool named = read && archive_entry_pathname(*entry);
    uselocale(before);
    if (result == ARCHIVE_EOF)
        *entry = NULL;
    return result == ARCHIVE_EOF || named ||
           archive_failure(reader, "the archive is cut short or damaged", error);
}

bool archive_take(Archive *reader, size_t size, void *data, Error *error) {
    size_t done = 0;
    la_ssize_t got = 1;
    while (done < size && (got = archive_read_data(reader, (char *)data + done, size - done)) > 0)
        done += (size_t)got;
    /* The checksum is compared only on reading past the end. */
    char beyond;
    if (got <= 0 || archive_read_data(reader, &beyond, 1) != 0)
        return archive_failure(reader, "is cut short or damaged", error);
    return true;
}

bool archive_put(Archive *writer, const char *name, Bytes bytes, Error *error) {
    ArchiveEntry *entry = archive_entry_new();
    if (!entry)
        out_of_memory();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)bytes.size);
    locale_t before = use_utf8_names();
    int result = archive_write_header(writer, entry);
    uselocale(before);
    archive_entry_free(entry);
    return (result >= ARCHIVE_WARN &&
            archive_write_data(writer, bytes.data, bytes.size) == (la_ssize_t)bytes.size &&
            archive_write_finish_entry(writer) == ARCHIVE_OK) ||
           archive_failure(writer, "cannot write", error);
}
