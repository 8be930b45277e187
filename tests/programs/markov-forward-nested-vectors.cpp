// The log-likelihood of a hidden Markov model, with tables held as vectors of vectors.
// observations, means and stay reach it. prior does through the one row that the table starts with,
// and tiny as the floor of each emission. costs fills a second table of the same type, which
// accumulates an expected cost that is only printed. outlier is only compared.
// function: log_likelihood
// before: args = const, dup, dup, dup, active, active, active, active ; rets = active
// expect: args = const, dup, dup, const, active, active, active, const ; rets = active
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {
using Row = std::vector<double>;
using Table = std::vector<Row>;
constexpr int states = 3;

Row propagate(const Row &belief, const Table &transition) {
  Row next(states, 0.0);
  for (int i = 0; i < states; i++)
    for (int j = 0; j < states; j++)
      next[j] += belief[i] * transition[i][j];
  return next;
}
} // namespace

extern "C" double log_likelihood(int n, const double *observations, const double *means,
                                 const double *costs, double stay, double prior, double tiny,
                                 double outlier) {
  Table transition(states, Row(states, 0.1)), alpha{{prior, 1.0, 1.0}}, spent(n, Row(states));
  for (int i = 0; i < states; i++)
    transition[i][i] = stay;
  for (int t = 0; t < n; t++) {
    Row next = propagate(alpha.back(), transition);
    for (int j = 0; j < states; j++) {
      double miss = observations[t] - means[j];
      if (std::fabs(miss) < outlier)
        next[j] *= std::max(std::exp(-8 * miss * miss), tiny);
      spent[t][j] = (t ? spent[t - 1][j] : 0.0) + costs[j] * next[j];
    }
    alpha.push_back(std::move(next));
  }
  for (const Row &row : spent)
    std::printf("%g %g %g\n", row[0], row[1], row[2]);
  const Row &last = alpha.back();
  return std::log(last[0] + last[1] + last[2]);
}
