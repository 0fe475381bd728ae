/* The searches of each width of vector. */
#pragma once

#include "kernels/kernels.h"

extern const Searches AVX512_SEARCHES, AVX2_SEARCHES, NO_SEARCHES;
