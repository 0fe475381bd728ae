/* What the library does to live in another program's process. */
#include "api/handles.h"

#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>

/* A child has only the thread that forked, but libgomp would go on waiting there for that thread's
 * idle workers. Once they are dismissed, parent and child each start new ones when they need them.
 */
static void dismiss_workers(void) {
    omp_pause_resource_all(omp_pause_soft);
}

/* On loading, since the workers may be those of the host's own parallel regions. */
__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(dismiss_workers, NULL, NULL);
}

bool api_call(bool (*work)(void *context, Error *error), void *context, strata_error *error) {
    Error own;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), hosts = uselocale(plain);
    bool done = plain ? guarded(work, context, &own) : fail(&own, OUT_OF_MEMORY);
    uselocale(hosts);
    if (plain)
        freelocale(plain);
    if (!done && error)
        snprintf(error->message, sizeof error->message, "%s", own.message);
    return done;
}
