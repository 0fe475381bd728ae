/* JSON objects on standard output, for a program or for a person. */
#pragma once

#include "data/json.h"

void print_json(const json_t *value, Arena *arena);

/* A field a line, with a nested object's fields indented. `beside`, which may be NULL, fills a
 * second column. */
void print_fields(const json_t *object, const json_t *beside, Arena *arena);
