// dlib's cutting-plane SVM, stopped the moment that it reaches a given objective.
#include <dlib/svm.h>

#include <chrono>

namespace {

template <typename Real> using Column = dlib::matrix<Real, 0, 1>;
template <typename Real>
using Problem =
    dlib::oca_problem_c_svm<Column<Real>, decltype(dlib::mat(std::vector<Column<Real>>())),
                            decltype(dlib::mat(std::vector<Real>()))>;

constexpr unsigned long MOST_ITERATIONS = 2000;

template <typename Real> struct UntilObjective : Problem<Real> {
    using Problem<Real>::Problem;
    double target = 0;

    bool optimization_status(Real objective, Real, Real, Real, unsigned long,
                             unsigned long iterations) const override {
        return objective <= target || iterations >= MOST_ITERATIONS;
    }
};

template <typename Real>
double solve(const float *features, const float *signs, int count, int dims, double c,
             double target, double *weights) {
    std::vector<Column<Real>> rows;
    for (long i = 0; i < count; i++)
        rows.emplace_back(dlib::matrix_cast<Real>(dlib::mat(features + i * dims, dims)));
    const std::vector<Real> labels(signs, signs + count);
    const auto row_view = dlib::mat(rows);
    const auto label_view = dlib::mat(labels);

    const auto start = std::chrono::steady_clock::now();
    UntilObjective<Real> problem(c, c, row_view, label_view, false, 0, 0, MOST_ITERATIONS, dims);
    problem.target = target;
    Column<Real> solution;
    dlib::oca()(problem, solution);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::copy(solution.begin(), solution.end(), weights);
    return taken.count();
}

} // namespace

// Returns the seconds of the solve alone. The last of the dims + 1 weights is that of a constant
// -1.
extern "C" double dlib_svm(int in_doubles, const float *features, const float *signs, int count,
                           int dims, double c, double target, double *weights) {
    return (in_doubles ? solve<double> : solve<float>)(features, signs, count, dims, c, target,
                                                       weights);
}
