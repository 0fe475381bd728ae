#include "cli/client.h"

#include "base/input_limits.h"
#include "base/numeric.h"

#include <stdlib.h>
#include <string.h>

static bool parse_anchor(const char *text, void *field, Arena *arena, Error *error) {
    double numbers[3];
    const char *at = text;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end;
        numbers[i] = strtod(at, &end);
        if (end == at || !isfinite(numbers[i]) || *end != (i + 1 < COUNT_OF(numbers) ? ',' : '\0'))
            return fail(error, "'%s' is not X,Y,METRES", text);
        at = end + 1;
    }
    if (numbers[2] <= 0)
        return fail(error, "in '%s' the distance is not positive", text);
    ClientSettings *settings = field;
    PUSH(arena, settings->anchors, (strata_anchor){numbers[0], numbers[1], numbers[2]});
    return true;
}

#define FIELD(name) .offset = offsetof(ClientSettings, name)

/* The ranges of the camera's options shut out values that are plainly in another unit. */
const TaskOption CLIENT_OPTIONS[] = {
    {NULL,
     {"model", "MODEL", "a model's file, or light (default: the shipped neural model)", OPTION_TEXT,
      FIELD(model_path), .letter = 'm'}},
    {NULL,
     {"tokens", "N",
      "neural: patches of the photograph, for more detail or less time (default 300)", OPTION_INT,
      FIELD(tokens), LEAST_TOKENS, LIMIT_TOKENS}},
    {"order",
     {"auto", NULL, "find the segments, even where a mask came with the image", OPTION_FLAG,
      FIELD(finds_segments)}},
    {"order edges",
     {"detail", "D", "of the segments it finds: from -1 (coarser) to 1 (finer); default 0",
      OPTION_REAL, FIELD(detail), -1, 1}},
    {"depth scale",
     {"focal", "PIXELS", "the focal length (default: from the sample's JSON, EXIF or the model)",
      OPTION_REAL, FIELD(focal), 1, 1e7}},
    {"depth scale",
     {"focal-35mm", "MM", "the same as a 35 mm equivalent", OPTION_REAL, FIELD(focal_35mm),
      LEAST_FOCAL_35MM, LIMIT_FOCAL_35MM}},
    {"depth scale",
     {"fov", "DEGREES", "the same as a horizontal field of view", OPTION_REAL, FIELD(field_of_view),
      LEAST_VIEW_DEGREES, LIMIT_VIEW_DEGREES}},
    {"depth",
     {"anchor", "X,Y,METRES", "fit the result to a known depth at a pixel; may be repeated",
      OPTION_CUSTOM, .accumulates = true, .parse = parse_anchor}},
    {"scale",
     {"object-size", "METRES", "also give the size in pixels to expect of such an object",
      OPTION_REAL, FIELD(object_size), 1e-6, 1e6}},
    {0},
};

static bool applies(const TaskOption *row, const Task *task) {
    return !task || task == &ALL_TASKS || !row->tasks || strstr(row->tasks, task->name);
}

const Option *options_of_task(const TaskOption *table, const Task *task, Arena *arena) {
    LIST(Option) options = {0};
    for (const TaskOption *row = table; row->option.name; row++)
        if (applies(row, task))
            PUSH(arena, options, row->option);
    PUSH(arena, options, (Option){0});
    return options.items;
}
