#include "learn/rank_fit.h"

#include "base/numeric.h"
#include "solve/cholesky.h"

enum { TERMS = RANK_FIT_TERMS, POWERS = 2 * TERMS - 1, VALUES_PER_TERM = 2, CHECKS = 32 };
static const double RANK_STEPS = 0x1p20, MOST_RANK = 0x1p40;

static double polynomial(const RankFit *fit, double x) {
    double value = 0;
    for (int i = fit->degree; i >= 0; i--)
        value = value * x + fit->coefficients[i];
    return value;
}

double rank_fit_value(const RankFit *fit, double rank) {
    double x = (rank - fit->middle) / fit->reach, inside = CLAMP(x, -1, 1);
    return polynomial(fit, inside) + (x - inside) * (polynomial(fit, 1) - polynomial(fit, -1)) / 2;
}

static bool find_range(Team *team, const RankedValue *known, size_t count, RankFit *fit) {
    int64_t tops[2] = {INT64_MIN, INT64_MIN}; /* of the ranks, and of their negatives */
    for (size_t i = 0; i < count; i++) {
        int64_t steps = llround(CLAMP(known[i].rank, -MOST_RANK, MOST_RANK) * RANK_STEPS);
        tops[0] = MAX(tops[0], steps);
        tops[1] = MAX(tops[1], -steps);
    }
    team->max(team, tops, 2);
    fit->middle = ((double)tops[0] - (double)tops[1]) / 2 / RANK_STEPS;
    fit->reach = ((double)tops[0] + (double)tops[1]) / 2 / RANK_STEPS;
    return fit->reach > 0;
}

/* `sums` holds those of x^i, then those of x^i times the value. */
static bool fit_steadily(const Fixed *sums, RankFit *fit) {
    int size = fit->degree + 1;
    double matrix[TERMS * TERMS];
    for (int i = 0; i < size; i++) {
        fit->coefficients[i] = fixed_value(sums[POWERS + i]);
        for (int j = 0; j < size; j++)
            matrix[i * size + j] = fixed_value(sums[i + j]) + (i == j ? 1e-6 : 0);
    }
    if (!cholesky_factor(matrix, size))
        return false;
    cholesky_solve(matrix, size, fit->coefficients);
    double rise = polynomial(fit, 1) - polynomial(fit, -1);
    for (int i = -CHECKS; i < CHECKS && fit->degree > 1; i++)
        if (rise * (polynomial(fit, (i + 1.) / CHECKS) - polynomial(fit, (double)i / CHECKS)) < 0)
            return false;
    return true;
}

bool rank_fit(Team *team, const RankedValue *known, size_t count, RankFit *fit) {
    if (!find_range(team, known, count, fit))
        return false;
    Fixed sums[POWERS + TERMS] = {0};
    for (size_t i = 0; i < count; i++) {
        double x = CLAMP((known[i].rank - fit->middle) / fit->reach, -1, 1), power = 1;
        for (int k = 0; k < POWERS; k++) {
            fixed_add(&sums[k], power);
            if (k < TERMS)
                fixed_add(&sums[POWERS + k], power * known[i].value);
            power *= x;
        }
    }
    team->sum(team, (int64_t *)sums, 2 * COUNT_OF(sums));
    for (fit->degree = (int)CLAMP(sums[0].whole / VALUES_PER_TERM - 1, 1, TERMS - 1);
         fit->degree > 0; fit->degree--)
        if (fit_steadily(sums, fit))
            return true;
    return false;
}
