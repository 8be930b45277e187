// The reflectance of a coating, as a product of 2x2 matrices of std::complex.
// indices and depths reach it. loss does only as an imaginary part. substrate closes the product.
// reference rotates a copy of the amplitude, whose phase is only printed. thinnest is only
// compared. stress is a scalar next to the matrix in the stack's state, and is only printed.
// function: reflectance
// before: args = const, dup, dup, active, active, active, active, active ; rets = active
// expect: args = const, dup, dup, active, active, const, const, const ; rets = active
#include <array>
#include <complex>
#include <cstdio>

namespace {
using Complex = std::complex<double>;

template <class T, int N> struct Matrix {
  std::array<T, N * N> cell{};
  T &operator()(int i, int j) { return cell[i * N + j]; }
  const T &operator()(int i, int j) const { return cell[i * N + j]; }
  Matrix operator*(const Matrix &b) const {
    Matrix c;
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        for (int k = 0; k < N; k++)
          c(i, j) += (*this)(i, k) * b(k, j);
    return c;
  }
};

struct Stack {
  Matrix<Complex, 2> transfer{{1.0, 0.0, 0.0, 1.0}};
  double bow = 0.0;
  void add(Complex index, double depth, double stress) {
    Complex phase = index * depth, c = std::cos(phase), s = Complex(0, 1) * std::sin(phase);
    transfer = transfer * Matrix<Complex, 2>{{c, s / index, s * index, c}};
    bow += stress * depth;
  }
};
} // namespace

extern "C" double reflectance(int n, const double *indices, const double *depths, double loss,
                              double substrate, double reference, double thinnest, double stress) {
  Stack stack;
  for (int i = 0; i < n; i++)
    if (depths[i] > thinnest)
      stack.add({indices[i], -0.1 * loss}, depths[i], stress);
  const auto &m = stack.transfer;
  Complex b = m(0, 0) + m(0, 1) * substrate, c = m(1, 0) + m(1, 1) * substrate;
  Complex amplitude = (b - c) / (b + c);
  std::printf("phase %g, bow %g\n", std::arg(amplitude * std::polar(1.0, reference)), stack.bow);
  return std::norm(amplitude);
}
