#include "cli/picture_pipe.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "image/sequence.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, WATCH_MILLISECONDS = 100 };

static bool is_ready(const PicturePipe *pipe, int milliseconds) {
    return poll(&(struct pollfd){.fd = pipe->descriptor, .events = POLLIN}, 1, milliseconds) > 0;
}

/* Waits for one byte, and takes up to `most` while they keep coming. */
static bool read_more(PicturePipe *pipe, size_t most, Error *error) {
    while (!pipe->is_abandoned && !is_ready(pipe, WATCH_MILLISECONDS))
        continue;
    Buffer *waiting = &pipe->waiting;
    for (size_t end = waiting->size + most;
         waiting->size < end && !pipe->has_ended && is_ready(pipe, 0);) {
        size_t asked = MIN(end - waiting->size, (size_t)READ_BYTES);
        ssize_t got = read(pipe->descriptor, buffer_extend(waiting, asked), asked);
        waiting->size -= asked - (size_t)MAX(got, 0);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail(error, "cannot be read: %s", strerror(errno));
        pipe->has_ended = !got;
    }
    return true;
}

static void drop(Buffer *waiting, size_t count) {
    if (count)
        memmove(waiting->data, waiting->data + count, waiting->size -= count);
}

/* Plain PNM ends in white space, and cameras pad their JPEGs with zeros. */
static void drop_padding(Buffer *waiting) {
    size_t count = 0;
    while (count < waiting->size &&
           (!waiting->data[count] || isspace((unsigned char)waiting->data[count])))
        count++;
    drop(waiting, count);
}

bool pipe_next_picture(PicturePipe *pipe, Arena *arena, Bytes *picture, Error *error) {
    Buffer *waiting = &pipe->waiting;
    size_t bytes = 0;
    *picture = (Bytes){0};
    while (!pipe->is_abandoned) {
        if (pipe->has_begun)
            drop_padding(waiting);
        if (!bytes && !sequence_picture_bytes(buffer_bytes(waiting), &bytes, error))
            return false;
        if (MAX(bytes, waiting->size) > LIMIT_MEMBER_BYTES)
            return fail(error, "is larger than the limit of %d MB", LIMIT_MEMBER_BYTES >> 20);
        bool is_whole = bytes && bytes <= waiting->size;
        if (is_whole || pipe->has_ended) {
            picture->size = is_whole ? bytes : waiting->size;
            if (picture->size)
                picture->data = arena_copy(arena, waiting->data, picture->size, 1);
            drop(waiting, picture->size);
            pipe->has_begun = true;
            break;
        }
        /* Doubling keeps the searches for the picture's end linear in all. */
        size_t unsure = CLAMP(waiting->size, (size_t)READ_BYTES, (size_t)LIMIT_MEMBER_BYTES / 16);
        if (!read_more(pipe, bytes ? bytes - waiting->size : unsure, error))
            return false;
    }
    return true;
}
