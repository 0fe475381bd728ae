/* CSV as spreadsheets save it. */
#pragma once

#include "base/arena.h"

typedef struct {
    size_t number; /* as a spreadsheet numbers it */
    LIST(const char *) cells;
} TableRow;

typedef struct {
    char separator;
    TableRow header;
    LIST(TableRow) rows; /* without the empty ones */
} Table;

/* The header is the first row to have a cell that `marks_header` accepts, and it gives the
 * separator: a comma, a semicolon, a tab or a bar. Cells lose the space around them. Leaves the
 * header empty if there is none. */
bool table_parse(Bytes file, bool (*marks_header)(const char *cell), Arena *arena, Table *table,
                 Error *error);

/* "" past the row's end. */
static inline const char *table_cell(const TableRow *row, size_t column) {
    return column < row->cells.count ? row->cells.items[column] : "";
}
