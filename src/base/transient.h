/* Hidden files and folders that must not outlive their process: the drafts of its outputs.
 *
 * A signal that ends the program removes them first. One that was killed outright leaves them
 * unlocked, which is how a later program knows them for abandoned. */
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef struct Transient {
    char path[PATH_MAX]; /* empty once it is gone */
    int descriptor;      /* for a file, open to read and write */
    struct Transient *previous, *next;
} Transient;

typedef enum { TRANSIENT_FILE, TRANSIENT_FOLDER } TransientKind;

/* Makes one in `folder`; it must then stay in place in memory. These two set errno on failure. */
bool transient_make(Transient *transient, const char *folder, TransientKind kind);
/* Closes a file and renames it, so that it stays. */
bool transient_keep(Transient *transient, const char *path);
/* Removes it, with all that it holds, unless it was kept. */
void transient_remove(Transient *transient);

/* For a program that a signal is about to end. Other threads then block in these calls. */
void transients_remove_all(void);
/* Between these calls, which nest, such a signal waits. */
void transients_hold_signals(void);
void transients_release_signals(void);

/* On some shared file systems a lock shows only on its own host. */
typedef enum { OF_THIS_HOST, OF_ANY_HOST } TransientScope;
void transients_remove_abandoned(const char *folder, TransientScope scope);
