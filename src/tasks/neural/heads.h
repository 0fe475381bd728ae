/* The layers that read the encoder's tokens. docs/neural.md draws them. */
#pragma once

#include "model/network.h"

typedef enum {
    /* The whole scene, from the class token and the mean of the others. */
    HEAD_SCENE,
    HEAD_GLOBALS,
    HEAD_SCENE_BIAS,
    /* A cell for each token. */
    HEAD_MIX,
    HEAD_CONTEXT,
    HEAD_CONTEXT_OUT,
    HEAD_TOKEN,
    HEAD_COARSE,
    HEAD_DETAIL,
    /* 4 x 4 cells for each token. */
    HEAD_REGIONS,
    HEAD_SURFACE,
    /* A U-net on the pixels, which the regions join. It ends with 8 x 8 cells for each token. */
    HEAD_PIXELS,
    HEAD_PIXELS_HALVED,
    HEAD_JOINED,
    HEAD_WIDE,
    HEAD_WIDE_OUT,
    HEAD_RISING,
    HEAD_RISING_OUT,
    HEAD_FINE,
    HEAD_OUTLINES,
    HEAD_CONTOURS,
    HEAD_LAYERS
} HeadLayer;

/* The channels of HEAD_GLOBALS. A focal length is ln(pixels / sqrt(width * height)), which is the
 * same at any size and goes with the size of things in patches at any shape. */
enum { GLOBAL_LEVEL, GLOBAL_FOCAL };

/* The channels of the depth maps. Near a jump the head holds both surfaces, each of them smooth:
 * ln(depth / focal length) is the level + MIDDLE -/+ GAP / 2, and SIDE is the log odds of the
 * farther. So a jump is as sharp as SIDE's change of sign. SPREAD is ln(sigma) less a constant. */
enum { MAP_MIDDLE, MAP_GAP, MAP_SPREAD, MAP_SIDE, MAP_SKY, MAP_CHANNELS };

/* The scene's input: two tokens, then the grid's size and shape. */
static inline int scene_inputs(int encoder_width) {
    return 2 * encoder_width + LANES;
}

/* Without weights. */
Network heads_network(int encoder_width, Arena *arena);
