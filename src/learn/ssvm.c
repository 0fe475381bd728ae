#include "learn/ssvm.h"

#include "learn/bundle.h"
#include "learn/risk.h"
#include "learn/step.h"

#include <string.h>

enum { ITERATIONS_IN_A_TICK = 32, MOST_ITERATIONS = 4000, MOST_PROBES = 4 };

/* How far the next plane lies from the best point toward the master problem's solution. It follows
 * the steps, which at large C are short. */
static const double LEAST_AHEAD = 0.03, MOST_AHEAD = 0.1;

struct Ssvm {
    Team *team;
    const ByteRows *rows;
    int outputs;
    size_t dims;
    Risk *risk;
    Bundle *bundle; /* only rank 0 uses its own */
    FoldSet folds;  /* that the planes are of */
    double *best, *normal;
    double *direction; /* and one more cell, in which the lower bound travels */
    double c, tolerance;
    struct {
        SsvmOutcome outcome;
        double stride; /* the step along the last direction: a guess at the next */
        bool finished;
    } state;
};

Ssvm *ssvm_new(Team *team, const SsvmProblem *problem, Arena *bulk) {
    size_t dims = (size_t)problem->outputs * problem->rows->stride;
    Ssvm *solver = NEW(bulk, Ssvm, 1);
    *solver = (Ssvm){team,
                     problem->rows,
                     problem->outputs,
                     dims,
                     .risk = risk_new(team, problem, bulk),
                     .bundle = bundle_new(dims, bulk),
                     .best = NEW_ZERO(bulk, double, dims),
                     .normal = NEW(bulk, double, dims),
                     .direction = NEW(bulk, double, dims + 1)};
    return solver;
}

/* |w|^2 / 2 along the direction. */
typedef struct {
    double value, slope, curvature;
} Penalty;

static Penalty penalty_along(const Ssvm *solver) {
    Penalty penalty = {0};
    for (size_t i = 0; i < solver->dims; i++) {
        penalty.value += square(solver->best[i]) / 2;
        penalty.slope += solver->best[i] * solver->direction[i];
        penalty.curvature += square(solver->direction[i]);
    }
    return penalty;
}

static Probe probe_objective(const Ssvm *solver, Penalty penalty, double at) {
    Probe risk = risk_probe(solver->risk, at);
    double value = penalty.value + at * (penalty.slope + at * penalty.curvature / 2);
    return (Probe){at, value + solver->c * risk.value,
                   penalty.slope + at * penalty.curvature + solver->c * risk.slope};
}

/* A mean of many hinges is nearly smooth, so a few secant steps on the slope come close to the
 * least objective. Unlike an exact search they need no sorting across ranks, and suit any loss. */
static Probe search_line(Ssvm *solver) {
    Penalty penalty = penalty_along(solver);
    Probe start = probe_objective(solver, penalty, 0), best = start, low = start, high = {0};
    double at = solver->state.stride;
    for (int i = 0; i < MOST_PROBES && start.slope < 0; i++) {
        Probe probe = probe_objective(solver, penalty, at), before = low;
        if (probe.value < best.value)
            best = probe;
        if (best.at == at && fabs(probe.slope) < 0.25 * -start.slope)
            break;
        *(probe.slope < 0 ? &low : &high) = probe;
        if (high.at > 0) {
            double part = low.slope / (low.slope - high.slope);
            at = low.at + (high.at - low.at) * CLAMP(part, 0.02, 0.98);
        } else {
            double bend =
                fmax((low.slope - before.slope) / (low.at - before.at), penalty.curvature);
            at = fmin(at - low.slope / bend, 8 * at);
        }
    }
    if (start.slope < 0)
        solver->state.stride = CLAMP(best.at > 0 ? best.at : at, 1e-9, 1);
    return best;
}

static void add_plane(Ssvm *solver, double cut_at, double move_to) {
    double offset = risk_cut(solver->risk, cut_at, move_to, solver->normal);
    if (solver->team->rank == 0)
        bundle_add(solver->bundle, solver->normal, offset);
}

static void iterate(Ssvm *solver) {
    double *direction = solver->direction, *bound = &direction[solver->dims];
    if (solver->team->rank == 0)
        *bound = bundle_solve(solver->bundle, solver->c, direction);
    solver->team->broadcast(solver->team, direction, (solver->dims + 1) * sizeof *direction, 0);
    for (size_t i = 0; i < solver->dims; i++)
        direction[i] -= solver->best[i];
    risk_aim(solver->risk, direction);
    Probe best = search_line(solver);
    for (size_t i = 0; i < solver->dims; i++)
        solver->best[i] += best.at * direction[i];
    double ahead = CLAMP(2 * solver->state.stride, LEAST_AHEAD, MOST_AHEAD);
    add_plane(solver, best.at + ahead * (1 - best.at), best.at);

    SsvmOutcome *outcome = &solver->state.outcome;
    outcome->objective = best.value;
    outcome->gap = best.value > MAX(*bound, 0) ? 1 - *bound / best.value : 0;
    outcome->iterations++;
    solver->state.finished =
        outcome->gap <= solver->tolerance || outcome->iterations == MOST_ITERATIONS;
}

/* The scores are worked out anew each time, so that a resumed job has the same ones. */
static void run_to_next_tick(Ssvm *solver) {
    solver->state.finished = !risk_place(solver->risk, solver->folds, solver->best);
    if (!solver->state.finished && solver->state.outcome.iterations == 0)
        add_plane(solver, 0, 0);
    SsvmOutcome before = solver->state.outcome;
    for (int i = 0; i < ITERATIONS_IN_A_TICK && !solver->state.finished; i++)
        iterate(solver);
    /* An approximate search for violations can leave a gap that no further plane closes. */
    SsvmOutcome after = solver->state.outcome;
    if (before.iterations &&
        after.gap * after.objective > (1 - 1e-4) * before.gap * before.objective)
        solver->state.finished = true;
}

bool ssvm_solve(Ssvm *solver, const char *name, FoldSet folds, double c, double tolerance,
                SsvmOutcome *outcome, Error *error) {
    if (folds != solver->folds)
        bundle_clear(solver->bundle);
    solver->folds = folds;
    solver->c = c;
    solver->tolerance = tolerance;
    memset(&solver->state, 0, sizeof solver->state);
    solver->state.stride = MOST_AHEAD;
    StateRegion regions[] = {{&solver->state, sizeof solver->state},
                             {solver->best, solver->dims * sizeof *solver->best},
                             {solver->bundle, bundle_bytes(solver->bundle)}};
    Step step = step_begin(solver->team, name, regions, COUNT_OF(regions));
    const SsvmOutcome *now = &solver->state.outcome;
    while (!solver->state.finished) {
        run_to_next_tick(solver);
        Report report = {.done = now->iterations, .objective = now->objective, .gap = now->gap};
        if (!step_tick(&step, report, error))
            return false;
    }
    step_end(&step);
    *outcome = *now;
    return true;
}

double ssvm_error(Ssvm *solver, FoldSet folds) {
    return risk_place(solver->risk, folds, solver->best) ? risk_error(solver->risk) : NAN;
}

Linear ssvm_model(const Ssvm *solver, Arena *arena) {
    const ByteRows *rows = solver->rows;
    size_t dims = rows->rows.dims, outputs = solver->outputs;
    float *weights = NEW(arena, float, outputs *dims), *bias = NEW(arena, float, outputs);
    for (size_t k = 0; k < outputs; k++) {
        const double *solved = solver->best + k * rows->stride;
        for (size_t j = 0; j < dims; j++)
            weights[k * dims + j] = (float)solved[j];
        bias[k] = (float)(solved[dims] * rows->step[dims] * INT8_MAX);
    }
    return (Linear){rows->rows.dims,
                    solver->outputs,
                    NEW_COPY(arena, float, rows->mean, dims),
                    NEW_COPY(arena, float, rows->scale, dims),
                    weights,
                    bias};
}
