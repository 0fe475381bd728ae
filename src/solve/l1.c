#include "solve/l1.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "solve/sparse.h"

#include <string.h>

enum { MOST_STEPS = 100 };
static const double STEP_SHARE = 0.995; /* of the way to the boundary */

/* Each term's residual is over - under. Its dual y lies `above` its lower limit, -1 or 0, and
 * `below` its upper one, 1. At the optimum over * below and under * above vanish. */
typedef struct {
    const L1Term *terms;
    size_t count;
    int unknowns;
    SparseMatrix *matrix;
    int *slots; /* of each term's products in the matrix, one term after another */
    double *x, *over, *under, *above, *below, *stiffness;
    double *move_x, *move_y, *move_over, *move_under, *spare;
} Programme;

static void plan_matrix(Programme *lp, Arena *arena) {
    size_t products = 0;
    lp->matrix = sparse_new(lp->unknowns, arena);
    for (const L1Term *term = lp->terms; term < lp->terms + lp->count; term++)
        for (int i = 0; i < term->count; i++)
            for (int j = 0; j <= i; j++, products++)
                sparse_allow(lp->matrix, term->unknowns[i], term->unknowns[j]);
    sparse_plan(lp->matrix, arena);
    int *slot = lp->slots = NEW(arena, int, products);
    for (const L1Term *term = lp->terms; term < lp->terms + lp->count; term++)
        for (int i = 0; i < term->count; i++)
            for (int j = 0; j <= i; j++)
                *slot++ = sparse_slot(lp->matrix, term->unknowns[i], term->unknowns[j]);
}

static INLINE const int *add_products(const L1Term *term, int count, double stiffness,
                                      const int *slot, double *values) {
    for (int i = 0; i < count; i++) {
        double scaled = stiffness * term->factors[i];
        for (int j = 0; j <= i; j++)
            values[*slot++] += scaled * term->factors[j];
    }
    return slot;
}

/* Factors A^T diag(stiffness) A. Terms of one plane or two get unrolled loops. */
static void factor(const Programme *lp) {
    double *values = sparse_clear(lp->matrix);
    const int *slot = lp->slots;
    for (size_t k = 0; k < lp->count; k++) {
        const L1Term *term = &lp->terms[k];
        slot = term->count == 3   ? add_products(term, 3, lp->stiffness[k], slot, values)
               : term->count == 6 ? add_products(term, 6, lp->stiffness[k], slot, values)
                                  : add_products(term, term->count, lp->stiffness[k], slot, values);
    }
    sparse_factor(lp->matrix);
}

/* Solves for x with A^T loads on the right, and replaces the loads by A x. */
static void solve(const Programme *lp, double *loads, double *x) {
    memset(x, 0, lp->unknowns * sizeof *x);
    for (size_t k = 0; k < lp->count; k++)
        for (int i = 0; i < lp->terms[k].count; i++)
            x[lp->terms[k].unknowns[i]] += lp->terms[k].factors[i] * loads[k];
    sparse_solve(lp->matrix, x);
    for (size_t k = 0; k < lp->count; k++) {
        double sum = 0;
        for (int i = 0; i < lp->terms[k].count; i++)
            sum += lp->terms[k].factors[i] * x[lp->terms[k].unknowns[i]];
        loads[k] = sum;
    }
}

/* Starts from least squares without the bounds. Returns the objective there. */
static double start(const Programme *lp) {
    for (size_t k = 0; k < lp->count; k++) {
        lp->stiffness[k] = !lp->terms[k].is_bound;
        lp->spare[k] = lp->stiffness[k] * lp->terms[k].target;
    }
    factor(lp);
    solve(lp, lp->spare, lp->x);
    double objective = 0;
    for (size_t k = 0; k < lp->count; k++) {
        double residual = lp->spare[k] = lp->terms[k].target - lp->spare[k];
        objective += lp->terms[k].is_bound ? MAX(residual, 0) : fabs(residual);
    }
    double margin = objective / (double)lp->count;
    for (size_t k = 0; k < lp->count; k++) {
        lp->over[k] = MAX(lp->spare[k], 0) + margin;
        lp->under[k] = MAX(-lp->spare[k], 0) + margin;
        lp->above[k] = lp->terms[k].is_bound ? margin / (2 * lp->under[k]) : 1;
        lp->below[k] = lp->terms[k].is_bound ? 1 - lp->above[k] : 1;
    }
    return objective;
}

typedef struct {
    double primal, dual;
} Lengths;

/* Newton's step toward products of `goal`, corrected by the moves that it replaces. Returns how
 * much of it can be taken. */
KERNEL static Lengths find_moves(Programme lp, double goal) {
#pragma omp simd
    for (size_t k = 0; k < lp.count; k++) {
        lp.move_over[k] = (goal + lp.move_over[k] * lp.move_y[k]) / lp.below[k] - lp.over[k];
        lp.move_under[k] = (goal - lp.move_under[k] * lp.move_y[k]) / lp.above[k] - lp.under[k];
        lp.spare[k] = 1 - lp.below[k] - lp.stiffness[k] * (lp.move_over[k] - lp.move_under[k]);
    }
    solve(&lp, lp.spare, lp.move_x);
    double primal = 1, dual = 1; /* the largest shares by which anything shrinks */
#pragma omp simd reduction(max : primal, dual)
    for (size_t k = 0; k < lp.count; k++) {
        double move = -lp.stiffness[k] * (lp.spare[k] + lp.move_over[k] - lp.move_under[k]);
        double rise = move / lp.below[k], fall = -move / lp.above[k];
        double over = lp.move_over[k] + lp.over[k] * rise;
        double under = lp.move_under[k] + lp.under[k] * fall;
        double shrink = MAX(-over / lp.over[k], -under / lp.under[k]), squeeze = MAX(rise, fall);
        lp.move_y[k] = move;
        lp.move_over[k] = over;
        lp.move_under[k] = under;
        primal = MAX(primal, shrink);
        dual = MAX(dual, squeeze);
    }
    return (Lengths){STEP_SHARE / primal, STEP_SHARE / dual};
}

static double gap_after(const Programme *lp, Lengths lengths) {
    double gap = 0;
    for (size_t k = 0; k < lp->count; k++) {
        double move = lengths.dual * lp->move_y[k];
        gap += (lp->over[k] + lengths.primal * lp->move_over[k]) * (lp->below[k] - move) +
               (lp->under[k] + lengths.primal * lp->move_under[k]) * (lp->above[k] + move);
    }
    return gap;
}

/* Returns the new objective. */
static double advance(const Programme *lp, Lengths lengths) {
    double objective = 0;
    for (int i = 0; i < lp->unknowns; i++)
        lp->x[i] += lengths.primal * lp->move_x[i];
    for (size_t k = 0; k < lp->count; k++) {
        lp->over[k] += lengths.primal * lp->move_over[k];
        lp->under[k] += lengths.primal * lp->move_under[k];
        lp->above[k] += lengths.dual * lp->move_y[k];
        lp->below[k] -= lengths.dual * lp->move_y[k];
        double residual = lp->over[k] - lp->under[k];
        objective += lp->terms[k].is_bound ? MAX(residual, 0) : fabs(residual);
    }
    return objective;
}

double *l1_solve(const L1Term *terms, size_t count, int unknowns, double tolerance, Arena *arena) {
    Programme lp = {terms, count, unknowns, .x = NEW_ZERO(arena, double, unknowns)};
    ArenaMark mark = arena_mark(arena);
    double **arrays[] = {&lp.over,   &lp.under,     &lp.above,      &lp.below, &lp.stiffness,
                         &lp.move_y, &lp.move_over, &lp.move_under, &lp.spare};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = NEW_ZERO(arena, double, count);
    lp.move_x = NEW(arena, double, unknowns);
    plan_matrix(&lp, arena);
    double objective = start(&lp), negligible = 1e-9 * (double)count;
    double gap = objective > negligible ? gap_after(&lp, (Lengths){0, 0}) : 0;
    double infeasible = gap; /* falls as A^T y does */
    for (int step = 0; step < MOST_STEPS; step++) {
        if (!(MAX(gap, infeasible) > tolerance * objective + negligible))
            break;
        for (size_t k = 0; k < count; k++) {
            lp.stiffness[k] = 1 / (lp.over[k] / lp.below[k] + lp.under[k] / lp.above[k]);
            lp.move_y[k] = 0;
        }
        factor(&lp);
        double centring = pow(gap_after(&lp, find_moves(lp, 0)) / gap, 3);
        Lengths lengths = find_moves(lp, centring * gap / (2 * (double)count));
        gap = gap_after(&lp, lengths);
        if (!isfinite(gap))
            break;
        objective = advance(&lp, lengths);
        infeasible *= 1 - lengths.dual;
    }
    arena_rewind(arena, mark);
    return lp.x;
}
