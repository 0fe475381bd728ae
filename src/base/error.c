#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void error_locate(Error *error, const char *format, ...) {
    /* Half the room at most, so that a long path cannot push out the cause. */
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    Error cause = *error;
    error_set(error, cause.status, "%s: %s", place, cause.message);
}
