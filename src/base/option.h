/* The description of a command-line option. One table serves the parser and --help. */
#pragma once

#include "base/arena.h"

typedef enum {
    OPTION_FLAG,   /* bool */
    OPTION_INT,    /* int, from `least` to `most` */
    OPTION_REAL,   /* double, from `least` to `most` */
    OPTION_TEXT,   /* const char * */
    OPTION_CHOICE, /* int: the place of the word in `value`, which reads "a|b|c" */
    OPTION_TEXTS,  /* TextList: an item each time that it is given */
    OPTION_CUSTOM, /* whatever `parse` writes */
} OptionKind;

typedef LIST(const char *) TextList;

/* A table ends with a zeroed Option. */
typedef struct {
    const char *name, *value, *help;
    OptionKind kind;
    size_t offset; /* of its field, in the settings that the table describes */
    double least, most;
    char letter;
    bool accumulates; /* `parse` adds to its field, so the option may be given again */
    bool (*parse)(const char *text, void *field, Arena *arena, Error *error);
} Option;
