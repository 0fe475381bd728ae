#include "datasets/captures/pairing.h"

#include "base/file.h"
#include "base/numeric.h"
#include "data/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define DEPTH_WORDS "depth|depths|depthmap|depthmaps|disp|disparity"
#define MASK_WORDS "mask|masks|valid|validity"
#define PHOTO_WORDS "rgb|color|colour|image|images|img|photo|photos"
#define DIGITS "0123456789"

/* Of the run of letters that `text` starts with. Bytes past ASCII count as letters. */
static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || (unsigned char)text[length] > 127)
        length++;
    return length;
}

static bool word_is(const char *pattern, const char *text, size_t length) {
    char word[16] = "";
    return length < sizeof word &&
           !fnmatch(pattern, memcpy(word, text, length), FNM_EXTMATCH | FNM_CASEFOLD);
}

static bool has_word(const char *pattern, const char *path) {
    for (size_t length; *path; path += MAX(length, 1))
        if ((length = word_length(path)) && word_is(pattern, path, length))
            return true;
    return false;
}

bool path_speaks_of_depth(const char *path) {
    return has_word("@(" DEPTH_WORDS ")", path);
}

bool path_speaks_of_mask(const char *path) {
    return has_word("@(" MASK_WORDS ")", path);
}

/* In lower case, without punctuation and the words that tell the kinds of file apart. */
static const char *path_essence(const char *path, size_t size, Arena *arena) {
    char *essence = NEW(arena, char, 2 * size + 1), *end = essence;
    for (size_t at = 0, length; at < size; at += MAX(length, 1)) {
        length = word_length(path + at);
        length = MIN(length ? length : strspn(path + at, DIGITS), size - at);
        if (!length ||
            word_is("@(" DEPTH_WORDS "|" MASK_WORDS "|" PHOTO_WORDS ")", path + at, length))
            continue;
        for (size_t i = 0; i < length; i++)
            *end++ = (char)tolower((unsigned char)path[at + i]);
        *end++ = ' ';
    }
    *end = '\0';
    return essence;
}

typedef enum { BY_NAME, BY_NUMBER, BY_TIME, BY_FOLDER } Method;

/* Files can pair only if their folders and labels are equal. */
typedef struct {
    const char *folder, *label;
    long double stamp;
    size_t index;
    bool is_second;
} Tag;

/* The longest number in the name, or the last of those; an empty text if there is none. */
static Bytes number_in(const char *stem) {
    Bytes longest = {stem, 0};
    for (const char *at = stem; *(at += strcspn(at, DIGITS));) {
        size_t length = strspn(at, DIGITS);
        if (at[length] == '.' && isdigit((unsigned char)at[length + 1]))
            length += 1 + strspn(at + length + 1, DIGITS);
        longest = length >= longest.size ? (Bytes){at, length} : longest;
        at += length;
    }
    return longest;
}

/* A clock's count has a fraction or ten digits. Its size tells its unit, as it runs from 1970. */
static bool as_seconds(const char *number, long double *value) {
    bool is_time = strchr(number, '.') || *value >= 1e9;
    for (int i = 0; is_time && i < 3 && *value >= 1e11; i++)
        *value /= 1000;
    return is_time;
}

static bool tag_file(const char *path, Method method, Arena *arena, Tag *tag) {
    const char *stem = path_stem(path_base(path), arena);
    tag->folder = path_essence(path, (size_t)(path_base(path) - path), arena);
    tag->label = method == BY_NAME ? path_essence(stem, strlen(stem), arena) : "";
    if (method == BY_NAME || method == BY_FOLDER)
        return true;
    Bytes found = number_in(stem);
    const char *number = arena_printf(arena, "%.*s", (int)found.size, (const char *)found.data);
    tag->stamp = strtold(number, NULL);
    if (method == BY_TIME) /* what comes before may be a date, or a camera's name */
        tag->label = path_essence(stem, (size_t)((const char *)found.data - stem), arena);
    return found.size && as_seconds(number, &tag->stamp) == (method == BY_TIME);
}

static int compare_groups(const Tag *a, const Tag *b) {
    int order = strcmp(a->folder, b->folder);
    return order ? order : strcmp(a->label, b->label);
}

static int by_group_then_stamp(const void *left, const void *right) {
    const Tag *a = left, *b = right;
    int order = compare_groups(a, b);
    order = order ? order : COMPARE(a->stamp, b->stamp);
    order = order ? order : COMPARE(a->is_second, b->is_second);
    return order ? order : COMPARE(a->index, b->index);
}

/* Between the tags at `i` and before it; infinite where they are not of one group. */
static long double gap_before(const Tag *tags, size_t count, size_t i) {
    return i && i < count && !compare_groups(&tags[i - 1], &tags[i])
               ? tags[i].stamp - tags[i - 1].stamp
               : INFINITY;
}

/* Whether the tag at `i` pairs with that before it. A twin, such as a.jpg beside a.png, leaves the
 * choice open, so it stops both. */
static bool pairs_backward(const Tag *tags, size_t count, size_t i, double most_gap) {
    long double gap = gap_before(tags, count, i);
    long double before = gap_before(tags, count, i - 1), after = gap_before(tags, count, i + 1);
    return gap <= most_gap && tags[i].is_second != tags[i - 1].is_second && before > 0 &&
           after > 0 && (before > gap || tags[i - 2].is_second == tags[i - 1].is_second) &&
           (after >= gap || tags[i + 1].is_second == tags[i].is_second);
}

static Pairing pair_by(Method method, TextList first, TextList second, double most_gap,
                       Arena *arena) {
    static const char *const NAMES[] = {"name", "number", "time", "folder"};
    Pairing pairing = {NEW(arena, size_t, first.count), 0, NAMES[method]};
    for (size_t i = 0; i < first.count; i++)
        pairing.partners[i] = UNPAIRED;
    ArenaMark mark = arena_mark(arena);
    Tag *tags = NEW(arena, Tag, first.count + second.count);
    size_t count = 0;
    for (size_t i = 0; i < first.count + second.count; i++) {
        bool is_second = i >= first.count;
        Tag *tag = &tags[count];
        *tag = (Tag){.index = is_second ? i - first.count : i, .is_second = is_second};
        count += tag_file((is_second ? second : first).items[tag->index], method, arena, tag);
    }
    qsort(tags, count, sizeof *tags, by_group_then_stamp);
    for (size_t i = 1; i < count; i++) {
        if (pairs_backward(tags, count, i, most_gap)) {
            pairing.partners[tags[i - tags[i].is_second].index] =
                tags[i - !tags[i].is_second].index;
            pairing.count++;
        }
    }
    arena_rewind(arena, mark);
    return pairing;
}

Pairing pair_files(TextList first, TextList second, double most_seconds, Arena *arena) {
    Pairing by_name = pair_by(BY_NAME, first, second, 0, arena);
    if (by_name.count == MIN(first.count, second.count))
        return by_name;
    Pairing by_time = pair_by(BY_TIME, first, second, most_seconds, arena);
    if (by_time.count > by_name.count)
        return by_time;
    /* Padding makes 9 and 09 differ by name, but not 10 and 10. So numbers may add to what names
     * pair, unless those show that more than the number tells frames apart. */
    Pairing by_number = pair_by(BY_NUMBER, first, second, 0, arena);
    bool adds = by_number.count > by_name.count;
    for (size_t i = 0; adds && by_name.count && i < first.count; i++) {
        size_t named = by_name.partners[i], numbered = by_number.partners[i];
        if (named != UNPAIRED)
            adds = named == numbered;
        else if (numbered != UNPAIRED)
            adds = number_in(path_base(first.items[i])).size !=
                   number_in(path_base(second.items[numbered])).size;
    }
    return adds ? by_number : by_name;
}

Pairing pair_lone_files(TextList first, TextList second, Arena *arena) {
    return pair_by(BY_FOLDER, first, second, 0, arena);
}
