/* The losses that learn/svm.h describes, as structured problems. Each keeps the pointers given. */
#pragma once

#include "learn/svm.h"

SsvmProblem binary_problem(const ByteRows *rows);
SsvmProblem multiclass_problem(const ByteRows *rows, const int *classes);
SsvmProblem ranking_problem(const ByteRows *rows, const Ranking *ranking);
