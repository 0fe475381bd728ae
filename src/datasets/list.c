#include "datasets/import.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "data/names.h"
#include "datasets/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first kinds are the parts that are files. */
typedef enum {
    COLUMN_KEY = PART_COUNT,
    COLUMN_NUMBER,
    COLUMN_TEXT,
    COLUMN_LIST,
    COLUMN_FLAG,
    COLUMN_OTHER
} ColumnKind;

typedef struct {
    const char *name;
    int kind;
} Column;

static const Column KNOWN_COLUMNS[] = {
    {"photo", PART_PHOTO},           {"photograph", PART_PHOTO},    {"image", PART_PHOTO},
    {"depth", PART_DEPTH},           {"mask", PART_SEGMENTS},       {"segments", PART_SEGMENTS},
    {"seg", PART_SEGMENTS},          {"key", COLUMN_KEY},           {"fx", COLUMN_NUMBER},
    {"fy", COLUMN_NUMBER},           {"cx", COLUMN_NUMBER},         {"cy", COLUMN_NUMBER},
    {"depth_scale", COLUMN_NUMBER},  {"void", COLUMN_NUMBER},       {"horizon", COLUMN_NUMBER},
    {"mean_depth", COLUMN_NUMBER},   {"depth_rank", COLUMN_NUMBER}, {"kind", COLUMN_TEXT},
    {"stage", COLUMN_TEXT},          {"scene", COLUMN_TEXT},        {"frame", COLUMN_TEXT},
    {"order", COLUMN_LIST},          {"sky", COLUMN_LIST},          {"ground", COLUMN_LIST},
    {"points", COLUMN_LIST},         {"relative", COLUMN_FLAG},     {"depth_unit", COLUMN_TEXT},
    {"view_degrees", COLUMN_NUMBER},
};

typedef struct {
    const char *place; /* "list.csv: row 3" */
    const char *key, *paths[PART_COUNT];
    const json_t *notes;
} ListedSample;

typedef LIST(ListedSample) Listing;

/* "Mean depth" is mean_depth. */
static bool spells(const char *cell, const char *name) {
    for (; *name; cell++, name++)
        if (tolower((unsigned char)*cell) != *name &&
            !(*name == '_' && (*cell == ' ' || *cell == '-')))
            return false;
    return !*cell;
}

static Column column_named(const char *cell) {
    for (size_t i = 0; i < COUNT_OF(KNOWN_COLUMNS); i++)
        if (spells(cell, KNOWN_COLUMNS[i].name))
            return KNOWN_COLUMNS[i];
    return (Column){cell, COLUMN_OTHER};
}

static bool names_photo(const char *cell) {
    return column_named(cell).kind == PART_PHOTO;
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
static bool parse_number(const char *cell, char separator, Arena *arena, json_t **value,
                         Error *error) {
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
    double number = strtod(text, &end);
    if (*end || !isfinite(number))
        return fail(error, "\"%s\" is not a plain number; leave the cell empty if it is unknown",
                    cell);
    bool whole = number == floor(number) && fabs(number) < 1e15;
    *value = json_keep(arena, whole ? json_integer((json_int_t)number) : json_real(number));
    return true;
}

static bool parse_flag(const char *cell, json_t **value, Error *error) {
    bool set = spells(cell, "true") || spells(cell, "yes") || spells(cell, "1");
    *value = json_boolean(set);
    return set || spells(cell, "false") || spells(cell, "no") || spells(cell, "0") ||
           fail(error, "\"%s\" must be true or false", cell);
}

static bool parse_field(Column column, const char *cell, char separator, Arena *arena,
                        json_t **value, Error *error) {
    if (column.kind == COLUMN_NUMBER)
        return parse_number(cell, separator, arena, value, error);
    if (column.kind == COLUMN_FLAG)
        return parse_flag(cell, value, error);
    *value = NULL;
    if (column.kind == COLUMN_LIST) {
        const char *list = *cell == '[' ? cell : arena_printf(arena, "[%s]", cell);
        *value = json_parse((Bytes){list, strlen(list)}, arena, error);
        return *value != NULL;
    }
    if (column.kind == COLUMN_OTHER)
        *value = json_parse((Bytes){cell, strlen(cell)}, arena, error);
    if (!*value)
        *value = json_keep(arena, json_string(cell));
    return true;
}

/* Relative to the list. A list made on Windows has backslashes. */
static const char *resolve(const char *cell, const char *list, Arena *arena) {
    int folder_length = *cell == '/' ? 0 : (int)(path_base(list) - list);
    char *path = arena_printf(arena, "%.*s%s", folder_length, list, cell);
    if (strchr(cell, '\\') && access(path, F_OK))
        for (char *slash = path + folder_length; (slash = strchr(slash, '\\'));)
            *slash = '/';
    return path;
}

/* R and pandas may write a missing value so. A key, a scene or a user's own column may mean it. */
static bool is_missing(Column column, const char *cell) {
    bool is_free_text =
        column.kind == COLUMN_KEY || column.kind == COLUMN_OTHER || !strcmp(column.name, "scene");
    return !*cell ||
           (!is_free_text && (spells(cell, "na") || spells(cell, "n/a") || spells(cell, "nan")));
}

static bool read_row(const char *path, const Table *table, const TableRow *row, Arena *arena,
                     ListedSample *listed, Error *error) {
    json_t *notes = json_keep(arena, json_object()), *value;
    listed->notes = notes;
    for (size_t i = 0; i < row->cells.count; i++) {
        const char *cell = row->cells.items[i];
        Column column = column_named(table_cell(&table->header, i));
        /* An unnamed first column is the row index that pandas and R write. */
        if (is_missing(column, cell) || (!*column.name && i == 0))
            continue;
        if (!*column.name)
            return fail(error, "\"%s\" is in column %zu, which has no name in the header", cell,
                        i + 1);
        if (column.kind < PART_COUNT)
            listed->paths[column.kind] = resolve(cell, path, arena);
        else if (column.kind == COLUMN_KEY)
            listed->key = cell;
        else if (parse_field(column, cell, table->separator, arena, &value, error))
            json_object_set(notes, column.name, value);
        else
            return fail_in(error, "column %s", column.name);
    }
    return listed->paths[PART_PHOTO] || fail(error, "names no photograph");
}

static bool check_header(const TableRow *header, Error *error) {
    if (!header->number)
        return fail(error, "has no header row with a column named photo");
    for (size_t i = 0; i < header->cells.count; i++) {
        Column column = column_named(header->cells.items[i]);
        for (size_t j = 0; *column.name && j < i; j++) {
            Column earlier = column_named(header->cells.items[j]);
            if (!strcmp(earlier.name, column.name) ||
                (column.kind < PART_COUNT && earlier.kind == column.kind))
                return fail(error, "columns %zu and %zu are both %s", j + 1, i + 1, column.name);
        }
    }
    return true;
}

static bool read_list(const char *path, Arena *arena, Listing *listing, Error *error) {
    Bytes file;
    Table table;
    if (!file_read(path, LIMIT_MEMBER_BYTES, arena, &file, error))
        return false;
    if (!table_parse(file, names_photo, arena, &table, error) ||
        !check_header(&table.header, error))
        return fail_in(error, "%s", path);
    if (!table.rows.count)
        return fail(error, "%s: has no rows below its header", path);
    for (const TableRow *row = table.rows.items; row < table.rows.items + table.rows.count; row++) {
        ListedSample listed = {.place = arena_printf(arena, "%s: row %zu", path, row->number)};
        if (!read_row(path, &table, row, arena, &listed, error))
            return fail_in(error, "%s", listed.place);
        PUSH(arena, *listing, listed);
    }
    return true;
}

/* A key that is not given is the photograph's path, less its suffix and the folders that all share.
 */
static bool assign_keys(Listing listing, Arena *arena, Error *error) {
    const char **names = NEW(arena, const char *, listing.count);
    size_t shared = SIZE_MAX;
    for (size_t i = 0; i < listing.count; i++) {
        names[i] = name_normalise(listing.items[i].paths[PART_PHOTO], arena);
        size_t length = 0;
        for (size_t at = 0; at < shared && names[i][at] && names[i][at] == names[0][at]; at++)
            length = names[i][at] == '/' ? at + 1 : length;
        shared = length;
    }
    json_t *rows = json_keep(arena, json_object());
    for (size_t i = 0; i < listing.count; i++) {
        ListedSample *listed = &listing.items[i];
        const char *name = names[i] + shared;
        while (name_escapes(name))
            name = strchr(name, '/') + 1;
        if (!listed->key)
            listed->key = path_stem(name, arena);
        const json_t *earlier = json_object_get(rows, listed->key);
        if (earlier)
            return fail(
                error, "%s: has the key \"%s\", as has %s; a column named key can tell them apart",
                listed->place, listed->key, listing.items[json_integer_value(earlier)].place);
        json_object_set_new_nocheck(rows, listed->key, json_integer((json_int_t)i));
    }
    return true;
}

static bool make_listed(const void *context, size_t index, Arena *arena, NewSample *sample,
                        Error *error) {
    ListedSample listed = ((const ListedSample *)context)[index];
    sample->key = listed.key;
    for (int part = 0; part < PART_COUNT; part++)
        if (listed.paths[part] && !import_file(listed.paths[part], part, arena, sample, error))
            return fail_in(error, "%s", listed.place);
    if (json_object_size(listed.notes))
        sample->files[PART_NOTES] = notes_file(listed.notes, arena);
    listed.paths[PART_NOTES] = "its fields";
    return import_verify(sample, listed.paths, arena, error) || fail_in(error, "%s", listed.place);
}

bool import_list(const ImportSettings *settings, Arena *arena, Import *import, Error *error) {
    Listing listing = {0};
    for (size_t i = 0; i < settings->source_count; i++)
        if (!read_list(settings->sources[i], arena, &listing, error))
            return false;
    *import = (Import){listing.count, make_listed, listing.items, NULL};
    return assign_keys(listing, arena, error);
}
