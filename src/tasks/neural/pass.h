/* One photograph's way through the encoder and the heads, in prediction and in training. Each part
 * runs when it is first asked for, and only once. */
#pragma once

#include "model/graph.h"
#include "tasks/neural/model.h"
#include "tasks/task.h"

/* The heads see and answer at this many pixels for each token's side. */
enum { PIXELS_PER_TOKEN = 16 };

typedef struct NeuralPass {
    Image photo;
    Size grid;
    Matrix features; /* the encoder's */
    bool is_traced;
    Graph graph;
    Node *summary, *patches; /* the graph's inputs, from the features */
    Node *scene, *tokens, *regions, *fine;
    Node *globals, *surface, *outlines, *contours;
} NeuralPass;

/* Runs the encoder. `trace` is NULL but in training. The arena owns the pass and all it gives. */
NeuralPass *neural_begin(const NeuralModel *model, Image photo, Size grid, EncoderTrace *trace,
                         Arena *arena);

/* The same for a query, unless another task has done it. Ask for the parts before marking `arena`
 * for a rewind, since they may be made in it. */
NeuralPass *neural_pass(const NeuralModel *model, const Query *query, Arena *arena);

/* One cell of the channels GLOBAL_. */
Node *neural_globals(NeuralPass *pass);
/* A cell for each token, which has heard of its neighbours and of the scene. */
Node *neural_tokens(NeuralPass *pass);
/* The channels MAP_, from the tokens alone, in cells of 2 x 2 pixels. */
Node *neural_surface(NeuralPass *pass);
/* What the pixels add to the surface's MAP_SIDE and MAP_SKY. */
Node *neural_outlines(NeuralPass *pass);
/* The channels of features/pixel_cells.h's contours. */
Node *neural_contours(NeuralPass *pass);
