// The strain energy of bars whose material is a tagged union.
// strains and modulus reach the energy. yield is compared, but is also the plastic stress. exponent
// is read as an integer's bits and stored back, to drop its sign, and stays active. density is a
// field outside the union that is only printed. rupture is another, and is only compared.
// function: strain_energy
// before: args = const, dup, active, active, active, active, active ; rets = active
// expect: args = const, dup, active, active, active, const, const ; rets = active
#include <math.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
  enum { ELASTIC, PLASTIC, RUBBER } kind;
  union {
    struct { double modulus; } elastic;
    struct { double yield, modulus; } plastic;
    struct { float scale; double exponent; } rubber;
  } law;
  double density, rupture;
} Material;

static double magnitude(double x) {
  union { double real; uint64_t bits; } pun = {x};
  pun.bits &= ~(UINT64_C(1) << 63);
  return pun.real;
}

static double stress(const Material *m, double strain) {
  if (strain > m->rupture)
    return 0.0;
  switch (m->kind) {
  case ELASTIC:
    return m->law.elastic.modulus * strain;
  case PLASTIC: {
    double trial = m->law.plastic.modulus * strain;
    return trial > m->law.plastic.yield ? m->law.plastic.yield : trial;
  }
  default:
    return m->law.rubber.scale * pow(1 + strain, m->law.rubber.exponent);
  }
}

double strain_energy(int n, const double *strains, double modulus, double yield, double exponent,
                     double density, double rupture) {
  Material library[3] = {
      {ELASTIC, {.elastic = {modulus}}, density, rupture},
      {PLASTIC, {.plastic = {yield, modulus}}, 2 * density, rupture},
      {RUBBER, {.rubber = {0.5f, magnitude(exponent)}}, 0.3 * density, 5 * rupture}};
  double energy = 0.0, mass = 0.0;
  for (int i = 0; i < n; i++) {
    const Material *m = &library[i % 3];
    energy += 0.5 * stress(m, strains[i]) * strains[i];
    mass += m->density;
  }
  printf("mass %g\n", mass);
  return energy;
}
