#include "tasks/tally.h"

#include <math.h>
#include <string.h>

/* The place of the first counter whose name is not before `name`. */
static size_t place_of(const Tally *tally, const char *name) {
    size_t low = 0, high = tally->counters.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(tally->counters.items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double *cells_at(const Tally *tally, size_t place, const char *name) {
    bool found = place < tally->counters.count && !strcmp(tally->counters.items[place].name, name);
    return found ? tally->counters.items[place].cells : NULL;
}

const double *tally_find(const Tally *tally, const char *name) {
    return cells_at(tally, place_of(tally, name), name);
}

double *tally_cells(Tally *tally, const char *name, size_t count) {
    size_t place = place_of(tally, name);
    double *cells = cells_at(tally, place, name);
    if (cells)
        return cells;
    Counter counter = {arena_printf(tally->arena, "%s", name), count,
                       NEW_ZERO(tally->arena, double, count)};
    PUSH(tally->arena, tally->counters, counter);
    Counter *slot = &tally->counters.items[place];
    memmove(slot + 1, slot, (tally->counters.count - 1 - place) * sizeof *slot);
    *slot = counter;
    return counter.cells;
}

void tally_observe(Tally *tally, const char *name, double sum, double count) {
    double *cells = tally_cells(tally, name, 2);
    cells[0] += sum;
    cells[1] += count;
}

double tally_mean(const Tally *tally, const char *name) {
    const double *cells = tally_find(tally, name);
    return cells && cells[1] > 0 ? cells[0] / cells[1] : NAN;
}

void tally_merge(Tally *total, const Tally *part) {
    for (size_t i = 0; i < part->counters.count; i++) {
        const Counter *counter = &part->counters.items[i];
        double *cells = tally_cells(total, counter->name, counter->count);
        for (size_t cell = 0; cell < counter->count; cell++)
            cells[cell] += counter->cells[cell];
    }
}
