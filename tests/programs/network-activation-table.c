// A two-layer network with an array of weight pointers and a constant table of activations.
// input, first and second reach the output. leak does through one entry of the table, chosen at run
// time. gate is passed to every entry, and each ignores or only compares it. dropout holds random
// draws that are only compared. kinds holds only indices.
// function: network
// before: args = dup, dup, dup, dup, dup, active, active ; rets = active
// expect: args = const, dup, dup, dup, const, active, const ; rets = active
#include <math.h>

enum { WIDTH = 4, LAYERS = 2 };
typedef double (*Activation)(double x, double leak, double gate);

static double smooth(double x, double leak, double gate) { return tanh(x); }
static double leaky(double x, double leak, double gate) { return x > gate ? x : leak * x; }
static double gated(double x, double leak, double gate) { return fabs(x) > gate ? x : 0.0; }

static const Activation activations[] = {smooth, leaky, gated};

static void dense(const double *weights, const double *in, double *out) {
  for (int i = 0; i < WIDTH; i++) {
    out[i] = 0.0;
    for (int j = 0; j < WIDTH; j++)
      out[i] += 0.1 * weights[i * WIDTH + j] * in[j];
  }
}

double network(const int *kinds, const double *input, const double *first, const double *second,
               const double *dropout, double leak, double gate) {
  const double *weights[LAYERS] = {first, second};
  double hidden[WIDTH], output[WIDTH];
  double *layers[LAYERS] = {hidden, output};
  const double *in = input;
  for (int l = 0; l < LAYERS; l++) {
    dense(weights[l], in, layers[l]);
    for (int i = 0; i < WIDTH; i++) {
      double y = activations[kinds[l]](layers[l][i], leak, gate);
      layers[l][i] = dropout[l * WIDTH + i] < 0.1 ? 0.0 : y;
    }
    in = layers[l];
  }
  double sum = 0.0;
  for (int i = 0; i < WIDTH; i++)
    sum += output[i];
  return sum;
}
