/* The method `joint`, which joins the scene's scale and stage, vanishing points, occlusion
 * boundaries and their order, and local cues. view.h, cues.h, coarse.h, rounds.h, fuse.h and
 * refine.h are its steps, in that order. */
#pragma once

#include "tasks/depth/method.h"

extern const DepthMethod JOINT_METHOD;
