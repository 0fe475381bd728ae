/* The detectors of Jia, Gallagher, Chang and Chen (2012), section 5: a watershed of the colour
 * gradient, and a linear SVM for each of its boundaries. The arena owns every result. */
#pragma once

#include "features/sift.h"
#include "model/codebook.h"
#include "model/linear.h"
#include "regions/graph.h"
#include "tasks/edges/hierarchy.h"

typedef enum {
    EDGES_BFEAT, /* boundary features */
    EDGES_PFEAT, /* and histograms of SIFT words in both regions and along the boundary */
    EDGES_GRAPH, /* pfeat, then an MRF for continuity */
    EDGES_LOOP,  /* pfeat, then closed loops and long edges */
} PublishedVariant;

enum { EDGE_WORDS = 64 };

typedef struct {
    PublishedVariant variant;
    const Codebook *codebook; /* NULL for bfeat */
    Linear classifier;        /* gives log odds */
} Published;

/* As in EdgeMethod. The state is a Published. */
bool published_load(Section section, int variant, Arena *arena, const void **state, Error *error);
void published_save(const void *state, Section section);
Hierarchy published_detect(const void *state, const Query *query, Image photo, Arena *arena);

/* `photo` has the working size, here and below. */
SiftGrid published_descriptors(Image photo, Arena *arena);

typedef struct {
    Regions regions;
    SegmentGraph graph; /* a segment's index is its region's id */
    float *features;    /* boundaries x published_dims */
} Candidates;

int published_dims(const Codebook *codebook);
Candidates published_candidates(const Codebook *codebook, Image photo, Arena *arena);

/* The same watershed with nothing learned: a border's belief is its mean gradient. */
Hierarchy gradient_hierarchy(Image photo, Arena *arena);
