#include "image/mask_alpha.h"

#include "image/id_set.h"

#include <string.h>

static bool is_uniform(LabelMap map) {
    return !memcmp(map.ids, map.ids + 1, (PIXELS(map) - 1) * sizeof *map.ids);
}

static bool shows_a_photograph(LabelMap colours, LabelMap alpha) {
    size_t pairs = 0, changes = 0;
    for (size_t i = 1; i < PIXELS(colours); i++) {
        bool shown = alpha.ids[i] && alpha.ids[i - 1];
        pairs += shown;
        changes += shown && colours.ids[i] != colours.ids[i - 1];
    }
    return 3 * changes > pairs;
}

LabelMap mask_with_alpha(LabelMap colours, LabelMap alpha, Arena *arena) {
    if (is_uniform(alpha))
        return colours;
    if (is_uniform(colours) || shows_a_photograph(colours, alpha))
        return alpha;
    IdSet shown = id_set_new(1 << 24, arena);
    for (size_t i = 0; i < PIXELS(colours); i++)
        if (alpha.ids[i])
            id_set_add(shown, colours.ids[i]);
    bool confused = false;
    for (size_t i = 0; i < PIXELS(colours); i++)
        confused |= !alpha.ids[i] && id_set_has(shown, colours.ids[i]);
    int32_t free_id = 0;
    while (id_set_has(shown, free_id))
        free_id++;
    for (size_t i = 0; confused && i < PIXELS(colours); i++)
        colours.ids[i] = alpha.ids[i] ? colours.ids[i] : free_id;
    return colours;
}
