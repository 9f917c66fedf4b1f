// Usage: plan-bench COUNT
// Prints the seconds and the mebibytes that it takes to plan an edit of every one of COUNT services.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include <malloc.h>

#include "plan/plan.h"

namespace consul_sync {
namespace {

Desired bench_services(int count, const std::string& tag) {
  Workload workload{.id = "bench"};
  const Check check{.name = "up", .probe = TcpProbe{"127.0.0.1:8080"}, .interval = std::chrono::seconds{10}};
  for (int i = 0; i < count; ++i) {
    workload.services.push_back(
        {.name = "bench-" + std::to_string(i), .port = 8080, .tags = {tag}, .checks = {check}});
  }
  return resolve_all({workload}, "bench").value_or(Desired{});
}

Observed as_registered(const Desired& desired) {
  Observed observed;
  for (const auto& [id, registration] : desired) {
    auto service = registration.service;
    observed.put(CheckState{.id = service.checks.front().id, .service = id, .type = "tcp"});
    service.checks.clear();
    observed.put(std::move(service));
  }
  return observed;
}

double bytes_in_use() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

int measure(int count) {
  const auto registered = bench_services(count, "old");
  const auto desired = bench_services(count, "new");
  std::vector<double> seconds;
  double bytes = 0;
  for (int round = 0; round < 3; ++round) {
    // `plan` frees the lists that it is given, so they count on neither side.
    const auto bytes_before = bytes_in_use();
    auto observed = as_registered(registered);
    const auto start = std::chrono::steady_clock::now();
    const auto made = plan(desired, std::move(observed), {{"bench"}});
    seconds.push_back(std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
    bytes = bytes_in_use() - bytes_before;
    if (std::ssize(made.actions) != count) return 1;
  }
  std::ranges::sort(seconds);
  std::printf("%f %f\n", seconds[seconds.size() / 2], bytes / (1 << 20));
  return 0;
}

}  // namespace
}  // namespace consul_sync

int main(int argc, char** argv) {
  const int count = argc == 2 ? std::atoi(argv[1]) : 0;
  return count > 0 ? consul_sync::measure(count) : 2;
}
