#include "tasks/depth/protocol.h"

#include "base/numeric.h"

#include <string.h>

static const Protocol PROTOCOLS[] = {
    {"whole", "none", 0, 0, 1, 1, .cap = NO_CAP, .truth_limit = INFINITY},
    {"nyu", "rows 45-470 and columns 41-600 of 640x480", 41 / 640., 45 / 480., 601 / 640.,
     471 / 480., .cap = 10, .truth_limit = INFINITY},
    {"kitti", "Garg's, where the truth is under 80 m", 0.03594771, 0.40810811, 0.96405229,
     0.99189189, .cap = 80, .truth_limit = 80, .truncates = true},
    {"make3d-c1", "none; range along the ray at 460x345, where the truth is under 70 m", 0, 0, 1, 1,
     80, 70, 460, 345, .along_ray = true, .pools_pixels = true},
    {"make3d-c2", "none; range along the ray at 460x345", 0, 0, 1, 1, 80, INFINITY, 460, 345,
     .along_ray = true, .pools_pixels = true},
};

const Protocol *protocol_of(const ScoreSettings *settings) {
    for (size_t i = 0; settings->protocol && i < COUNT_OF(PROTOCOLS); i++)
        if (strcmp(settings->protocol, PROTOCOLS[i].name) == 0)
            return &PROTOCOLS[i];
    return PROTOCOLS;
}

ScoredArea protocol_area(const Protocol *protocol, Size grid) {
    double half = protocol->truncates ? 0 : 0.5;
    return (ScoredArea){
        (long)(protocol->left * grid.width + half), (long)(protocol->top * grid.height + half),
        (long)(protocol->right * grid.width + half), (long)(protocol->bottom * grid.height + half)};
}
