/* A trainer's methods on the command line. The arguments are read twice: with the options of all
 * methods, to find which is meant, and then with that method's own. */
#pragma once

#include "cli/options.h"
#include "train/trainer.h"

/* Each option that some method takes, once, with a help that names those methods. It checks no
 * value and keeps none. */
OptionGroup methods_options(const Trainer *trainer, Arena *arena);

/* The method of that name, or with NULL the one that suits the `arguments`, and if it `speaks` it
 * says why that is not neural. Refuses another method's options. */
const Method *methods_choose(const Trainer *trainer, const char *name, const Arguments *arguments,
                             bool speaks, Arena *arena, Error *error);

/* Sets a method's --init, if it has one and none was given, to the shipped model. */
bool methods_default_start(const Method *method, void *settings, Arena *arena, Error *error);
