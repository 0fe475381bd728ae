#include "datasets/import.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "data/names.h"
#include "datasets/captures/map_file.h"
#include "datasets/cells.h"
#include "datasets/table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first kinds are the parts that are files. */
typedef enum {
    COLUMN_KEY = PART_COUNT,
    COLUMN_VALIDITY,
    COLUMN_HOLDS,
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
    {"photo", PART_PHOTO},
    {"photograph", PART_PHOTO},
    {"image", PART_PHOTO},
    {"depth", PART_DEPTH},
    {"mask", PART_SEGMENTS},
    {"segments", PART_SEGMENTS},
    {"seg", PART_SEGMENTS},
    {"key", COLUMN_KEY},
    {"fx", COLUMN_NUMBER},
    {"fy", COLUMN_NUMBER},
    {"cx", COLUMN_NUMBER},
    {"cy", COLUMN_NUMBER},
    {"depth_scale", COLUMN_NUMBER},
    {"void", COLUMN_NUMBER},
    {"horizon", COLUMN_NUMBER},
    {"mean_depth", COLUMN_NUMBER},
    {"depth_rank", COLUMN_NUMBER},
    {"kind", COLUMN_TEXT},
    {"stage", COLUMN_TEXT},
    {"scene", COLUMN_TEXT},
    {"frame", COLUMN_TEXT},
    {"order", COLUMN_LIST},
    {"sky", COLUMN_LIST},
    {"ground", COLUMN_LIST},
    {"points", COLUMN_LIST},
    {"relative", COLUMN_FLAG},
    {"depth_unit", COLUMN_TEXT},
    {"view_degrees", COLUMN_NUMBER},
    {"depth_mask", COLUMN_VALIDITY},
    {"holds", COLUMN_HOLDS},
};

static Column column_named(const char *cell) {
    for (size_t i = 0; i < COUNT_OF(KNOWN_COLUMNS); i++)
        if (cell_spells(cell, KNOWN_COLUMNS[i].name))
            return KNOWN_COLUMNS[i];
    return (Column){cell, COLUMN_OTHER};
}

/* One CSV file being read. */
typedef struct {
    const char *path;
    Table table;
    const Conversion *conversion; /* from the options */
    /* In a table of points each row is one: these are its columns of x, y and the depth. */
    bool of_points, in_metres;
    size_t point_columns[3];
} List;

static bool find_column(const Table *table, const char *name, size_t *column) {
    for (*column = 0; *column < table->header.cells.count; ++*column)
        if (cell_spells(table->header.cells.items[*column], name))
            return true;
    return false;
}

static bool is_sky(const char *cell) {
    return cell_spells(cell, "sky") || cell_spells(cell, "inf") || cell_spells(cell, "infinity");
}

/* A list of maps may have columns x and y of its own, so `depth` counts only if it holds no file.
 */
static void find_point_columns(List *list) {
    const Table *table = &list->table;
    size_t *columns = list->point_columns, depth;
    bool has_depth = find_column(table, "depth", &depth), names_files = false;
    for (size_t i = 0; has_depth && i < table->rows.count; i++)
        names_files |= name_is_of_map(table_cell(&table->rows.items[i], depth));
    list->in_metres =
        find_column(table, "metres", &columns[2]) || find_column(table, "meters", &columns[2]);
    list->of_points = !names_files && find_column(table, "x", &columns[0]) &&
                      find_column(table, "y", &columns[1]) &&
                      (list->in_metres || find_column(table, "depth", &columns[2]));
}

static bool names_photo(const char *cell) {
    return column_named(cell).kind == PART_PHOTO;
}

static bool parse_field(Column column, const char *cell, char separator, Arena *arena,
                        json_t **value, Error *error) {
    if (column.kind == COLUMN_NUMBER) {
        double number;
        if (!cell_number(cell, separator, arena, &number, error))
            return false;
        bool whole = number == floor(number) && fabs(number) < 1e15;
        *value = json_keep(arena, whole ? json_integer((json_int_t)number) : json_real(number));
        return true;
    }
    if (column.kind == COLUMN_FLAG) {
        bool flag, known = cell_flag(cell, &flag, error);
        *value = json_boolean(flag);
        return known;
    }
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
    return !*cell || (!is_free_text && (cell_spells(cell, "na") || cell_spells(cell, "n/a") ||
                                        cell_spells(cell, "nan")));
}

static bool read_measure(const char *cell, int *holds, Error *error) {
    static const char *const NAMES[] = {[MEASURE_DEPTH] = "depth", "range", "disparity"};
    for (*holds = 0; *holds < (int)COUNT_OF(NAMES); ++*holds)
        if (cell_spells(cell, NAMES[*holds]))
            return true;
    return fail(error, "column holds: \"%s\" must be depth, range or disparity", cell);
}

/* Leaves `number` as it is without a cell. */
static bool read_optional(const Table *table, const TableRow *row, const char *name, Arena *arena,
                          double *number, Error *error) {
    size_t column;
    return !find_column(table, name, &column) ||
           is_missing((Column){name, COLUMN_NUMBER}, table_cell(row, column)) ||
           cell_number(table_cell(row, column), table->separator, arena, number, error) ||
           fail_in(error, "column %s", name);
}

/* To any other row, columns of these names are the user's own. */
static bool read_stereo(const Table *table, const TableRow *row, Arena *arena, Capture *capture,
                        Error *error) {
    Conversion *conversion = &capture->conversion;
    for (size_t i = 0; i < table->header.cells.count; i++) {
        const char *name = table->header.cells.items[i];
        if (cell_spells(name, "baseline") || cell_spells(name, "disparity_offset"))
            json_object_del(capture->notes, name);
    }
    return read_optional(table, row, "baseline", arena, &conversion->baseline, error) &&
           read_optional(table, row, "disparity_offset", arena, &conversion->disparity_offset,
                         error) &&
           (conversion->baseline >= 0 || fail(error, "column baseline: must be above 0"));
}

static bool is_point_column(const List *list, size_t column) {
    const size_t *columns = list->point_columns;
    return list->of_points &&
           (column == columns[0] || column == columns[1] || column == columns[2]);
}

static bool read_row(const List *list, const TableRow *row, Arena *arena, Capture *capture,
                     Error *error) {
    const Table *table = &list->table;
    json_t *notes = capture->notes = json_keep(arena, json_object()), *value;
    for (size_t i = 0; i < row->cells.count; i++) {
        const char *cell = row->cells.items[i];
        Column column = column_named(table_cell(&table->header, i));
        /* An unnamed first column is the row index that pandas and R write. */
        if (is_missing(column, cell) || is_point_column(list, i) || (!*column.name && i == 0))
            continue;
        if (!*column.name)
            return fail(error, "\"%s\" is in column %zu, which has no name in the header", cell,
                        i + 1);
        if (column.kind == COLUMN_HOLDS && !read_measure(cell, &capture->conversion.holds, error))
            return false;
        if (column.kind == COLUMN_HOLDS)
            continue;
        if (column.kind < PART_COUNT)
            capture->paths[column.kind] = resolve(cell, list->path, arena);
        else if (column.kind == COLUMN_VALIDITY)
            capture->validity = resolve(cell, list->path, arena);
        else if (column.kind == COLUMN_KEY)
            capture->key = cell;
        else if (parse_field(column, cell, table->separator, arena, &value, error))
            json_object_set(notes, column.name, value);
        else
            return fail_in(error, "column %s", column.name);
    }
    if (!capture->paths[PART_PHOTO])
        return fail(error, "names no photograph");
    return capture->conversion.holds != MEASURE_DISPARITY ||
           read_stereo(table, row, arena, capture, error);
}

/* Leaves `point` NULL if its depth was not measured. */
static bool read_point(const List *list, const TableRow *row, Arena *arena, json_t **point,
                       Error *error) {
    const char *depth = table_cell(row, list->point_columns[2]);
    *point = NULL;
    if (is_missing((Column){"depth", COLUMN_NUMBER}, depth))
        return true;
    *point = json_keep(arena, json_array());
    for (size_t i = 0; i < COUNT_OF(list->point_columns); i++) {
        const char *cell = table_cell(row, list->point_columns[i]);
        const char *name = table_cell(&list->table.header, list->point_columns[i]);
        double number;
        if (i == 2 && is_sky(cell))
            json_array_append_new(*point, json_null());
        else if (!*cell)
            return fail(error, "column %s: is empty", name);
        else if (!cell_number(cell, list->table.separator, arena, &number, error))
            return fail_in(error, "column %s", name);
        else if (i == 2 && number <= 0)
            return fail(error, "column %s: must be above 0, or sky", name);
        else
            json_array_append_new(*point, json_real(number));
    }
    return true;
}

/* A photograph's later rows may repeat its fields, or leave them empty. The user's own columns,
 * such as a point's name, are kept from the first. */
static bool merge_row(const Capture *row, Capture *first, Error *error) {
    const char *name;
    json_t *value;
    json_object_foreach (row->notes, name, value) {
        const json_t *earlier = json_object_get(first->notes, name);
        if (earlier && !json_equal(earlier, value) && column_named(name).kind != COLUMN_OTHER)
            return fail(error, "column %s: differs from that of %s", name, first->place);
        if (!earlier)
            json_object_set(first->notes, name, value);
    }
    const char *mask = row->paths[PART_SEGMENTS], **earlier = &first->paths[PART_SEGMENTS];
    *earlier = *earlier ? *earlier : mask;
    return (row->conversion.holds == first->conversion.holds &&
            row->conversion.baseline == first->conversion.baseline &&
            (!mask || !strcmp(mask, *earlier))) ||
           fail(error, "its mask, or what its depth holds, differs from that of %s", first->place);
}

/* `places` finds a photograph's capture by its path and key. */
static bool add_point(const List *list, const TableRow *row, Capture capture, json_t *places,
                      Arena *arena, Captures *captures, Error *error) {
    json_t *point;
    if (!read_point(list, row, arena, &point, error))
        return false;
    if (list->in_metres)
        json_object_set_new(capture.notes, "depth_unit", json_string("m"));
    const char *name =
        arena_printf(arena, "%s\n%s", capture.paths[PART_PHOTO], capture.key ? capture.key : "");
    if (!captures->items || !json_object_get(places, name)) {
        json_object_set_new_nocheck(places, name, json_integer((json_int_t)captures->count));
        json_object_set_new(capture.notes, "points", json_array());
        capture.converts_points = true;
        PUSH(arena, *captures, capture);
    }
    Capture *first = &captures->items[json_integer_value(json_object_get(places, name))];
    if (point)
        json_array_append(json_object_get(first->notes, "points"), point);
    return first->notes == capture.notes || merge_row(&capture, first, error);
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

static bool read_list(List *list, json_t *places, Arena *arena, Captures *captures, Error *error) {
    const char *path = list->path;
    Table *table = &list->table;
    Bytes file;
    if (!file_read(path, LIMIT_MEMBER_BYTES, arena, &file, error))
        return false;
    if (!table_parse(file, names_photo, arena, table, error) ||
        !check_header(&table->header, error))
        return fail_in(error, "%s", path);
    if (!table->rows.count)
        return fail(error, "%s: has no rows below its header", path);
    find_point_columns(list);
    for (const TableRow *row = table->rows.items; row < table->rows.items + table->rows.count;
         row++) {
        Capture capture = {.place = arena_printf(arena, "%s: row %zu", path, row->number),
                           .conversion = *list->conversion};
        if (!read_row(list, row, arena, &capture, error) ||
            (list->of_points && !add_point(list, row, capture, places, arena, captures, error)))
            return fail_in(error, "%s", capture.place);
        if (!list->of_points)
            PUSH(arena, *captures, capture);
    }
    return true;
}

bool import_list(const ImportSettings *settings, Arena *arena, Import *import, Error *error) {
    Captures captures = {0};
    json_t *places = json_keep(arena, json_object());
    for (size_t i = 0; i < settings->source_count; i++) {
        List list = {.path = settings->sources[i], .conversion = &settings->conversion};
        if (!read_list(&list, places, arena, &captures, error))
            return false;
    }
    *import = (Import){captures.count, capture_make, captures.items, NULL};
    return captures_assign_keys(captures, arena, error);
}
