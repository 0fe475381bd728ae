/* Cues from the network's depth: of whole segments, and just across their boundaries. Depths are
 * natural logarithms, less the picture's mean. None changes in a mirror. */
#pragma once

#include "tasks/depth/neural/maps.h"
#include "tasks/order/view.h"

/* The heads' answer. The planes have this size, and cover the picture. */
typedef struct {
    Size size;
    Plane log_depth;
    DepthMaps maps;
} Relief;

Relief relief_of(NeuralPass *pass, const Query *query, Arena *arena);

/* In these, every member is a float. */
typedef struct {
    float of_mean, mean, deviation, nearest, farthest;
    float core;       /* of_mean away from its outline, where the map may blur */
    float rise;       /* the slope of depth up the picture */
    float sigma, sky; /* means of MAP_SPREAD and of being sky */
} SegmentDepth;

enum { DEPTH_REACHES = 3 };

typedef struct {
    SegmentDepth whole;
    float depth[DEPTH_REACHES];  /* at some distances inward */
    float nearer[DEPTH_REACHES]; /* the share of the line where it is clearly the nearer there */
    float side[DEPTH_REACHES];   /* MAP_SIDE */
    float step;                  /* its lead at the line, once both surfaces are continued to it */
    float rim_to_mean, rim_sky;
    float lead_in_deviations;
} DepthSide;

typedef struct {
    float gap, widest_gap, sigma;
    float picture_mean, picture_deviation;
} DepthShared;

typedef struct {
    DepthSide sides[2]; /* of the contact's first and second */
    DepthShared shared;
} DepthCues;

/* One for each contact; and `metres` as an Ordering's depths. The arena owns both. */
const DepthCues *depth_cues(const View *view, const Relief *relief, Arena *arena,
                            const float **metres);
