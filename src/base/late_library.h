/* Libraries that are loaded when first needed, so that other runs neither need them nor wait for
 * them. They are found as linked ones are, and stay loaded. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *name;
    void *pointer; /* to the function pointer that is to be set */
} LateFunction;

typedef struct {
    const char *soname;
    const LateFunction *functions;
    size_t function_count;
    void (*prepare)(void); /* optional: runs once, after loading */
    bool loaded;
} LateLibrary;

/* Given FUNCTIONS(X, table), which is X(table, NAME) for each name, this defines `table.NAME` with
 * the type that the library's header declares, and `table_library`. */
#define LATE_LIBRARY(table, soname, FUNCTIONS, prepare)                                            \
    static struct { FUNCTIONS(LATE_POINTER, table) }(table);                                       \
    static const LateFunction table##_functions[] = {FUNCTIONS(LATE_FUNCTION, table)};             \
    static LateLibrary table##_library = {soname, table##_functions,                               \
                                          sizeof table##_functions / sizeof(LateFunction),         \
                                          prepare, false}
#define LATE_POINTER(table, name) __typeof__(name) *(name);
#define LATE_FUNCTION(table, name) {#name, &(table).name},

/* Any thread may call it, at any time. */
bool late_library_load(LateLibrary *library, Error *error);
