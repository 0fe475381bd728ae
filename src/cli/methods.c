#include "cli/methods.h"

#include "base/buffer.h"
#include "base/progress.h"
#include "cli/models.h"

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

/* The first of the arguments that is another method's option and not this one's, or NULL. */
static const char *foreign_option(const Trainer *trainer, const Method *method,
                                  const Arguments *arguments, Arena *arena) {
    for (size_t i = 0; i < arguments->given.count; i++) {
        const char *name = arguments->given.items[i].option->name;
        if (takers_of(trainer, name, NULL, arena).first && !option_of(method, name))
            return name;
    }
    return NULL;
}

static bool names_light_detector(const Arguments *arguments) {
    SCOPED Arena scratch = {0};
    Section model;
    for (size_t i = 0; i < arguments->given.count; i++) {
        GivenOption given = arguments->given.items[i];
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a given option has a name */
        if (!strcmp(given.option->name, "edges") && strcmp(given.text, "none") != 0)
            return model_file_read(given.text, &scratch, &model, &(Error){0}) &&
                   !section_has(model, "encoder");
    }
    return false;
}

/* Neural, unless the arguments are meant for the light method or there is nothing to start from. */
static const Method *default_method(const Trainer *trainer, const Arguments *arguments, bool speaks,
                                    Arena *arena) {
    const Method *neural = trainer->methods, *light = neural + 1;
    if (!light->name || foreign_option(trainer, light, arguments, arena))
        return neural;
    const char *option = foreign_option(trainer, neural, arguments, arena), *note;
    if (option)
        note = arena_printf(arena, "--%s means nothing to neural", option);
    else if (names_light_detector(arguments))
        note = "--edges names a light detector";
    else if (!shipped_neural_path(arena))
        note = NO_NEURAL_MODEL;
    else
        return neural;
    if (speaks)
        say("strata-train: note: training the light method, %s, as %s", light->name, note);
    return light;
}

static const Method *method_named(const Trainer *trainer, const char *name, Arena *arena,
                                  Error *error) {
    Buffer names = {.arena = arena};
    for (const Method *method = trainer->methods; method->name; method++) {
        if (!strcmp(method->name, name))
            return method;
        buffer_printf(&names, "%s%s", names.size ? ", " : "", method->name);
    }
    error_set(error, STATUS_USAGE, "%s has no method '%s', only %s", trainer->task->name, name,
              names.data);
    return NULL;
}

const Method *methods_choose(const Trainer *trainer, const char *name, const Arguments *arguments,
                             bool speaks, Arena *arena, Error *error) {
    const Method *method = name ? method_named(trainer, name, arena, error)
                                : default_method(trainer, arguments, speaks, arena);
    const char *option = method ? foreign_option(trainer, method, arguments, arena) : NULL;
    if (!option)
        return method;
    error_set(error, STATUS_USAGE, "--%s is for --method %s, not %s", option,
              takers_of(trainer, option, NULL, arena).names, method->name);
    return NULL;
}

bool methods_default_start(const Method *method, void *settings, Arena *arena, Error *error) {
    const Option *init = option_of(method, "init");
    if (!init)
        return true;
    const char **path = (const char **)((char *)settings + init->offset);
    if (!*path)
        *path = shipped_neural_path(arena);
    return *path || fail(error, "neural needs --init, with an encoder's folder or a neural model, "
                                "as " NO_NEURAL_MODEL);
}
