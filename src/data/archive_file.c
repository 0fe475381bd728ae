#include "data/archive_file.h"

#include "base/numeric.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { SMALLEST_READ = 1 << 11, LARGEST_READ = 1 << 17, TAR_BLOCK = 512 };

typedef struct {
    int descriptor;
    gzFile gzip; /* libarchive's own inflater never compares the checksum */
    int64_t position, size;
    size_t next_read;
    bool padded;
    char block[LARGEST_READ];
} Input;

/* libarchive's own file reader takes 64 kB at each header, which for small members is the whole
 * archive. Here reads start small after a seek, and grow while they follow one another. */
static la_ssize_t read_plain(Archive *archive, Input *input) {
    ssize_t got = pread(input->descriptor, input->block, input->next_read, input->position);
    if (got < 0)
        archive_set_error(archive, errno, "%s", strerror(errno));
    input->next_read = MIN(2 * input->next_read, (size_t)LARGEST_READ);
    return got;
}

static la_ssize_t read_gzip(Archive *archive, Input *input) {
    int got = gzread(input->gzip, input->block, sizeof input->block), code;
    gzerror(input->gzip, &code);
    if (code == Z_OK)
        return got;
    archive_set_error(archive, EIO, "gzip: %s",
                      code == Z_BUF_ERROR ? "unexpected end"
                      : code == Z_ERRNO   ? strerror(errno)
                                          : zError(code));
    return -1;
}

static la_ssize_t read_input(Archive *archive, void *context, const void **data) {
    Input *input = context;
    *data = input->block;
    la_ssize_t got = (input->gzip ? read_gzip : read_plain)(archive, input);
    input->position += MAX(got, 0);
    if (got || input->padded || archive_filter_count(archive) > 1 || !archive_is_tar(archive))
        return got;
    /* The zeros after a tar's end mark need not fill their last block. */
    input->padded = true;
    memset(input->block, 0, TAR_BLOCK);
    return (TAR_BLOCK - input->position % TAR_BLOCK) % TAR_BLOCK;
}

static la_int64_t seek_input(Archive *archive, void *context, la_int64_t offset, int whence) {
    (void)archive;
    Input *input = context;
    int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_END ? input->size : input->position;
    input->position = origin + CLAMP(offset, -origin, input->size - origin);
    input->next_read = SMALLEST_READ;
    return input->position;
}

static la_int64_t skip_input(Archive *archive, void *context, la_int64_t size) {
    int64_t before = ((Input *)context)->position;
    return seek_input(archive, context, size, SEEK_CUR) - before;
}

static void close_input(void *context) {
    Input *input = context;
    if (input->gzip)
        gzclose(input->gzip);
    else
        close(input->descriptor);
}

static bool open_input(const char *path, Input *input, ArchiveFile *file, Error *error) {
    enum { ZIP_HEADER = 30, ZIP_NAME_LENGTH = 26, ZIP_EXTRA_LENGTH = 28 };
    struct stat status;
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input->descriptor < 0 || fstat(input->descriptor, &status))
        return fail(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "is not a regular file");
    input->size = status.st_size;
    uint8_t start[ZIP_HEADER] = {0};
    if (pread(input->descriptor, start, sizeof start, 0) < 0)
        return fail(error, "%s", strerror(errno));
    if (!memcmp(start, "PK\3\4", 4))
        file->zip_start = ZIP_HEADER + start[ZIP_NAME_LENGTH] + start[ZIP_EXTRA_LENGTH] +
                          256 * (start[ZIP_NAME_LENGTH + 1] + start[ZIP_EXTRA_LENGTH + 1]);
    if (!memcmp(start, "\x1f\x8b", 2)) {
        input->gzip = gzdopen(input->descriptor, "rb");
        if (!input->gzip)
            out_of_memory();
        gzbuffer(input->gzip, LARGEST_READ / 2);
    }
    return true;
}

static bool open_reader(Input *input, ArchiveFile *file, Error *error) {
    Archive *reader = file->reader;
    archive_read_support_filter_zstd(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_format_tar(reader);
    archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
    if (!input->gzip) {
        archive_read_support_format_zip_seekable(reader);
        archive_read_set_seek_callback(reader, seek_input);
    }
    if (archive_read_open2(reader, input, NULL, read_input, input->gzip ? NULL : skip_input,
                           NULL) != ARCHIVE_OK)
        return fail(error, "is not a tar or zip archive, or is cut short or damaged");
    file->compressed = input->gzip || archive_filter_count(reader) > 1;
    return true;
}

const ArchiveFile *archive_file_open(const char *path, Arena *arena, Error *error) {
    Input *input = NEW_ZERO(arena, Input, 1);
    input->descriptor = -1;
    input->next_read = SMALLEST_READ;
    arena_defer(arena, close_input, input);
    ArchiveFile *file = NEW_ZERO(arena, ArchiveFile, 1);
    file->reader = archive_reader_new(arena);
    if (open_input(path, input, file, error) && open_reader(input, file, error))
        return file;
    error_locate(error, "%s", path);
    return NULL;
}
