#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include "base/posix.h"
#include "consul/httplib_releases.h"

namespace consul_sync::daemon {

/// The stream on which httplib serves one request, over a non-blocking socket. However slow the client is,
/// reads and writes fail at a deadline, or as soon as the descriptor `stop` is readable.
class TimedStream final : public httplib_releases::BlockingStream {
 public:
  TimedStream(Descriptor client, int stop) : client_(std::move(client)), stop_(stop) {}

  ssize_t read(char* into, std::size_t size) override;
  ssize_t write(const char* from, std::size_t size) override;
  void get_remote_ip_and_port(std::string& ip, int& port) const override;
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  /// httplib only checks that this number is low enough for select(), which this class does not use.
  [[nodiscard]] socket_t socket() const override { return 0; }

 private:
  static constexpr std::chrono::seconds longest_exchange{3};
  static constexpr std::size_t largest_request = 32 << 10;

  ssize_t when_ready(short event, const std::function<ssize_t()>& transfer) const;

  Descriptor client_;
  int stop_;
  TimePoint deadline_{TimePoint::clock::now() + longest_exchange};
  std::size_t bytes_left_{largest_request};
};

}  // namespace consul_sync::daemon
