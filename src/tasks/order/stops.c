#include "tasks/order/stops.h"

int contact_stops(const View *view, const Contact *contact, Stop stops[MOST_STOPS]) {
    enum { SPACING = 5 }; /* pixels at 640 x 480 */
    int count = CLAMP((int)((float)contact->length / (SPACING * view->unit)), 2, MOST_STOPS);
    int span = MAX(2, (int)(SPACING * view->unit));
    const Boundary *boundary = &view->graph.boundaries[contact->first_boundary];
    for (int i = 0, passed = 0; i < count; i++) {
        int step = (int)((i + 0.5) * contact->length / count + 0.5) - passed;
        for (; step > boundary->length; passed += boundary++->length)
            step -= boundary->length;
        Corner corner = boundary->corners[step];
        Point along = unit_vector(boundary->corners[MAX(step - span, 0)],
                                  boundary->corners[MIN(step + span, boundary->length)]);
        stops[i] = (Stop){{(float)corner.x, (float)corner.y}, {along.y, -along.x}};
    }
    return count;
}
