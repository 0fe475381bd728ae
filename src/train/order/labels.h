/* What a sample teaches about each contact of a view.
 *
 * Given segments follow `order`, else mean depth. Automatic ones follow mean depth, else the
 * `order` of the true segments that they mostly lie in. Whatever touches `sky` is in front of it.
 */
#pragma once

#include "data/sample.h"
#include "tasks/order/view.h"

/* TRUTH_OCCLUSION asks which segment hides the other, whatever their mean depths. Where depth jumps
 * across a contact, the nearer side is in front. A thing is in front of `ground` that passes behind
 * it, and behind ground that only lies below it; so `sky` or `ground` alone is truth enough. */
typedef enum { TRUTH_STATED, TRUTH_OCCLUSION } Truth;

bool has_labels(const Sample *sample, Truth truth);

typedef struct {
    float first_in_front; /* 1 or 0, but nearer 1/2 where the depths hardly differ */
    float weight;         /* 1 for a pair that scoring counts, less for others, 0 when unknown */
} Label;

/* A label for each contact, in the arena. */
bool label_contacts(const Sample *sample, const View *view, Truth truth, Arena *arena,
                    const Label **found, Error *error);
