#include "cli/methods.h"

#include "base/buffer.h"

#include <string.h>

static const Option *find_in(const Option *options, const char *name) {
    for (const Option *option = options; option && option->name; option++)
        if (!strcmp(option->name, name))
            return option;
    return NULL;
}

static const Option *option_of(const Method *method, const char *name) {
    const Option *option = NULL;
    for (int table = 0; !option && table < OPTION_TABLES; table++)
        option = find_in(method->recipe->options[table], name);
    return option;
}

typedef struct {
    const Method *first;
    const char *names; /* as "a, b and c" */
    bool all;
} Takers;

/* The methods that take an option of this name; with `only`, one that also has its help. */
static Takers takers_of(const Trainer *trainer, const char *name, const Option *only,
                        Arena *arena) {
    Takers takers = {.all = true};
    LIST(const char *) names = {0};
    for (const Method *method = trainer->methods; method->name; method++) {
        const Option *option = option_of(method, name);
        bool takes = option && (!only || !strcmp(option->help, only->help));
        takers.all &= takes;
        if (takes && !names.count)
            takers.first = method;
        if (takes)
            PUSH(arena, names, method->name);
    }
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(&text, "%s%s",
                      !i                    ? ""
                      : i + 1 < names.count ? ", "
                                            : " and ",
                      names.items[i]);
    takers.names = text.data;
    return takers;
}

/* Methods may each have an option of their own under one name. */
static const char *help_for(const Trainer *trainer, const char *name, Arena *arena) {
    Buffer help = {.arena = arena};
    for (const Method *method = trainer->methods; method->name; method++) {
        const Option *option = option_of(method, name);
        Takers takers = option ? takers_of(trainer, name, option, arena) : (Takers){0};
        if (takers.all)
            return option->help;
        if (takers.first == method)
            buffer_printf(&help, "%s%s: %s", help.size ? "; " : "", takers.names, option->help);
    }
    return help.data;
}

OptionGroup methods_options(const Trainer *trainer, Arena *arena) {
    LIST(Option) all = {0};
    for (const Method *method = trainer->methods; method->name; method++)
        for (int table = 0; table < OPTION_TABLES; table++)
            for (const Option *own = method->recipe->options[table]; own && own->name; own++)
                if (takers_of(trainer, own->name, NULL, arena).first == method)
                    PUSH(arena, all,
                         (Option){own->name, own->value, help_for(trainer, own->name, arena),
                                  .kind = own->value ? OPTION_TEXT : OPTION_FLAG,
                                  .letter = own->letter});
    PUSH(arena, all, (Option){0});
    return (OptionGroup){"Of this task", all.items, NEW(arena, const char *, 1)};
}

static bool takes_all(const Trainer *trainer, const Method *method, const Arguments *arguments,
                      Arena *arena, Error *error) {
    for (size_t i = 0; i < arguments->given.count; i++) {
        const char *name = arguments->given.items[i].option->name;
        Takers takers = takers_of(trainer, name, NULL, arena);
        if (takers.first && !option_of(method, name))
            return fail_usage(error, "--%s is for --method %s, not %s", name, takers.names,
                              method->name);
    }
    return true;
}

const Method *methods_choose(const Trainer *trainer, const char *name, const Arguments *arguments,
                             Arena *arena, Error *error) {
    Buffer names = {.arena = arena};
    for (const Method *method = trainer->methods; method->name; method++) {
        if (!name || !strcmp(method->name, name))
            return takes_all(trainer, method, arguments, arena, error) ? method : NULL;
        buffer_printf(&names, "%s%s", names.size ? ", " : "", method->name);
    }
    error_set(error, STATUS_USAGE, "%s has no method '%s', only %s", trainer->task->name, name,
              names.data);
    return NULL;
}
