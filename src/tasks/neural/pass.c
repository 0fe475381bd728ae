#include "tasks/neural/pass.h"

#include "features/pixel_cells.h"

#include <math.h>
#include <string.h>

static Tensor summarise(Matrix features, Size grid, Arena *arena) {
    size_t width = features.columns / ENCODER_TAPS;
    Matrix last = matrix_columns(features, features.columns - width, width);
    Tensor summary = tensor_new(1, 1, scene_inputs((int)width), arena);
    memcpy(summary.values, last.values, width * sizeof(float));
    for (size_t i = 1; i < last.rows; i++)
        add_scaled(summary.values + width, matrix_row(last, i), 1 / (float)PIXELS(grid), width);
    summary.values[2 * width] = 4 * logf((float)PIXELS(grid) / 300);
    summary.values[2 * width + 1] = 4 * logf((float)grid.width / (float)grid.height);
    return summary;
}

NeuralPass *neural_begin(const NeuralModel *model, Image photo, Size grid, EncoderTrace *trace,
                         Arena *arena) {
    int patch = model->encoder.shape.patch;
    Image picture = image_resize(photo, patch * grid.width, patch * grid.height, arena);
    Matrix features = encoder_forward(&model->encoder, picture, trace, arena);
    NeuralPass *pass = NEW(arena, NeuralPass, 1);
    *pass = (NeuralPass){photo, grid, features, .is_traced = trace,
                         .graph = {&model->heads, arena, NULL}};
    pass->summary = graph_input(&pass->graph, summarise(features, grid, arena));
    pass->patches =
        graph_input(&pass->graph, (Tensor){grid.width, grid.height, (int)features.columns,
                                           matrix_row(features, 1)});
    pass->scene = graph_rectified(&pass->graph, HEAD_SCENE, pass->summary);
    return pass;
}

NeuralPass *neural_pass(const NeuralModel *model, const Query *query, Arena *arena) {
    SharedWork *shared = query->shared ? query->shared : &(SharedWork){.arena = arena};
    Size grid =
        token_grid(query->width, query->height, query->tokens ? query->tokens : model->tokens);
    if (!shared->pass)
        shared->pass = neural_begin(model, query->photo, grid, NULL, shared->arena);
    return shared->pass;
}

Node *neural_globals(NeuralPass *pass) {
    if (!pass->globals)
        pass->globals = graph_linear(&pass->graph, HEAD_GLOBALS, pass->scene);
    return pass->globals;
}

Node *neural_tokens(NeuralPass *pass) {
    Graph *graph = &pass->graph;
    if (pass->tokens)
        return pass->tokens;
    Node *bias = graph_linear(graph, HEAD_SCENE_BIAS, pass->scene);
    Node *mixed = graph_sum(graph, graph_linear(graph, HEAD_MIX, pass->patches), bias);
    Node *context =
        graph_linear(graph, HEAD_CONTEXT_OUT, graph_rectified(graph, HEAD_CONTEXT, mixed));
    return pass->tokens = graph_rectified(graph, HEAD_TOKEN, graph_sum(graph, mixed, context));
}

static Node *regions_of(NeuralPass *pass) {
    Graph *graph = &pass->graph;
    if (pass->regions)
        return pass->regions;
    Node *quarters =
        graph_shuffled(graph, graph_linear(graph, HEAD_DETAIL, neural_tokens(pass)), 2);
    return pass->regions =
               graph_rectified(graph, HEAD_REGIONS, graph_interpolated(graph, quarters));
}

/* Makes a part of cells of 2 x 2 pixels, from the regions. Only a backward pass needs the tensors
 * on the way, which are most of a prediction's memory. */
static Node *make_part(NeuralPass *pass, Node *(*part)(NeuralPass *)) {
    Graph *graph = &pass->graph;
    regions_of(pass);
    if (pass->is_traced)
        return part(pass);
    Tensor kept = tensor_unset(PIXELS_PER_TOKEN / 2 * pass->grid.width,
                               PIXELS_PER_TOKEN / 2 * pass->grid.height, LANES, graph->arena);
    Graph before = *graph;
    ArenaMark mark = arena_mark(graph->arena);
    memcpy(kept.values, part(pass)->value.values, tensor_size(kept) * sizeof(float));
    arena_rewind(graph->arena, mark);
    *graph = before;
    return graph_constant(graph, kept);
}

static Node *find_surface(NeuralPass *pass) {
    Graph *graph = &pass->graph;
    Node *coarse = graph_linear(graph, HEAD_COARSE, pass->tokens);
    coarse = graph_interpolated(graph, graph_interpolated(graph, coarse));
    Node *detail = graph_linear(graph, HEAD_SURFACE, pass->regions);
    return graph_interpolated(graph, graph_sum(graph, detail, coarse));
}

Node *neural_surface(NeuralPass *pass) {
    if (!pass->surface)
        pass->surface = make_part(pass, find_surface);
    return pass->surface;
}

static Node *join_pixels(NeuralPass *pass) {
    Graph *graph = &pass->graph;
    Image picture = image_resize(pass->photo, PIXELS_PER_TOKEN * pass->grid.width,
                                 PIXELS_PER_TOKEN * pass->grid.height, graph->arena);
    Node *pixels = graph_rectified(graph, HEAD_PIXELS,
                                   graph_constant(graph, contour_input(picture, graph->arena)));
    Node *halved = graph_rectified(graph, HEAD_PIXELS_HALVED, graph_halved(graph, pixels));
    Node *risen =
        graph_unet(graph, HEAD_JOINED, HEAD_RISING_OUT, graph_sum(graph, halved, pass->regions));
    return graph_sum(graph, pixels, risen);
}

static Node *fine_of(NeuralPass *pass) {
    if (!pass->fine)
        pass->fine = graph_rectified(&pass->graph, HEAD_FINE, make_part(pass, join_pixels));
    return pass->fine;
}

Node *neural_outlines(NeuralPass *pass) {
    if (!pass->outlines)
        pass->outlines = graph_linear(&pass->graph, HEAD_OUTLINES, fine_of(pass));
    return pass->outlines;
}

Node *neural_contours(NeuralPass *pass) {
    if (!pass->contours)
        pass->contours = graph_linear(&pass->graph, HEAD_CONTOURS, fine_of(pass));
    return pass->contours;
}
