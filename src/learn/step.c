#include "learn/step.h"

Step step_begin(Team *team, const char *name, const StateRegion *regions, size_t region_count) {
    Step step = {team, name, regions, region_count};
    if (team->monitor)
        team->monitor->begin(team->monitor, &step);
    return step;
}

bool step_tick(const Step *step, Report report, Error *error) {
    Monitor *monitor = step->team->monitor;
    return !monitor || monitor->tick(monitor, step, report, error);
}

void step_end(const Step *step) {
    if (step->team->monitor)
        step->team->monitor->end(step->team->monitor, step);
}
