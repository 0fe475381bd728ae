/* Errors travel upward as values: a function that can fail returns false or NULL and fills an
 * Error. Only main prints it and exits. */
#pragma once

#include <stdbool.h>

/* The values are the programs' exit codes. */
typedef enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2, STATUS_STOPPED = 75 } Status;

typedef struct {
    Status status;
    char message[1024];
} Error;

#define PRINTF_LIKE(index) __attribute__((format(printf, (index), (index) + 1)))

void error_set(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3);

/* Puts "PLACE: " before the message. */
void error_locate(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* For `return fail(error, ...)`. Macros, so that static analysis sees the false. */
#define fail(error, ...) (error_set((error), STATUS_FAILED, __VA_ARGS__), false)
#define fail_usage(error, ...) (error_set((error), STATUS_USAGE, __VA_ARGS__), false)
#define fail_in(error, ...) (error_locate((error), __VA_ARGS__), false)
