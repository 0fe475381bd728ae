#include "datasets/matlab.h"

#include "base/input_limits.h"
#include "datasets/mat73.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* matio reports some failures only to its log, which it would print. */
static _Thread_local bool complained;

static void note_complaint(int level, const char *message) {
    (void)message;
    complained |= level == MATIO_LOG_LEVEL_ERROR || level == MATIO_LOG_LEVEL_CRITICAL;
}

/* matio reads zeros past the end of a version 5 file, so the lengths of its elements are checked.
 */
static bool version_5_is_whole(const char *path) {
    enum { ORDER_MARK = 126, NATIVE_ORDER = 'M' << 8 | 'I' };
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    uint16_t order = 0;
    uint32_t tag[2];
    bool whole = !fseeko(file, ORDER_MARK, SEEK_SET) && fread(&order, sizeof order, 1, file);
    while (whole && fread(tag, sizeof tag, 1, file)) {
        off_t length = order == NATIVE_ORDER ? tag[1] : __builtin_bswap32(tag[1]);
        whole = !fseeko(file, length - 1, SEEK_CUR) && fgetc(file) != EOF;
    }
    fclose(file);
    return whole;
}

static bool is_hdf5(MatFile file) {
    return Mat_GetVersion(file.file) == MAT_FT_MAT73;
}

static bool is_whole(MatFile file) {
    return is_hdf5(file)
               ? mat73_opens(file.path)
               : Mat_GetVersion(file.file) != MAT_FT_MAT5 || version_5_is_whole(file.path);
}

static void close_file(void *file) {
#pragma omp critical(matio)
    Mat_Close(file);
}

static void free_variable(void *variable) {
#pragma omp critical(matio)
    Mat_VarFree(variable);
}

bool mat_open(const char *path, Arena *arena, MatFile *file, Error *error) {
    if (access(path, R_OK))
        return fail(error, "%s: %s", path, strerror(errno));
    file->path = path;
#pragma omp critical(matio)
    {
        /* The cast suits both older headers, whose `message` is not const, and newer ones. */
        __extension__ Mat_LogInitFunc("strata", (void *)note_complaint);
        file->file = Mat_Open(path, MAT_ACC_RDONLY);
    }
    if (file->file)
        arena_defer(arena, close_file, file->file);
    if (!file->file || !is_whole(*file))
        return fail(error, "%s: is not a MAT file, or is cut short", path);
    return true;
}

static matvar_t *describe(MatFile file, const char *name) {
    if (is_hdf5(file) && !mat73_has(file.path, name))
        return NULL;
    matvar_t *variable;
#pragma omp critical(matio)
    variable = Mat_VarReadInfo(file.file, name);
    return variable;
}

bool mat_has(MatFile file, const char *name) {
    matvar_t *variable = describe(file, name);
    bool found = variable != NULL;
    free_variable(variable);
    return found;
}

bool mat_find(MatFile file, const char *name, Arena *arena, MatArray *array, Error *error) {
    matvar_t *variable = describe(file, name);
    if (!variable)
        return fail(error, "%s: has no variable `%s`", file.path, name);
    arena_defer(arena, free_variable, variable);
    /* matio misses the class in HDF5 files whose writer pads texts otherwise than MATLAB does. */
    bool numeric = (variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64) ||
                   (variable->class_type == MAT_C_EMPTY && is_hdf5(file));
    if (!numeric || variable->isComplex || variable->rank > MAT_MAX_RANK)
        return fail(error, "%s: `%s` is not an array of real numbers", file.path, name);
    /* It converts what it reads to the variable's class. */
    variable->class_type = MAT_C_SINGLE;
    *array = (MatArray){file, variable, {0}};
    for (int axis = 0; axis < MAT_MAX_RANK; axis++) {
        array->shape[axis] = axis < variable->rank ? variable->dims[axis] : 1;
        if (!array->shape[axis] || array->shape[axis] > LIMIT_PIXELS)
            return fail(error, "%s: `%s` is empty or too large", file.path, name);
    }
    return true;
}

bool mat_slice(const MatArray *array, int axis, size_t index, Arena *arena, float **values,
               Error *error) {
    int start[MAT_MAX_RANK] = {0}, stride[MAT_MAX_RANK] = {1, 1, 1, 1},
        edge[MAT_MAX_RANK] = {1, 1, 1, 1};
    size_t count = 1;
    for (int i = 0; i < axis; i++) {
        edge[i] = (int)array->shape[i];
        count *= array->shape[i];
        if (count > LIMIT_PIXELS)
            return fail(error, "%s: `%s` is past the limit of %d values a sample",
                        array->source.path, array->variable->name, LIMIT_PIXELS);
    }
    start[axis] = (int)index;
    *values = NEW_ZERO(arena, float, count);
    complained = false;
    int failed;
#pragma omp critical(matio)
    failed = Mat_VarReadData(array->source.file, array->variable, *values, start, stride, edge);
    if (failed || complained)
        return fail(error, "%s: `%s` is cut short or damaged", array->source.path,
                    array->variable->name);
    return true;
}

/* NULL for an empty text. */
static const char *as_ascii(const void *units, size_t unit_size, size_t length, Arena *arena) {
    char *text = NEW_ZERO(arena, char, length + 1);
    for (size_t i = 0; i < length; i++) {
        int code = unit_size == 1 ? ((const uint8_t *)units)[i] : ((const uint16_t *)units)[i];
        text[i] = (char)(code < 128 ? code : '?');
    }
    return *text ? text : NULL;
}

static const char *text_of(const matvar_t *cell, Arena *arena) {
    if (!cell || cell->class_type != MAT_C_CHAR || !cell->data || cell->data_size < 1 ||
        cell->data_size > 2)
        return NULL;
    size_t unit_size = (size_t)cell->data_size;
    return as_ascii(cell->data, unit_size, cell->nbytes / unit_size, arena);
}

const char **mat_texts(MatFile file, const char *name, size_t count, Arena *arena) {
    const char **texts = NEW_ZERO(arena, const char *, count);
    if (is_hdf5(file)) {
        const Mat73Text *found = mat73_texts(file.path, name, count, arena);
        for (size_t i = 0; i < count; i++)
            texts[i] = as_ascii(found[i].units, sizeof *found->units, MAT73_LONGEST_TEXT, arena);
        return texts;
    }
    matvar_t *cells;
#pragma omp critical(matio)
    cells = Mat_VarRead(file.file, name);
    arena_defer(arena, free_variable, cells);
    for (size_t i = 0; cells && cells->class_type == MAT_C_CELL && i < count; i++)
        texts[i] = text_of(Mat_VarGetCell(cells, (int)i), arena);
    return texts;
}
