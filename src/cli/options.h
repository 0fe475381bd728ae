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
    const Option *option;
    const char *text;
} GivenOption;

typedef struct {
    size_t count;
    const char **words; /* what is not an option */
    LIST(GivenOption) given;
    bool wants_help, wants_version;
} Arguments;

/* Parses GNU options from argv[1] on into the groups' settings. */
bool options_parse(const Command *command, int argc, char **argv, Arena *arena,
                   Arguments *arguments, Error *error);

/* Answers --help or --version on standard output, and returns whether either was asked for. */
bool options_answer(const Command *command, const Arguments *arguments);

/* Changes when a setting of the group does, however the options were ordered or spelled. */
uint64_t options_fingerprint(const OptionGroup *group, const Arguments *arguments);

/* Bytes from "500M", "2G", "1.5GiB" or a plain number, into a size_t. For Option.parse. */
bool option_parse_size(const char *text, void *field, Arena *arena, Error *error);

/* Seconds from a plain number or Slurm's M:S, H:M:S, D-H, D-H:M and D-H:M:S, into a double. */
bool option_parse_duration(const char *text, void *field, Arena *arena, Error *error);

typedef bool Program(int argc, char **argv, Arena *arena, Error *error);

/* Prints the error, unless its message is empty. */
void program_complain(const char *name, const Error *error);

/* Runs a program under a guard, complains if it fails, and gives the exit code. */
int program_run(const char *name, Program *program, int argc, char **argv);
