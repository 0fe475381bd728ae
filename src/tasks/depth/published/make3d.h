/* The methods `pointwise` and `planes`: Make3D (Saxena, Sun and Ng, 2009). This part gathers the
 * evidence from a photograph; structure.h finds the depths that fit it. */
#pragma once

#include "model/linear.h"
#include "tasks/depth/method.h"

typedef struct {
    Linear connected, coplanar; /* log odds, from a contact's features */
    bool connection, coplanarity, collinearity;
} Priors;

void priors_save(const Priors *priors, Section model);

extern const DepthMethod POINTWISE_METHOD, PLANES_METHOD;
