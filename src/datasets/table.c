#include "datasets/table.h"

#include "data/text.h"

#include <csv.h>
#include <string.h>

enum { MOST_TITLE_ROWS = 20 };

typedef struct {
    struct csv_parser parser;
    Arena *arena;
    bool (*marks_header)(const char *cell);
    Table table;
    TableRow row;
    bool filled, marked; /* the row so far */
    int last_ending;
    bool broken;
} Reader;

static size_t space_length(const char *text) {
    return *text && strchr(" \t\r\n", *text) ? 1 : !strncmp(text, "\xc2\xa0", 2) ? 2 : 0;
}

static const char *trimmed(char *text) {
    while (space_length(text))
        text += space_length(text);
    char *end = text;
    for (char *at = text; *at;)
        if (space_length(at))
            at += space_length(at);
        else
            end = ++at;
    *end = '\0';
    return text;
}

static void take_cell(void *text, size_t size, void *context) {
    Reader *reader = context;
    const char *cell =
        trimmed(arena_printf(reader->arena, "%.*s", (int)size, size ? (char *)text : ""));
    PUSH(reader->arena, reader->row.cells, cell);
    reader->filled |= *cell != '\0';
    reader->marked |= !reader->table.header.number && reader->marks_header(cell);
}

static void take_row(int ending, void *context) {
    Reader *reader = context;
    bool rest_of_crlf = ending == '\n' && reader->last_ending == '\r' && !reader->row.cells.count;
    reader->last_ending = ending;
    if (rest_of_crlf)
        return;
    if (reader->marked)
        reader->table.header = reader->row;
    else if (reader->table.header.number && reader->filled)
        PUSH(reader->arena, reader->table.rows, reader->row);
    reader->row = (TableRow){.number = reader->row.number + 1};
    reader->filled = reader->marked = false;
}

static void free_parser(void *parser) {
    csv_free(parser);
}

/* With `header_only`, stops soon after the header, or when there is plainly none. */
static const Reader *read_with(Bytes text, char separator, bool header_only,
                               bool (*marks_header)(const char *cell), Arena *arena) {
    enum { STEP = 256 };
    Reader *reader = NEW(arena, Reader, 1);
    *reader = (Reader){.arena = arena,
                       .marks_header = marks_header,
                       .table.separator = separator,
                       .row.number = 1};
    /* Strict, or an unclosed quote would swallow the rows after it without a word. */
    csv_init(&reader->parser, CSV_REPALL_NL | (header_only ? 0 : CSV_STRICT | CSV_STRICT_FINI));
    arena_defer(arena, free_parser, &reader->parser);
    csv_set_delim(&reader->parser, (unsigned char)separator);
    for (size_t at = 0; at < text.size && !reader->broken; at += STEP) {
        if (header_only && (reader->table.header.number || reader->row.number > MOST_TITLE_ROWS))
            return reader;
        size_t size = text.size - at < STEP ? text.size - at : STEP;
        reader->broken = csv_parse(&reader->parser, (const char *)text.data + at, size, take_cell,
                                   take_row, reader) != size;
    }
    reader->broken = reader->broken || csv_fini(&reader->parser, take_cell, take_row, reader);
    return reader;
}

bool table_parse(Bytes file, bool (*marks_header)(const char *cell), Arena *arena, Table *table,
                 Error *error) {
    Bytes text;
    if (!text_decode(file, arena, &text, error))
        return false;
    *table = (Table){0};
    for (const char *separator = ",;\t|"; *separator; separator++) {
        const Table *trial = &read_with(text, *separator, true, marks_header, arena)->table;
        if (trial->header.cells.count > table->header.cells.count)
            *table = *trial;
    }
    if (!table->header.number)
        return true;
    const Reader *reader = read_with(text, table->separator, false, marks_header, arena);
    *table = reader->table;
    return !reader->broken || fail(error,
                                   "row %zu: a quote is misplaced or never closed: put a cell that "
                                   "holds quotes within quotes, and double them",
                                   reader->row.number);
}
