/* Cues from the heads' tokens, reduced to their principal components: what kind of surface or thing
 * lies either side of a boundary. */
#pragma once

#include "model/projection.h"
#include "tasks/neural/pass.h"
#include "tasks/order/view.h"

enum { TOKEN_COMPONENTS = LANES };

/* Means beside the boundary, and over the whole segment. */
typedef struct {
    float rim[TOKEN_COMPONENTS], whole[TOKEN_COMPONENTS];
} TokenSide;

/* Two for each contact, of its first segment and its second, in the arena. */
const TokenSide *token_cues(const View *view, Tensor tokens, const Projection *projection,
                            Arena *arena);
