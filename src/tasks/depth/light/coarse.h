/* A first sketch of the scene, by small convolutional networks that see the thumbnail and some of
 * the cues, among them the boundaries, their order and the vanishing points. */
#pragma once

#include "model/network.h"
#include "tasks/depth/light/evidence.h"

enum {
    SKETCH_BLOCK = 4, /* pixels of the thumbnail along a side of the network's cell */
    SKETCH_WIDTH = THUMBNAIL_WIDTH / SKETCH_BLOCK,
    SKETCH_HEIGHT = THUMBNAIL_HEIGHT / SKETCH_BLOCK,
    SKETCH_CELLS = SKETCH_WIDTH * SKETCH_HEIGHT,
    SKETCH_INPUTS = 32,
};

/* How a view is shown to the network; training varies all of it. */
typedef struct {
    float left, top, width, height; /* shares of the view's sides; a negative width mirrors it */
    float gains[3], gamma;
    float crispness; /* scales the finest texture, as another lens would */
} Framing;

Framing framing_whole(void);
Framing framing_mirrored(Framing framing);

/* The view's cell under each of the network's. */
void framing_cells(Framing framing, Size grid, uint16_t cells[SKETCH_CELLS]);

typedef struct {
    int8_t values[SKETCH_CELLS][SKETCH_INPUTS];
} SketchInput;

void sketch_input(const Cues *cues, Framing framing, SketchInput *input);
Tensor sketch_tensor(const SketchInput *input, Arena *arena);

/* Without weights. */
Network sketch_network(void);

/* An answer is offset + scale * the network's output. */
typedef struct {
    float offset, scale;
} SketchUnit;

extern const SketchUnit SKETCH_UNITS[SKETCH_HEADS];

/* A network that knows only rooms is far better at them than one that must know everything. */
typedef enum { SPECIALTY_OPEN, SPECIALTY_ROOM, SPECIALTIES } Specialty;

static inline Specialty specialty_of(Head head) {
    return head == SKETCH_ROOM ? SPECIALTY_ROOM : SPECIALTY_OPEN;
}

typedef struct {
    Network networks[MEMBERS][SPECIALTIES];
} Sketchers;

/* Fills in the sketch's answers: the mean over the view and its mirror image, and over the networks
 * that have a bit in `members`. */
void sketch_answer(const Sketchers *sketchers, unsigned members, Evidence *evidence,
                   Arena *scratch);
