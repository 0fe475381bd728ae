#include "tasks/neural/model.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "model/transformer/weights.h"

bool neural_load(Section model, Arena *arena, NeuralModel *neural, Error *error) {
    Section encoder, heads;
    model = section_root(model);
    if (!section_find(model, "encoder", &encoder, error) ||
        !section_find(model, "heads", &heads, error) ||
        !json_fields(heads.json, error, "{s:i}", "tokens", &neural->tokens) ||
        !encoder_load(encoder, arena, &neural->encoder, error))
        return false;
    if (neural->tokens < LEAST_TOKENS || neural->tokens > LIMIT_TOKENS)
        return fail(error, "its number of tokens, %d, is not from %d to %d", neural->tokens,
                    LEAST_TOKENS, LIMIT_TOKENS);
    neural->heads = heads_network(neural->encoder.shape.width, arena);
    return network_load(heads, &neural->heads, error);
}

Size token_grid(int width, int height, int tokens) {
    double aspect = (double)MAX(width, height) / MIN(width, height);
    int fewer = MAX((int)lround(sqrt(tokens / aspect)), 1);
    /* With few rows, whole patches cannot keep both the shape and the number. */
    int more = (int)lround(CLAMP(fewer * aspect, 0.85 * tokens / fewer, 1.15 * tokens / fewer));
    return width >= height ? (Size){more, fewer} : (Size){fewer, more};
}
