/* A hierarchy's segments and lines at any size, with smooth outlines where label_map_resize gives
 * steps. The arena owns the results. */
#pragma once

#include "tasks/edges/detector.h"

LabelMap edge_segments_enlarge(LabelMap small, int width, int height, Arena *arena);

/* The segments of edge_segments at the query's size. Tasks that share their work get one map. */
LabelMap query_segments(const Hierarchy *hierarchy, double detail, const Query *query, Arena *arena,
                        int *count);

/* Beliefs from 0 to 255 on lines one pixel wide. */
BytePlane hierarchy_lines(const Hierarchy *hierarchy, int width, int height, Arena *arena);
