/* The one option parser, and the one way that a program starts and ends. */
#pragma once

#include "base/option.h"

#include <stdio.h>

typedef struct {
    const char *heading; /* for --help; may be NULL */
    const Option *options;
    void *settings;
} OptionGroup;

typedef struct {
    const char *usage;   /* after "Usage: "; may have several lines */
    const char *about;   /* a paragraph */
    const char *example; /* one or more commands */
    const OptionGroup *groups;
    size_t group_count;
} Command;

typedef struct {
    size_t count;
    const char **words; /* what is not an option */
    bool wants_help, wants_version;
} Arguments;

/* Parses GNU options from argv[1] on into the groups' settings. */
bool options_parse(const Command *command, int argc, char **argv, Arena *arena,
                   Arguments *arguments, Error *error);

/* Answers --help or --version on standard output, and returns whether either was asked for. */
bool options_answer(const Command *command, const Arguments *arguments);

/* Bytes from "500M", "2G", "1.5GiB" or a plain number, into a size_t. For Option.parse. */
bool option_parse_size(const char *text, void *field, Arena *arena, Error *error);

typedef bool Program(int argc, char **argv, Arena *arena, Error *error);

/* Runs a program under a guard, prints its error unless that is empty, and gives the exit code. */
int program_run(const char *name, Program *program, int argc, char **argv);
