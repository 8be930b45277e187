// Forward kinematics of a three-link arm, with a 3x3 matrix type and arrays next to scalars.
// angles and lengths reach the tip. tool does as the last element of the offset array, just before
// the scalar payload, which only scales a printed torque. limits fills the array after that and
// is only compared. stop looks like one more limit, but replaces any angle that exceeds its own.
// function: tip_height
// before: args = dup, dup, dup, active, active, active ; rets = active
// expect: args = dup, dup, const, active, const, active ; rets = active
#include <math.h>
#include <stdio.h>

typedef struct { double m[3][3]; } Mat3;
typedef struct {
  double angle[3], offset[4];
  double payload;
  double limit[3];
  double stop;
} Arm;

static Mat3 multiply(const Mat3 *a, const Mat3 *b) {
  Mat3 c = {0};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++)
        c.m[i][j] += a->m[i][k] * b->m[k][j];
  return c;
}

static Mat3 joint(const Arm *arm, int i) {
  double t = arm->angle[i] > arm->limit[i] ? arm->stop : arm->angle[i];
  return (Mat3){{{cos(t), -sin(t), arm->offset[i]}, {sin(t), cos(t), 0}, {0, 0, 1}}};
}

double tip_height(const double *angles, const double *lengths, const double *limits, double tool,
                  double payload, double stop) {
  Arm arm = {.payload = payload, .stop = stop};
  for (int i = 0; i < 3; i++) {
    arm.angle[i] = angles[i];
    arm.offset[i] = lengths[i];
    arm.limit[i] = limits[i];
  }
  arm.offset[3] = tool;
  Mat3 frame = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int i = 0; i < 3; i++) {
    Mat3 next = joint(&arm, i);
    frame = multiply(&frame, &next);
    printf("joint %d: torque %g\n", i, 9.81 * arm.payload * frame.m[0][2]);
  }
  return frame.m[1][0] * arm.offset[3] + frame.m[1][2];
}
