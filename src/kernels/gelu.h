/* GELU(x) = x Phi(x), to within 2e-4. Phi(x) - 1/2 is an odd polynomial, a minimax fit that reaches
 * 0 and 1 at the ends of its range. */
#pragma once

enum { GELU_TERMS = 7 };
static const float GELU_REACH = 4;
static const float GELU_POLYNOMIAL[GELU_TERMS] = {
    3.978703224e-01f, -6.455442514e-02f, 8.763689813e-03f, -8.121869711e-04f,
    4.776384376e-05f, -1.588825893e-06f, 2.258820270e-08f};
