// Michaelis-Menten kinetics, with species in a std::unordered_map keyed by std::string labels.
// initial and binding reach the product. inhibitor does through an entry that is found by a label
// built at run time. price goes into a second map, whose values are only printed. batch is only
// rounded into a printed label. depleted is only compared.
// function: product_yield
// before: args = const, dup, active, active, active, active, active ; rets = active
// expect: args = const, dup, active, active, const, const, const ; rets = active
// missed: 4. The fields of the records that hold a std::string are mixed.
#include <cstdio>
#include <string>
#include <unordered_map>

namespace {
using Amounts = std::unordered_map<std::string, double>;

void transfer(Amounts &pool, const std::string &from, const std::string &to, double amount) {
  pool[from] -= amount;
  pool[to] += amount;
}

double blocking(const Amounts &pool, const std::string &target) {
  auto found = pool.find("anti-" + target);
  return found == pool.end() ? 1.0 : 1.0 + found->second;
}
} // namespace

extern "C" double product_yield(int steps, const double *initial, double binding, double inhibitor,
                                double price, double batch, double depleted) {
  Amounts pool{{"substrate", initial[0]}, {"catalyst", initial[1]}}, prices;
  pool.emplace("anti-catalyst", inhibitor);
  prices["substrate"] = price;
  prices["product"] = 3 * price;
  for (int i = 0; i < steps && pool.at("substrate") > 0.1 * depleted; i++) {
    double s = pool.at("substrate");
    double rate = pool.at("catalyst") * s / (binding * blocking(pool, "catalyst") + s);
    transfer(pool, "substrate", "product", 0.05 * rate);
  }
  std::string label = "batch " + std::to_string(static_cast<int>(batch));
  for (const auto &[name, each] : prices)
    std::printf("%s: %s is worth %g\n", label.c_str(), name.c_str(), each * pool[name]);
  return pool["product"];
}
