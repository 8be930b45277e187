// A biquad audio filter whose coefficients, delay line and level meter are static state.
// input reaches output, which is written. taps and pole reach it only through the static filter:
// that has no shadow, but the dependence counts. So does bias, which primes the delay line.
// calibration only reaches the static meter, which is printed. clip waits there and is only compared.
// function: filter_block
// before: args = const, dup, dup, dup, active, active, active, active ; rets =
// expect: args = const, dup, dup, dup, active, active, const, const ; rets =
#include <math.h>
#include <stdio.h>

static struct {
  double forward[3], back[2], delay[2];
} filter;

static struct {
  double calibration, clip, power;
  long clipped;
} meter;

static void configure(const double *taps, double pole, double bias) {
  for (int i = 0; i < 3; i++)
    filter.forward[i] = taps[i];
  filter.back[0] = -pole;
  filter.back[1] = 0.25 * pole * pole;
  filter.delay[0] = 0.0;
  filter.delay[1] = bias;
}

static double tick(double x) {
  double y = filter.forward[0] * x + filter.delay[0];
  filter.delay[0] = filter.forward[1] * x - filter.back[0] * y + filter.delay[1];
  filter.delay[1] = filter.forward[2] * x - filter.back[1] * y;
  return y;
}

static double monitor(double y) {
  meter.power = 0.99 * meter.power + 0.01 * meter.calibration * y * y;
  if (fabs(y) <= meter.clip)
    return y;
  meter.clipped++;
  return 0.0;
}

void filter_block(int n, const double *input, double *output, const double *taps, double pole,
                  double bias, double calibration, double clip) {
  configure(taps, pole, bias);
  meter.calibration = calibration;
  meter.clip = clip;
  for (int i = 0; i < n; i++)
    output[i] = monitor(tick(input[i]));
  printf("level %g dB, %ld muted\n", 10 * log10(meter.power), meter.clipped);
}
