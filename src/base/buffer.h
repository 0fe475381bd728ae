/* Bytes or text that grow in an arena: `Buffer text = {.arena = arena};`. */
#pragma once

#include "base/arena.h"

typedef struct {
    Arena *arena;
    char *data; /* followed by a NUL, once anything was appended */
    size_t size, capacity;
} Buffer;

/* Adds `size` bytes for the caller to fill, and returns them. */
void *buffer_extend(Buffer *buffer, size_t size);
void buffer_append(Buffer *buffer, const void *data, size_t size);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

static inline Bytes buffer_bytes(const Buffer *buffer) {
    return (Bytes){buffer->data, buffer->size};
}
