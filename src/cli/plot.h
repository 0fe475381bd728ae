/* A task's plot as inline SVG. Its colours come from the style sheet of report.c. */
#pragma once

#include "base/buffer.h"
#include "tasks/task.h"

void plot_svg(Buffer *page, const Plot *plot);
