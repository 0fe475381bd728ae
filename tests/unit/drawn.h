/* Masks for tests: drawn as text, or at random. */
#pragma once

#include "regions/graph.h"
#include "unit.h"

enum { DRAWN_VOID = '.' };

/* Rows are parted by spaces; each character is its own id, and becomes `zoom` x `zoom` pixels. */
static inline LabelMap drawn_mask(const char *text, int zoom, Arena *arena) {
    int columns = (int)strcspn(text, " "), rows = (int)(strlen(text) + 1) / (columns + 1);
    LabelMap mask = label_map_new(arena, columns * zoom, rows * zoom);
    for (int y = 0; y < mask.height; y++)
        for (int x = 0; x < mask.width; x++)
            mask.ids[y * mask.width + x] = (unsigned char)text[y / zoom * (columns + 1) + x / zoom];
    return mask;
}

/* Blots with large ids, some of them DRAWN_VOID. */
static inline LabelMap random_mask(Random *random, Arena *arena) {
    LabelMap mask =
        label_map_new(arena, 1 + (int)random_below(random, 40), 1 + (int)random_below(random, 20));
    size_t ids = 2 + random_below(random, 300) % (1 + random_below(random, 300));
    double fresh = square(random_between(random, 0, 1));
    for (size_t i = 0; i < PIXELS(mask); i++) {
        size_t back = random_below(random, 2) ? 1 : (size_t)mask.width;
        mask.ids[i] = i < back || random_between(random, 0, 1) < fresh
                          ? DRAWN_VOID + 4099 * (int32_t)random_below(random, ids)
                          : mask.ids[i - back];
    }
    return mask;
}
