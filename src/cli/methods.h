/* A trainer's methods on the command line. The arguments are read twice: with the options of all
 * methods, to find which is meant, and then with that method's own. */
#pragma once

#include "cli/options.h"
#include "train/trainer.h"

/* Each option that some method takes, once, with a help that names those methods. It checks no
 * value and keeps none. */
OptionGroup methods_options(const Trainer *trainer, Arena *arena);

/* The method of that name, or with NULL the default. Refuses another method's options among the
 * `arguments`. */
const Method *methods_choose(const Trainer *trainer, const char *name, const Arguments *arguments,
                             Arena *arena, Error *error);
