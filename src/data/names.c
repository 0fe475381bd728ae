#include "data/names.h"

#include "base/file.h"
#include "base/numeric.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { ROLE_RARER_PHOTO = -1 };

/* The first match counts. */
static const struct {
    int role;
    const char *suffixes;
} roles[] = {
    {PART_DEPTH, ".depth.png .depth.npy"},
    {PART_SEGMENTS, ".seg.png"},
    {PART_PHOTO, ".jpg .jpeg .jpe .jfif .png"},
    {PART_NOTES, ".json"},
    {ROLE_ARCHIVE, ".tar .tar.gz .tgz .tar.zst .tzst .tar.xz .txz .tar.bz2 .zip"},
    {ROLE_RARER_PHOTO, ".heic .heif .hif .avif .webp .tif .tiff .pnm .ppm .pgm .pbm"},
    {ROLE_UNSUPPORTED, ".gif .bmp .jxl .jp2 .exr .raw .dng .cr2 .cr3 .crw .nef .nrw .arw .orf .raf "
                       ".rw2 .pef .srw"},
};

bool folder_is_ignored(const char *name, size_t length) {
    static const char resources[] = "__MACOSX";
    bool hidden = name[0] == '.' && !(length == 2 && name[1] == '.');
    return hidden || (length == strlen(resources) && !strncmp(name, resources, length));
}

/* KEY.pred.TASK.SUFFIX, or a draft of any file. No prediction is a JPEG. */
static bool is_our_output(const char *base) {
    return strstr(base, ".pred.") &&
           !fnmatch("@(.pred.*|*.pred.@(order|edges|depth|scale|stage).!(jpg|jpeg))", base,
                    FNM_EXTMATCH);
}

static bool is_ignored(const char *name) {
    for (const char *slash; (slash = strchr(name, '/')); name = slash + 1)
        if (folder_is_ignored(name, (size_t)(slash - name)))
            return true;
    return !strncmp(name, "._", 2) || is_our_output(name) || !strcasecmp(name, "Thumbs.db") ||
           !strcasecmp(name, "desktop.ini");
}

static bool is_named_as_map(const char *name) {
    return strcasestr(path_base(name), ".depth.") || strcasestr(path_base(name), ".seg.");
}

static NameParts parts_of_role(const char *name, int role, size_t key_length) {
    if (role == ROLE_RARER_PHOTO && !is_named_as_map(name))
        return (NameParts){PART_PHOTO, key_length, .gives_way = true};
    return (NameParts){role == ROLE_RARER_PHOTO ? ROLE_UNSUPPORTED : role, key_length, false};
}

NameParts name_parts(const char *name) {
    size_t length = strlen(name), base_length = strlen(path_base(name));
    if (is_ignored(name))
        return (NameParts){ROLE_IGNORED, length, false};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        for (const char *suffix = roles[i].suffixes; *suffix;) {
            size_t size = strcspn(suffix, " ");
            if (size < base_length && !strncasecmp(name + length - size, suffix, size))
                return parts_of_role(name, roles[i].role, length - size);
            suffix += size + (suffix[size] == ' ');
        }
    return (NameParts){*path_base(name) == '.' ? ROLE_IGNORED : ROLE_OTHER, length, false};
}

bool name_is_of_foreign_map(const char *name) {
    return strcasestr(name, ".depth.") &&
           !fnmatch("*.depth.@(tif|tiff|exr|pfm|npz)", name, FNM_EXTMATCH | FNM_CASEFOLD);
}

bool name_may_hide_photo(const char *name) {
    int role = name_parts(name).role;
    return (role == ROLE_OTHER || role == ROLE_UNSUPPORTED) && !is_named_as_map(name);
}

NameParts name_as_photo(const char *name) {
    const char *dot = strrchr(path_base(name), '.');
    bool has_suffix = dot && isalpha((unsigned char)dot[1]) && !strchr(dot, ' ');
    return (NameParts){PART_PHOTO, has_suffix ? (size_t)(dot - name) : strlen(name),
                       .gives_way = true};
}

const char *name_normalise(const char *name, Arena *arena) {
    char *clean = NEW(arena, char, strlen(name) + 2);
    size_t used = 0, depth = 0;
    while (*(name += strspn(name, "/\\"))) {
        size_t size = strcspn(name, "/\\");
        bool climbs = size == 2 && !strncmp(name, "..", 2);
        if (climbs && depth) {
            for (used--, depth--; used && clean[used - 1] != '/';)
                used--;
        } else if (size != 1 || *name != '.') {
            memcpy(clean + used, name, size);
            used += size;
            clean[used++] = '/';
            depth += !climbs;
        }
        name += size;
    }
    clean[used ? used - 1 : 0] = '\0';
    return clean;
}

bool name_escapes(const char *name) {
    return !strncmp(name, "../", 3);
}

const char *path_stem(const char *path, Arena *arena) {
    const char *suffix = strrchr(path_base(path), '.');
    return suffix ? arena_printf(arena, "%.*s", (int)(suffix - path), path) : path;
}

const char *path_join(const char *folder, const char *name, Arena *arena) {
    bool closed = !*folder || folder[strlen(folder) - 1] == '/';
    return arena_printf(arena, "%s%s%s", folder, closed ? "" : "/", name);
}

const char *path_beside(const char *path, const char *name, Arena *arena) {
    return arena_printf(arena, "%.*s%s", (int)(path_base(path) - path), path, name);
}

bool path_holds(const char *outer, const char *inner) {
    size_t length = strcmp(outer, "/") ? strlen(outer) : 0;
    return !strncmp(outer, inner, length) && (inner[length] == '/' || !inner[length]);
}
