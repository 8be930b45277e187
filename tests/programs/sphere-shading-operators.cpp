// One shaded pixel of a sphere, with an operator-overloaded vector over std::array.
// center, light and albedo reach the pixel, which is written. radius decides whether the ray hits,
// and also moves the hit point. blocker only decides whether that point is in shadow, though it goes
// through the same intersection code. far is only compared. background is written on a miss.
// function: shade
// before: args = dup, active, dup, dup, dup, active, active, dup ; rets =
// expect: args = dup, active, dup, dup, const, const, active, dup ; rets =
#include <array>
#include <cmath>

namespace {
struct Vec {
  std::array<double, 3> e;
  static Vec load(const double *p) { return {{p[0], p[1], p[2]}}; }
  double operator[](int i) const { return e[i]; }
  Vec &operator*=(double s) {
    for (double &x : e)
      x *= s;
    return *this;
  }
};
Vec operator-(const Vec &a, const Vec &b) { return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}}; }
Vec operator*(double s, Vec a) { return a *= s; }
double dot(const Vec &a, const Vec &b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vec unit(const Vec &a) { return 1 / std::sqrt(dot(a, a)) * a; }

struct Sphere {
  Vec center;
  double radius;
  double distance(const Vec &origin, const Vec &direction) const {
    Vec offset = center - origin;
    double along = dot(offset, direction);
    double gap = radius * radius - dot(offset, offset) + along * along;
    return gap < 0 ? -1.0 : along - std::sqrt(gap);
  }
};
} // namespace

extern "C" void shade(const double *center, double radius, const double *light,
                      const double *albedo, const double *blocker, double far, double background,
                      double *pixel) {
  const Vec eye{}, view{{0, 0, 1}};
  Sphere ball{Vec::load(center), radius}, obstacle{Vec::load(blocker), blocker[3]};
  Vec color = background * Vec{{0.5, 0.7, 1.0}};
  double t = ball.distance(eye, view);
  if (t > 0 && t < far) {
    Vec point = t * view, toward = unit(Vec::load(light) - point);
    color = std::fabs(dot(unit(point - ball.center), toward)) * Vec::load(albedo);
    if (obstacle.distance(point, toward) > 0)
      color *= 0.2;
  }
  for (int i = 0; i < 3; i++)
    pixel[i] = color[i];
}
