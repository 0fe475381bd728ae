/* A model file in memory: model.json and named arrays. A part of a model, such as the detector
 * within an ordering model, is a section: an object within the JSON and a prefix on array names.
 * The arena given at the start owns all of it. */
#pragma once

#include "base/file.h"
#include "data/json.h"
#include "data/npy.h"

/* A model has the oldest version that can hold it, so that earlier releases read what they can.
 * Version 2 has encoders, and aligns its arrays so that they can be used where they lie. */
enum { FIRST_FORMAT_VERSION = 1, MAPPED_FORMAT_VERSION = 2, NEWEST_FORMAT_VERSION = 2 };

typedef struct {
    const char *name; /* "edges/trees/leaves" */
    Array array;
} NamedArray;

typedef struct {
    Arena *arena;
    json_t *root;
    LIST(NamedArray) arrays;
} ArraySet;

typedef struct {
    json_t *json;
    const char *prefix; /* "" or "edges/" */
    ArraySet *set;
} Section;

extern const FileKind MODEL_FILE;

/* An empty model, holding "format" and "version". */
Section model_file_new(Arena *arena);
void model_file_needs(Section model, int version);
Bytes model_file_encode(Section model, Arena *arena);
/* Checks the checksums and the version, and that every float is finite. Keeps no hold on `file`. */
bool model_file_decode(Bytes file, Arena *arena, Section *model, Error *error);
/* The same from a path, which errors name. From version 2 on, the arrays are mapped from it. */
bool model_file_read(const char *path, Arena *arena, Section *model, Error *error);

/* The whole model, of which this is a part. */
Section section_root(Section section);
Section section_add(Section parent, const char *name);
bool section_has(Section parent, const char *name);
bool section_find(Section parent, const char *name, Section *child, Error *error);
/* Adds all that one section holds to another, which may be of another model. */
void section_copy(Section from, Section to);
/* Changes when anything in the section does. */
uint64_t section_hash(Section section);

/* Sets the fields of a json_pack object, such as "{s:i}", in the section's JSON. */
void section_set(Section section, const char *format, ...);

/* Copies the array in: `section_put(s, "weights", (Array){ARRAY_F32, 2, {rows, dims}, data})`. */
void section_put(Section section, const char *name, Array array);

/* Finds an array of `wanted`'s type, rank and shape, where ANY_SIZE takes any size, and fills in
 * the rest of `wanted`. The data is aligned to ARENA_ALIGNMENT. */
#define ANY_SIZE SIZE_MAX
bool section_get(Section section, const char *name, Array *wanted, Error *error);
