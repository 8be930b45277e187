// First arrivals along a chain with skips, by Dijkstra's method with a std::priority_queue.
// arrival is written. slowness reaches it. departure does only as the first priority in the queue,
// and skip as the cost of one kind of edge. heights and climb are only compared, to close edges.
// tolls is summed in another field of the queue's entries, and is only printed.
// function: arrivals
// before: args = const, dup, dup, dup, dup, active, active, active ; rets =
// expect: args = const, dup, const, const, dup, active, active, const ; rets =
#include <cstdio>
#include <queue>
#include <vector>

namespace {
struct Visit {
  double time, paid;
  int node;
};

struct Later {
  bool operator()(const Visit &a, const Visit &b) const { return a.time > b.time; }
};
} // namespace

extern "C" void arrivals(int n, const double *slowness, const double *heights, const double *tolls,
                         double *arrival, double departure, double skip, double climb) {
  std::priority_queue<Visit, std::vector<Visit>, Later> front;
  std::vector<char> settled(n, 0);
  front.push({departure, 0.0, 0});
  while (!front.empty()) {
    Visit here = front.top();
    front.pop();
    if (here.node >= n || settled[here.node])
      continue;
    settled[here.node] = 1;
    arrival[here.node] = here.time;
    std::printf("node %d: paid %g\n", here.node, here.paid);
    for (int hop = 1; hop <= 2 && here.node + hop < n; hop++) {
      int next = here.node + hop;
      if (heights[next] - heights[here.node] > climb)
        continue;
      double cost = slowness[next] + (hop == 2 ? skip : 0.0);
      front.push({here.time + cost, here.paid + tolls[next], next});
    }
  }
}
