/* The JSON of an ordering, written and read back. */
#pragma once

#include "tasks/order/orderer.h"

/* The arena owns the result. */
json_t *answer_json(const Ordering *ordering, MaskKind kind, Arena *arena);

bool answer_is_automatic(const json_t *answer);

/* Anyone's answer, over the segments of a graph. */
typedef struct {
    Ordering ordering; /* a contact without a confidence has NaN */
    /* Without layers, for each contact: above 0 if its first segment is said to be in front, below
     * if behind. Such pairs may form cycles. */
    const float *votes;
} Answer;

/* Layers may be any numbers, but every segment needs one. `void_id` may be named, to no effect. */
bool answer_read(const json_t *json, SegmentGraph graph, int32_t void_id, Arena *arena,
                 Answer *answer, Error *error);

bool answer_puts_in_front(const Answer *answer, int front, int behind);

/* Its layers, or else layers that follow the votes as far as they are consistent. */
Ordering answer_layered(const Answer *answer, Arena *arena);

/* The relations as a Graphviz digraph, from front to back, with a rank for each layer. */
Bytes answer_dot(const Ordering *ordering, Arena *arena);
