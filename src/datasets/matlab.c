#include "datasets/matlab.h"

#include "base/input_limits.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* matio would print its own account of each failure. Its callback's type has no const. */
static void stay_silent(int level, char *message) {
    (void)level, (void)message;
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
        Mat_LogInitFunc("strata", stay_silent);
        file->file = Mat_Open(path, MAT_ACC_RDONLY);
    }
    if (!file->file)
        return fail(error, "%s: is not a MAT file, or is cut short", path);
    arena_defer(arena, close_file, file->file);
    return true;
}

static matvar_t *describe(MatFile file, const char *name) {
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
    if (variable->class_type < MAT_C_DOUBLE || variable->class_type > MAT_C_UINT64 ||
        variable->isComplex || variable->rank > MAT_MAX_RANK)
        return fail(error, "%s: `%s` is not an array of real numbers", file.path, name);
    *array = (MatArray){file, variable, {0}};
    for (int axis = 0; axis < MAT_MAX_RANK; axis++) {
        array->shape[axis] = axis < variable->rank ? variable->dims[axis] : 1;
        if (!array->shape[axis] || array->shape[axis] > LIMIT_PIXELS)
            return fail(error, "%s: `%s` is empty or too large", file.path, name);
    }
    return true;
}

static float item_at(const void *items, enum matio_classes type, size_t i) {
    switch (type) {
    case MAT_C_DOUBLE:
        return (float)((const double *)items)[i];
    case MAT_C_SINGLE:
        return ((const float *)items)[i];
    case MAT_C_INT8:
        return ((const int8_t *)items)[i];
    case MAT_C_UINT8:
        return ((const uint8_t *)items)[i];
    case MAT_C_INT16:
        return ((const int16_t *)items)[i];
    case MAT_C_UINT16:
        return ((const uint16_t *)items)[i];
    case MAT_C_INT32:
        return (float)((const int32_t *)items)[i];
    case MAT_C_UINT32:
        return (float)((const uint32_t *)items)[i];
    default:
        return (float)((const int64_t *)items)[i];
    }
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
    void *items = arena_zeroed(arena, count, Mat_SizeOfClass(array->variable->class_type));
    int failed;
#pragma omp critical(matio)
    failed = Mat_VarReadData(array->source.file, array->variable, items, start, stride, edge);
    if (failed)
        return fail(error, "%s: `%s` is cut short or damaged", array->source.path,
                    array->variable->name);
    *values = NEW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        (*values)[i] = item_at(items, array->variable->class_type, i);
    return true;
}

static const char *text_of(const matvar_t *cell, Arena *arena) {
    if (!cell || cell->class_type != MAT_C_CHAR || !cell->data || cell->data_size < 1 ||
        cell->data_size > 2)
        return NULL;
    size_t length = cell->nbytes / (size_t)cell->data_size;
    char *text = NEW_ZERO(arena, char, length + 1);
    for (size_t i = 0; i < length; i++) {
        float code = item_at(cell->data, cell->data_size == 1 ? MAT_C_UINT8 : MAT_C_UINT16, i);
        text[i] = (char)(code < 128 ? code : '?');
    }
    return text;
}

const char **mat_texts(MatFile file, const char *name, size_t count, Arena *arena) {
    const char **texts = NEW_ZERO(arena, const char *, count);
    matvar_t *cells;
#pragma omp critical(matio)
    cells = Mat_VarRead(file.file, name);
    arena_defer(arena, free_variable, cells);
    for (size_t i = 0; cells && cells->class_type == MAT_C_CELL && i < count; i++)
        texts[i] = text_of(Mat_VarGetCell(cells, (int)i), arena);
    return texts;
}
