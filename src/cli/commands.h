/* The commands of `strata`. Each gets the arguments from its own name on. */
#pragma once

#include "tasks/several.h"

bool command_predict(const Task *task, int argc, char **argv, Arena *arena, Error *error);
bool command_eval(int argc, char **argv, Arena *arena, Error *error);
bool command_info(int argc, char **argv, Arena *arena, Error *error);
