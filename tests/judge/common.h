/* What both files of a generated program may use. */
#pragma once
#include <math.h>
#include <stdlib.h>

extern int enzyme_const, enzyme_out, enzyme_dup, enzyme_dupnoneed, enzyme_width, enzyme_interleave;
extern int enzyme_runtime_activity, enzyme_primal_return;
void __enzyme_autodiff(void *, ...), __enzyme_reverse(void *, ...);
double __enzyme_fwddiff(void *, ...), __enzyme_ignore_derivatives(double);

typedef struct { int id; double value, bias; } Item;
typedef struct { double gain[2]; double *out; } Config;

#define APART __attribute__((noinline))
#define EACH for (int i = 0; i < n; i++)
#define EACHJ for (int j = 0; j < n; j++)
#define D(name) enzyme_dup, name, d##name
#define C(name) enzyme_const, name
