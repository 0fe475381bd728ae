/* What -o names: a folder, one file, or standard output. */
#pragma once

#include "cli/client.h"
#include "cli/wanted_files.h"

typedef struct {
    const char *path;
    enum { TO_FOLDER, TO_FILE, TO_STANDARD_OUTPUT } kind;
} Destination;

/* Also chooses the files to write there. `lists` are the values of --write. */
bool destination_choose(const Task *task, const char *path, TextList lists, Arena *arena,
                        Destination *destination, WantedFiles *files, Error *error);

/* Before any work: makes its folder, and checks that writing would lose nothing. `inputs` is NULL
 * for the frames of a video. */
bool destination_claim(Destination destination, const Dataset *inputs,
                       const ClientSettings *settings, Arena *arena, Error *error);

/* Where one of a sample's files goes, also for messages. */
const char *destination_name(Destination destination, const char *key, const WantedFile *wanted,
                             Arena *arena);
bool destination_write(Destination destination, const char *key, const WantedFile *wanted,
                       Bytes file, Arena *arena, Error *error);
