#include "tasks/neural/heads.h"

#include "model/transformer/encoder.h"

Network heads_network(int encoder_width, Arena *arena) {
    enum { SCENE = 128, TOKEN = 128, REGION = 32 };
    const Layer layers[HEAD_LAYERS] = {
        [HEAD_SCENE] = {scene_inputs(encoder_width), SCENE, ENTRY_POINTWISE, 0},
        [HEAD_GLOBALS] = {SCENE, LANES, ENTRY_POINTWISE, 0},
        [HEAD_SCENE_BIAS] = {SCENE, TOKEN, ENTRY_POINTWISE, 0},
        [HEAD_MIX] = {ENCODER_TAPS * encoder_width, TOKEN, ENTRY_POINTWISE, 0},
        [HEAD_CONTEXT] = {TOKEN, TOKEN / 2, ENTRY_SAME, 0},
        [HEAD_CONTEXT_OUT] = {TOKEN / 2, TOKEN, ENTRY_SAME, 0},
        [HEAD_TOKEN] = {TOKEN, 2 * TOKEN, ENTRY_POINTWISE, 0},
        [HEAD_COARSE] = {2 * TOKEN, LANES, ENTRY_POINTWISE, 0},
        [HEAD_DETAIL] = {2 * TOKEN, 4 * REGION, ENTRY_POINTWISE, 0},
        [HEAD_REGIONS] = {REGION, REGION, ENTRY_SAME, 0},
        [HEAD_SURFACE] = {REGION, LANES, ENTRY_SAME, 0},
        [HEAD_PIXELS] = {LANES, LANES, ENTRY_SAME, 0},
        [HEAD_PIXELS_HALVED] = {LANES, REGION, ENTRY_SAME, 0},
        [HEAD_JOINED] = {REGION, REGION, ENTRY_SAME, 0},
        [HEAD_WIDE] = {REGION, REGION, ENTRY_HALVED, 0},
        [HEAD_WIDE_OUT] = {REGION, REGION, ENTRY_SAME, 0},
        [HEAD_RISING] = {REGION, REGION, ENTRY_DOUBLED, HEAD_JOINED},
        [HEAD_RISING_OUT] = {REGION, LANES, ENTRY_SAME, 0},
        [HEAD_FINE] = {LANES, LANES, ENTRY_SAME, 0},
        [HEAD_OUTLINES] = {LANES, LANES, ENTRY_SAME, 0},
        [HEAD_CONTOURS] = {LANES, LANES, ENTRY_SAME, 0},
    };
    return (Network){HEAD_LAYERS, NEW_COPY(arena, Layer, layers, HEAD_LAYERS), NULL};
}
