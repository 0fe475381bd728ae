#include "base/buffer.h"

#include "base/numeric.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *buffer_extend(Buffer *buffer, size_t size) {
    size_t start = buffer->size;
    if (size >= buffer->capacity - start) {
        size_t capacity = MAX(2 * buffer->capacity, start + size + 1);
        char *data = NEW(buffer->arena, char, capacity);
        if (start)
            memcpy(data, buffer->data, start);
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + start;
}

void buffer_append(Buffer *buffer, const void *data, size_t size) {
    void *room = buffer_extend(buffer, size);
    if (size)
        memcpy(room, data, size);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = buffer_extend(buffer, size);
    va_start(arguments, format);
    vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
}
