#pragma once

#include <array>
#include <cstddef>
#include <stop_token>
#include <string>
#include <string_view>

#include "consul_sync/types.h"
#include "http/httplib_releases.h"
#include "http/message.h"

namespace consul_sync::mocks::http {

/// An accepted socket, as the stream that httplib reads a request from. It can also drop or drip a reply.
class Connection final : public httplib_releases::BlockingStream {
 public:
  Connection(int descriptor, std::stop_token stopping);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override;

  /// Ends a read or write in progress, and every later one. Any thread may call it.
  void hang_up() const;
  /// A read that gets nothing for this long fails. Zero means no limit.
  void set_read_timeout(Duration timeout) const;
  void deliver(Reply::Delivery delivery);

  ssize_t read(char* into, std::size_t size) override;
  ssize_t write(const char* from, std::size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  // httplib refuses a descriptor too high for select(), which this stream does not use.
  [[nodiscard]] socket_t socket() const override { return 0; }

 private:
  int descriptor_;
  std::stop_token stopping_;
  bool dripping_{};
  std::array<char, 4096> buffer_{};
  std::string_view unread_;
};

}  // namespace consul_sync::mocks::http
