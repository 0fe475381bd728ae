/* The JSON of an ordering, written and read back. */
#pragma once

#include "tasks/order/orderer.h"

/* The arena owns the result. */
json_t *answer_json(const Ordering *ordering, MaskKind kind, Arena *arena);

bool answer_is_automatic(const json_t *answer);

/* Reads anyone's answer as an ordering of `graph`. It fails if a segment has no layer. A contact
 * without a relation has a confidence of NaN. */
bool answer_read(const json_t *answer, SegmentGraph graph, Arena *arena, Ordering *ordering,
                 Error *error);

/* The relations as a Graphviz digraph, from front to back, with a rank for each layer. */
Bytes answer_dot(const Ordering *ordering, Arena *arena);
