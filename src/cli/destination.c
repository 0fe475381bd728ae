#include "cli/destination.h"

#include "base/file.h"
#include "base/numeric.h"
#include "data/listing.h"
#include "image/png_write.h"
#include "image/tiff_write.h"
#include "tasks/depth/cloud.h"
#include "tasks/depth/gltf.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define STANDARD_OUTPUT "standard output"

static const char *extension_of(const char *name) {
    const char *dot = strrchr(name, '.');
    return !dot ? name : strcasecmp(dot, ".tif") ? dot + 1 : "tiff";
}

static bool suits(const char *path, const WantedFile *file) {
    return !strcmp(path, "-") ||
           (strchr(path_base(path), '.') &&
            !strcasecmp(extension_of(path), extension_of(file->output->suffix)));
}

/* Each task's first that suits the path. */
static WantedFiles files_suiting(const Task *task, const char *path, Arena *arena) {
    WantedFiles every = files_of(task, arena), found = {0};
    for (const WantedFile *file = every.items; file < every.items + every.count; file++)
        if (suits(path, file) && !(files_tasks(found) & task_set(file->task)))
            PUSH(arena, found, *file);
    return found;
}

bool destination_choose(const Task *task, const char *path, TextList lists, Arena *arena,
                        Destination *destination, WantedFiles *files, Error *error) {
    *destination = (Destination){path, strcmp(path, "-") ? TO_FILE : TO_STANDARD_OUTPUT};
    *files = files_suiting(task, path, arena);
    if (destination->kind == TO_FILE && (!files->count || path_is_folder(path))) {
        destination->kind = TO_FOLDER;
        return files_choose(task, lists, arena, files, error);
    }
    if (lists.count && !files_named(task, lists, arena, files, error))
        return false;
    if (files->count != 1)
        return fail_usage(
            error,
            "-o %s takes one file, and there are %zu to write: name one with --write, "
            "or give a folder, as in -o out/",
            path, files->count);
    files->items->is_required = true;
    return suits(path, files->items) ||
           fail_usage(error, "-o %s: the output '%s' is a .%s file", path,
                      files->items->output->name, extension_of(files->items->output->suffix));
}

static bool is_input(const char *path, const Dataset *inputs, const ClientSettings *settings,
                     Arena *arena) {
    bool is = settings->model_path && path_is_same(path, settings->model_path);
    for (size_t i = 0; i < inputs->sources.count; i++)
        is |= path_is_same(path, inputs->sources.items[i].path);
    for (size_t i = 0; i < settings->masks.count; i++)
        is |= path_is_same(path, settings->masks.items[i]) ||
              path_is_same(path_folder(path, arena), settings->masks.items[i]);
    for (int part = 0; part < PART_COUNT; part++) {
        const Member *member = inputs->entries->members[part];
        is |= member && path_is_same(path, member_label(&inputs->sources, member, arena));
    }
    return is;
}

static bool starts_as_an_answer(const char *path) {
    static const char *const STARTS[] = {
        "{\"method\": \"*\", \"width\": *, \"height\": *, \"depth_scale\": *",
        "{\"planes\": ?{\"id\": 0, \"alpha\": *",
        "{\"auto\": *, \"segments\": *",
        "{\"mean_depth\": *, \"sigma\": *, \"kind\": *",
        "{\"stage\": \"*\", \"scores\": {*",
        "digraph order {\n  subgraph layer*",
    };
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (file_starts_with(path, STARTS[i]))
            return true;
    return false;
}

/* Maps, pictures and 3D models say who made them. Texts are known by how they start. */
static bool may_replace(const char *path, Arena *arena) {
    static const struct {
        const char *extension;
        bool (*is_ours)(Bytes file);
    } MARKED[] = {{"png", png_is_prediction},
                  {"tiff", tiff_is_prediction},
                  {"npy", npy_is_prediction},
                  {"ply", cloud_is_ours},
                  {"glb", gltf_is_ours}};
    Bytes file;
    for (size_t i = 0; i < COUNT_OF(MARKED); i++)
        if (!strcasecmp(extension_of(path), MARKED[i].extension))
            return file_map(path, SIZE_MAX, arena, &file, &(Error){0}) && MARKED[i].is_ours(file);
    return starts_as_an_answer(path);
}

/* No one means a folder by such a name. */
static bool names_video(const char *path) {
    static const char *const EXTENSIONS[] = {"mp4",  "m4v", "mov", "mkv",
                                             "webm", "avi", "gif", "pgm"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (strchr(path, '.') && !strcasecmp(extension_of(path), EXTENSIONS[i]))
            return !path_is_folder(path);
    return false;
}

bool destination_claim(Destination destination, const Dataset *inputs,
                       const ClientSettings *settings, Arena *arena, Error *error) {
    static const FileKind PREDICTION = {"one of Strata's predictions", NULL, may_replace};
    const char *path = destination.path;
    if (!inputs && (destination.kind == TO_FILE || names_video(path)))
        return fail_usage(
            error, "-o %s: a video's frames go to a folder, or with -o - down a pipe, as to ffmpeg",
            path);
    if (destination.kind == TO_FOLDER) {
        transients_remove_abandoned(path, OF_THIS_HOST);
        return folder_make(path, arena, error);
    }
    if (inputs && inputs->count + inputs->fault_count > 1)
        return fail_usage(error,
                          "-o %s takes one photograph's file, and there are %zu: give a folder, as "
                          "in -o out/",
                          path, inputs->count + inputs->fault_count);
    if (!inputs || destination.kind == TO_STANDARD_OUTPUT)
        return true;
    if (!access(path, F_OK) && is_input(path, inputs, settings, arena))
        return fail(error, "%s: cannot write: it is an input: choose another name", path);
    return folder_make(path_folder(path, arena), arena, error) &&
           file_claim(path, &PREDICTION, arena, error);
}

const char *destination_name(Destination destination, const char *key, const WantedFile *wanted,
                             Arena *arena) {
    if (destination.kind == TO_FOLDER)
        return prediction_path(destination.path, key, wanted->task, wanted->output, arena);
    return destination.kind == TO_FILE ? destination.path : STANDARD_OUTPUT;
}

static bool print_file(const WantedFile *wanted, Bytes file, Error *error) {
    if (isatty(STDOUT_FILENO) && memchr(file.data, 0, file.size))
        return fail(error,
                    STANDARD_OUTPUT ": is a terminal, and the output '%s' is not text: redirect it",
                    wanted->output->name);
    return (fwrite(file.data, 1, file.size, stdout) == file.size && !fflush(stdout)) ||
           cannot_write(STANDARD_OUTPUT, error);
}

bool destination_write(Destination destination, const char *key, const WantedFile *wanted,
                       Bytes file, Arena *arena, Error *error) {
    if (destination.kind == TO_STANDARD_OUTPUT)
        return print_file(wanted, file, error);
    const char *path = destination_name(destination, key, wanted, arena);
    return (!strchr(key, '/') || folder_make(path_folder(path, arena), arena, error)) &&
           file_write(path, file, FILE_PLAIN, arena, error);
}
