/* A coarse estimate of the scene, by small U-nets that see the thumbnail and some of the cues,
 * among them the boundaries, their order and the vanishing points. */
#pragma once

#include "model/network.h"
#include "tasks/depth/light/evidence.h"

enum {
    COARSE_BLOCK = 4, /* pixels of the thumbnail along a side of the network's cell */
    COARSE_WIDTH = THUMBNAIL_WIDTH / COARSE_BLOCK,
    COARSE_HEIGHT = THUMBNAIL_HEIGHT / COARSE_BLOCK,
    COARSE_CELLS = COARSE_WIDTH * COARSE_HEIGHT,
    COARSE_INPUTS = 32,
};

/* How a view is shown to the network; training varies all of it. */
typedef struct {
    float left, top, width, height; /* shares of the view's sides; a negative width mirrors it */
    float gains[3], gamma;
    float crispness; /* scales the finest texture, as another lens would */
} Augmentation;

Augmentation augmentation_none(void);
Augmentation augmentation_mirrored(Augmentation augmentation);

/* The view's cell under each of the network's. */
void augmentation_cells(Augmentation augmentation, Size grid, uint16_t cells[COARSE_CELLS]);

typedef struct {
    int8_t values[COARSE_CELLS][COARSE_INPUTS];
} CoarseInput;

void coarse_input(const Cues *cues, Augmentation augmentation, CoarseInput *input);
Tensor coarse_tensor(const CoarseInput *input, Arena *arena);

/* Without weights. */
Network coarse_network(void);

/* An answer is offset + scale * the network's output. */
typedef struct {
    float offset, scale;
} CoarseUnit;

extern const CoarseUnit COARSE_UNITS[COARSE_HEADS];

/* A network that knows only rooms is far better at them than one that must know everything. */
typedef enum { SPECIALTY_OPEN, SPECIALTY_ROOM, SPECIALTIES } Specialty;

static inline Specialty specialty_of(Head head) {
    return head == COARSE_ROOM ? SPECIALTY_ROOM : SPECIALTY_OPEN;
}

typedef struct {
    Network networks[MEMBERS][SPECIALTIES];
} CoarseNetworks;

/* Fills in the coarse answers: the mean over the view and its mirror image, and over the networks
 * that have a bit in `members`. */
void coarse_answer(const CoarseNetworks *coarse, unsigned members, Evidence *evidence,
                   Arena *scratch);
