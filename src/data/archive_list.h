/* The members of an archive. */
#pragma once

#include "base/buffer.h"
#include "data/dataset.h"

/* Adds them to `listing`, with links followed. A compressed tar is read to its end, which checks
 * its checksums. Errors name the path. */
bool archive_list(const char *path, Heartbeat heartbeat, Arena *arena, Buffer *listing,
                  Error *error);
