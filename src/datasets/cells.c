#include "datasets/cells.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool cell_spells(const char *cell, const char *name) {
    for (; *name; cell++, name++)
        if (tolower((unsigned char)*cell) != *name &&
            !(*name == '_' && (*cell == ' ' || *cell == '-')))
            return false;
    return !*cell;
}

/* Drops the marks between thousands, when a decimal mark of the other kind shows what they are. */
static void drop_grouping(char *text) {
    const char *comma = strrchr(text, ','), *point = strrchr(text, '.');
    if (!comma || !point)
        return;
    char grouping = comma < point ? ',' : '.', *kept = text;
    for (; *text; text++)
        if (*text != grouping || strspn(text + 1, "0123456789") != 3)
            *kept++ = *text;
    *kept = '\0';
}

/* Spreadsheets that write a decimal comma separate with semicolons. The other mark, before exactly
 * three digits, could be either a decimal mark or one between thousands. */
bool cell_number(const char *cell, char separator, Arena *arena, double *number, Error *error) {
    char decimal = separator == ';' ? ',' : '.';
    const char *other = strchr(cell, decimal == ',' ? '.' : ',');
    if (other && !strchr(cell, decimal) && strlen(other) == 4 && other - cell <= 3 && *cell != '0')
        return fail(error,
                    "\"%s\" is ambiguous: write it with '%c' as the decimal mark, and no mark "
                    "between thousands",
                    cell, decimal);
    char *text = arena_printf(arena, "%s", cell), *end;
    drop_grouping(text);
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    *number = strtod(text, &end);
    if (*end || !isfinite(*number))
        return fail(error, "\"%s\" is not a plain number; leave the cell empty if it is unknown",
                    cell);
    return true;
}

bool cell_flag(const char *cell, bool *flag, Error *error) {
    *flag = cell_spells(cell, "true") || cell_spells(cell, "yes") || cell_spells(cell, "1");
    return *flag || cell_spells(cell, "false") || cell_spells(cell, "no") ||
           cell_spells(cell, "0") || fail(error, "\"%s\" must be true or false", cell);
}
