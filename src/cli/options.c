#include "cli/options.h"

#include "base/numeric.h"
#include "base/progress.h"
#include "base/random.h"
#include "cli/interrupt.h"
#include "config.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const Option STANDARD_OPTIONS[] = {
    {"help", NULL, "show this help", OPTION_FLAG, offsetof(Arguments, wants_help), .letter = 'h'},
    {"version", NULL, "show the version", OPTION_FLAG,
     .offset = offsetof(Arguments, wants_version)},
    {0},
};

static bool parse_number(const Option *option, const char *text, double *number, Error *error) {
    char *end;
    *number = strtod(text, &end);
    if (end == text || *end || !isfinite(*number))
        return fail(error, "'%s' is not a number", text);
    if (option->kind == OPTION_INT && *number != floor(*number))
        return fail(error, "'%s' is not a whole number", text);
    if (*number < option->least || *number > option->most)
        return fail(error, "%s is not from %.10g to %.10g", text, option->least, option->most);
    return true;
}

static bool parse_choice(const char *choices, const char *text, int *place, Error *error) {
    const char *choice = choices;
    for (int index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(text) && !strncmp(choice, text, length)) {
            *place = index;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return fail(error, "'%s' is not one of %s", text, choices);
}

static bool set_field(const Option *option, const char *text, void *field, Arena *arena,
                      Error *error) {
    double number;
    switch (option->kind) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return true;
    case OPTION_INT:
        if (!parse_number(option, text, &number, error))
            return false;
        *(int *)field = (int)number;
        return true;
    case OPTION_REAL:
        return parse_number(option, text, field, error);
    case OPTION_TEXT:
        *(const char **)field = text;
        return *text || fail(error, "the value is empty");
    case OPTION_TEXTS:
        PUSH(arena, *(TextList *)field, text);
        return *text || fail(error, "the value is empty");
    case OPTION_CHOICE:
        return parse_choice(option->value, text, field, error);
    default:
        return option->parse(text, field, arena, error);
    }
}

/* getopt_long's view of a command. Option i has the code FIRST_CODE + i, or its letter. */
enum { WORD_CODE = 1, FIRST_CODE = 256 };

typedef struct {
    const Option *option;
    void *field;
} Slot;

typedef struct {
    LIST(Slot) slots;
    LIST(struct option) names;
    const char *letters;
} Grammar;

static void grammar_add(Grammar *grammar, const Option *options, void *settings, Arena *arena) {
    for (const Option *option = options; option && option->name; option++) {
        bool takes_value = option->kind != OPTION_FLAG;
        int code = option->letter ? option->letter : FIRST_CODE + (int)grammar->slots.count;
        PUSH(arena, grammar->names, (struct option){option->name, takes_value, NULL, code});
        PUSH(arena, grammar->slots, (Slot){option, (char *)settings + option->offset});
        if (option->letter)
            grammar->letters =
                arena_printf(arena, "%s%c%s", grammar->letters, code, takes_value ? ":" : "");
    }
}

static const Slot *slot_of(const Grammar *grammar, int code) {
    for (size_t i = 0; i < grammar->slots.count; i++)
        if (grammar->names.items[i].val == code)
            return &grammar->slots.items[i];
    return NULL;
}

static bool refuse(const Grammar *grammar, const char *word, Error *error) {
    const Slot *slot = slot_of(grammar, optopt);
    if (slot)
        return fail_usage(error, "--%s %s value", slot->option->name,
                          slot->option->kind == OPTION_FLAG ? "takes no" : "needs a");
    if (optopt)
        return fail_usage(error, "unknown option -%c (put -- before a name that starts with -)",
                          optopt);
    return fail_usage(error, "unknown or ambiguous option %s", word);
}

/* The value that the option already has, if it can hold only one. */
static const char *earlier_value(const Arguments *arguments, const Option *option) {
    bool holds_one = option->kind != OPTION_TEXTS && !option->accumulates;
    for (size_t i = 0; holds_one && i < arguments->given.count; i++)
        if (arguments->given.items[i].option == option)
            return arguments->given.items[i].text;
    return NULL;
}

bool options_parse(const Command *command, int argc, char **argv, Arena *arena,
                   Arguments *arguments, Error *error) {
    *arguments = (Arguments){.words = NEW(arena, const char *, (size_t)argc)};
    Grammar grammar = {.letters = "-"};
    for (size_t i = 0; i < command->group_count; i++)
        grammar_add(&grammar, command->groups[i].options, command->groups[i].settings, arena);
    grammar_add(&grammar, STANDARD_OPTIONS, arguments, arena);
    PUSH(arena, grammar.names, (struct option){0});

    optind = opterr = 0;
    for (int code;
         (code = getopt_long(argc, argv, grammar.letters, grammar.names.items, NULL)) != -1;) {
        if (code == WORD_CODE) {
            arguments->words[arguments->count++] = optarg;
            continue;
        }
        const Slot *slot = slot_of(&grammar, code);
        if (!slot)
            return refuse(&grammar, argv[optind - 1], error);
        const char *earlier = earlier_value(arguments, slot->option);
        if (earlier && strcmp(earlier, optarg) != 0)
            return fail_usage(error, "--%s takes one value, but was given '%s' and '%s'",
                              slot->option->name, earlier, optarg);
        if (earlier)
            continue;
        if (!set_field(slot->option, optarg, slot->field, arena, error)) {
            error->status = STATUS_USAGE;
            return fail_in(error, "--%s", slot->option->name);
        }
        PUSH(arena, arguments->given, (GivenOption){slot->option, optarg});
    }
    while (optind < argc)
        arguments->words[arguments->count++] = argv[optind++];
    return true;
}

uint64_t options_fingerprint(const OptionGroup *group, const Arguments *arguments) {
    static const size_t FIELD_SIZE[OPTION_CUSTOM + 1] = {[OPTION_FLAG] = sizeof(bool),
                                                         [OPTION_INT] = sizeof(int),
                                                         [OPTION_REAL] = sizeof(double),
                                                         [OPTION_CHOICE] = sizeof(int)};
    uint64_t hash = 0;
    for (const Option *option = group->options; option && option->name; option++) {
        size_t size = FIELD_SIZE[option->kind];
        hash = hash_bytes(hash, (const char *)group->settings + option->offset, size);
        for (size_t i = 0; !size && i < arguments->given.count; i++)
            if (arguments->given.items[i].option == option)
                hash = hash_text(hash, arguments->given.items[i].text);
    }
    return hash;
}

enum { HELP_COLUMN = 28, HELP_WIDTH = 80 };

/* Prints `text` from column `at`, wrapped, with later lines indented to `indent`. */
static void print_wrapped(const char *text, int at, int indent) {
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");
        if (!first && at + 1 + length > HELP_WIDTH)
            at = printf("\n%*s", indent, "") - 1;
        else if (!first)
            at += printf(" ");
        at += printf("%.*s", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_options(const Option *options) {
    for (const Option *option = options; option && option->name; option++) {
        int at = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        at += printf("--%s", option->name);
        if (option->value)
            at += printf("=%s", option->value);
        if (at > HELP_COLUMN - 2)
            at = printf("\n") - 1;
        printf("%*s", HELP_COLUMN - at, "");
        print_wrapped(option->help, HELP_COLUMN, HELP_COLUMN);
    }
}

static void print_lines(const char *text, const char *first_prefix, const char *later_prefix) {
    for (const char *prefix = first_prefix; *text; prefix = later_prefix) {
        text += strspn(text, " ");
        int length = (int)strcspn(text, "\n");
        printf("%s%.*s\n", prefix, length, text);
        text += length + (text[length] == '\n');
    }
}

bool options_answer(const Command *command, const Arguments *arguments) {
    if (!arguments->wants_help) {
        if (arguments->wants_version)
            printf("%.*s %s\n", (int)strcspn(command->usage, " "), command->usage, PACKAGE_VERSION);
        return arguments->wants_version;
    }
    print_lines(command->usage, "Usage: ", "  or:  ");
    putchar('\n');
    if (strchr(command->about, '\n'))
        puts(command->about);
    else
        print_wrapped(command->about, 0, 0);
    printf("\nOptions:\n");
    print_options(STANDARD_OPTIONS);
    for (size_t i = 0; i < command->group_count; i++) {
        const OptionGroup *group = &command->groups[i];
        if (group->heading && group->options)
            printf("\n%s:\n", group->heading);
        print_options(group->options);
    }
    printf("\nExample:\n");
    print_lines(command->example, "  ", "  ");
    return true;
}

bool option_parse_size(const char *text, void *field, Arena *arena, Error *error) {
    (void)arena;
    static const char UNITS[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    end += *end == ' ';
    const char *unit = *end ? strchr(UNITS, *end & ~('a' ^ 'A')) : NULL;
    if (unit && *unit) {
        size = ldexp(size, 10 * (int)(unit - UNITS + 1));
        end += 1 + (end[1] == 'i');
    }
    if ((*end && strcasecmp(end, "B") != 0) || !(size >= 1 && size < 0x1p62))
        return fail(error, "'%s' is not a size, such as 500M or 2G", text);
    *(size_t *)field = (size_t)size;
    return true;
}

bool option_parse_duration(const char *text, void *field, Arena *arena, Error *error) {
    (void)arena;
    static const struct {
        const char *separators;
        double seconds[4];
    } FORMS[] = {{"", {1}},
                 {":", {60, 1}},
                 {"::", {3600, 60, 1}},
                 {"-", {86400, 3600}},
                 {"-:", {86400, 3600, 60}},
                 {"-::", {86400, 3600, 60, 1}}};
    for (size_t form = 0; form < COUNT_OF(FORMS); form++) {
        double seconds = 0;
        const char *at = text;
        for (int part = 0; *at >= '0' && *at <= '9'; part++) {
            char *end;
            seconds += strtod(at, &end) * FORMS[form].seconds[part];
            if (*end != FORMS[form].separators[part])
                break;
            if (!*end) {
                *(double *)field = seconds;
                return seconds > 0 || fail(error, "the time must be more than 0");
            }
            at = end + 1;
        }
    }
    return fail(error, "'%s' is not a time, such as 90 (seconds), 2:00:00 or 1-12", text);
}

typedef struct {
    Program *program;
    int argc;
    char **argv;
    Arena arena;
} Invocation;

static bool invoke(void *context, Error *error) {
    Invocation *call = context;
    if (!call->program(call->argc, call->argv, &call->arena, error))
        return false;
    return (!fflush(stdout) && !ferror(stdout)) ||
           fail(error, "standard output: cannot write: %s", strerror(errno));
}

void program_complain(const char *name, const Error *error) {
    if (*error->message && error->status == STATUS_USAGE)
        say("%s: %s; see %s --help", name, error->message, name);
    else if (*error->message)
        say("%s: %s", name, error->message);
}

int program_run(const char *name, Program *program, int argc, char **argv) {
    Invocation call = {.program = program, .argc = argc, .argv = argv};
    Error error = {.status = STATUS_FAILED};
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on files is an error like a full disk */
    interrupts_watch();
    bool done = guarded(invoke, &call, &error);
    arena_free(&call.arena);
    if (done)
        return STATUS_DONE;
    program_complain(name, &error);
    return (int)error.status;
}
