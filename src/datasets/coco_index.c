#include "datasets/coco_index.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "data/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    CocoIndex *index;
    const char *name, *start, *at, *end;
    Arena *arena, *scratch;
} Scanner;

const char *coco_id(const json_t *value, Arena *arena) {
    json_int_t number;
    if (json_whole(value, &number))
        return arena_printf(arena, "%lld", (long long)number);
    return json_is_string(value) ? arena_printf(arena, "%s", json_string_value(value)) : NULL;
}

static bool accept(Scanner *scanner, char wanted) {
    while (scanner->at < scanner->end && strchr(" \t\r\n", *scanner->at))
        scanner->at++;
    bool found = scanner->at < scanner->end && *scanner->at == wanted;
    scanner->at += found;
    return found;
}

static bool malformed(const Scanner *scanner, const char *cause, Error *error) {
    size_t line = 1;
    for (const char *at = scanner->start; at < scanner->at; at++)
        line += *at == '\n';
    return fail(error, "malformed JSON at line %zu (byte %zu): %s", line,
                (size_t)(scanner->at - scanner->start), cause);
}

static bool expect(Scanner *scanner, char wanted, Error *error) {
    return accept(scanner, wanted) ||
           malformed(scanner, arena_printf(scanner->scratch, "'%c' expected", wanted), error);
}

/* The value lasts until the next is read. */
static bool read_value(Scanner *scanner, json_t **value, Error *error) {
    arena_reset(scanner->scratch);
    json_error_t problem;
    size_t size = MIN((size_t)(scanner->end - scanner->at), (size_t)LIMIT_JSON_BYTES);
    *value = json_loadb(scanner->at, size, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &problem);
    scanner->at += CLAMP(problem.position, 0, (int)size);
    if (!*value)
        return malformed(scanner,
                         problem.position >= LIMIT_JSON_BYTES ? "one item is past the size limit"
                                                              : problem.text,
                         error);
    json_keep(scanner->scratch, *value);
    return true;
}

typedef enum { LIST_IMAGES, LIST_ANNOTATIONS, LIST_OTHER } ListName;

static bool read_list(Scanner *scanner, ListName list, Error *error) {
    if (accept(scanner, ']'))
        return true;
    do {
        const char *start = scanner->at;
        json_t *value;
        if (!read_value(scanner, &value, error))
            return false;
        if (list == LIST_OTHER)
            continue;
        const char *field = list == LIST_IMAGES ? "id" : "image_id";
        CocoItem item = {coco_id(json_object_get(value, field), scanner->arena),
                         list == LIST_IMAGES                      ? COCO_IMAGE
                         : json_object_get(value, "instance_ids") ? COCO_ORDERS
                                                                  : COCO_INSTANCE,
                         scanner->index->items.count,
                         scanner->name,
                         {start, (size_t)(scanner->at - start)}};
        if (!item.image)
            return fail(error, "the %s at byte %zu has no `%s`",
                        list == LIST_IMAGES ? "image" : "annotation",
                        (size_t)(start - scanner->start), field);
        PUSH(scanner->arena, scanner->index->items, item);
    } while (accept(scanner, ','));
    return expect(scanner, ']', error);
}

static bool read_document(Scanner *scanner, Error *error) {
    if (!accept(scanner, '{'))
        return fail(error, "is not a COCO file: it must hold a JSON object");
    bool annotated = false;
    do {
        json_t *value;
        if (!read_value(scanner, &value, error))
            return false;
        const char *key = json_string_value(value);
        if (!key)
            return malformed(scanner, "a name expected", error);
        ListName list = !strcmp(key, "images")        ? LIST_IMAGES
                        : !strcmp(key, "annotations") ? LIST_ANNOTATIONS
                                                      : LIST_OTHER;
        annotated |= list == LIST_ANNOTATIONS;
        if (!expect(scanner, ':', error) ||
            !(accept(scanner, '[') ? read_list(scanner, list, error)
                                   : read_value(scanner, &value, error)))
            return false;
    } while (accept(scanner, ','));
    if (!expect(scanner, '}', error))
        return false;
    if (accept(scanner, '{') || scanner->at != scanner->end)
        return malformed(scanner, "the end of the file expected", error);
    return annotated || fail(error, "is not a COCO file: it has no `annotations`");
}

bool coco_index_add(CocoIndex *index, const char *name, Bytes file, Arena *arena, Error *error) {
    Bytes text;
    if (!text_decode(file, arena, &text, error))
        return fail_in(error, "%s", name);
    text = json_quote_odd_numbers(text, arena);
    const char *start = text.data;
    Scanner scanner = {index, name, start, start, start + text.size, arena, arena_child(arena)};
    return read_document(&scanner, error) || fail_in(error, "%s", name);
}

static int by_image(const void *first, const void *second) {
    const CocoItem *a = first, *b = second;
    int order = strcmp(a->image, b->image);
    return order                ? order
           : a->kind != b->kind ? COMPARE(a->kind, b->kind)
                                : COMPARE(a->place, b->place);
}

bool coco_index_finish(CocoIndex *index, Arena *arena, Error *error) {
    CocoItem *items = index->items.items;
    if (index->items.count)
        qsort(items, index->items.count, sizeof *items, by_image);
    for (size_t i = 0; i < index->items.count; i++) {
        bool first = !i || strcmp(items[i].image, items[i - 1].image) != 0;
        if (first != (items[i].kind == COCO_IMAGE))
            return fail(error,
                        first ? "%s: an annotation names image %s, which no `images` lists"
                              : "%s: image %s is listed twice",
                        items[i].file, items[i].image);
        if (first)
            PUSH(arena, index->images, i);
    }
    return true;
}
