#include "datasets/mat73.h"

#include <hdf5.h>

static hid_t open_file(const char *path) {
    return H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
}

bool mat73_opens(const char *path) {
    hid_t file = open_file(path);
    return file >= 0 && H5Fclose(file) >= 0;
}

bool mat73_has(const char *path, const char *name) {
    hid_t file = open_file(path);
    bool found = H5Lexists(file, name, H5P_DEFAULT) > 0;
    H5Fclose(file);
    return found;
}

/* HDF5's calls fail harmlessly on the result of a call that failed. */
static bool read_all(hid_t dataset, hid_t type, size_t most, void *items) {
    hid_t space = H5Dget_space(dataset);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    return count > 0 && (size_t)count <= most &&
           H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items) >= 0;
}

const Mat73Text *mat73_texts(const char *path, const char *name, size_t count, Arena *arena) {
    hobj_ref_t *references = NEW_ZERO(arena, hobj_ref_t, count);
    Mat73Text *texts = NEW_ZERO(arena, Mat73Text, count);
    hid_t file = open_file(path), cells = H5Dopen2(file, name, H5P_DEFAULT);
    bool read = read_all(cells, H5T_STD_REF_OBJ, count, references);
    for (size_t i = 0; read && i < count; i++) {
        hid_t cell = H5Rdereference2(cells, H5P_DEFAULT, H5R_OBJECT, &references[i]);
        if (H5Aexists(cell, "MATLAB_int_decode") > 0)
            read_all(cell, H5T_NATIVE_UINT16, MAT73_LONGEST_TEXT, texts[i].units);
        H5Oclose(cell);
    }
    H5Dclose(cells);
    H5Fclose(file);
    return texts;
}
