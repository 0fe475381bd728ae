#include "base/late_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool load(LateLibrary *library, Error *error) {
    void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
    bool found = handle;
    for (size_t i = 0; found && i < library->function_count; i++) {
        void *address = dlsym(handle, library->functions[i].name);
        memcpy(library->functions[i].pointer, &address, sizeof address);
        found = address;
    }
    if (!found)
        return fail(error, "reading it needs %s, which cannot be loaded: %s", library->soname,
                    dlerror());
    if (library->prepare)
        library->prepare();
    return true;
}

bool late_library_load(LateLibrary *library, Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool loaded = library->loaded = library->loaded || load(library, error);
    pthread_mutex_unlock(&lock);
    return loaded;
}
