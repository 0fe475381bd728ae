/* The cells of a table, as people and spreadsheets write them. */
#pragma once

#include "base/arena.h"

/* Whether the cell is the name in any case, with a space or a hyphen for `_`. */
bool cell_spells(const char *cell, const char *name);

/* `separator` is the table's, which tells the decimal mark. */
bool cell_number(const char *cell, char separator, Arena *arena, double *number, Error *error);

bool cell_flag(const char *cell, bool *flag, Error *error);
