#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include "consul/httplib_releases.h"
#include "daemon/posix.h"

namespace consul_sync::daemon {

/// A non-blocking socket, as the stream on which httplib serves one request. However the client stalls or
/// drips, it fails at a deadline, or as soon as `stop` can be read.
class TimedStream final : public httplib_releases::BlockingStream {
 public:
  TimedStream(Descriptor client, int stop) : client_(std::move(client)), stop_(stop) {}

  ssize_t read(char* into, std::size_t size) override;
  ssize_t write(const char* from, std::size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return 0; }  // httplib refuses one too high for select().

 private:
  static constexpr std::chrono::seconds longest_exchange{3};
  static constexpr std::size_t largest_request = 32 << 10;

  ssize_t once_ready(short event, const std::function<ssize_t()>& transfer) const;

  Descriptor client_;
  int stop_;
  TimePoint deadline_{Clock::now() + longest_exchange};
  std::size_t room_{largest_request};
};

}  // namespace consul_sync::daemon
