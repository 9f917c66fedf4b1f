#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "consul_sync/types.h"
#include "http/httplib_releases.h"

namespace consul_sync::http {

/// Waits until the socket is ready for a `poll` event. Returns false at the deadline, or once the descriptor
/// `stop` is readable.
bool await_socket(int socket, short event, TimePoint deadline, int stop = -1);

/// The stream through which cpp-httplib reads and writes one exchange on a non-blocking socket. It sets the
/// limits that cpp-httplib lacks: one deadline for the whole exchange, and a size for the headers.
class BoundedStream : public httplib_releases::BlockingStream {
 public:
  static constexpr std::size_t largest_headers = 32 << 10;
  /// cpp-httplib matches status lines and `Range` headers with `std::regex`, which takes stack space for each
  /// character. So a long one would crash the process.
  static constexpr std::size_t longest_matched_line = 512;

  /// `tls` may be null. `await_socket` explains the last two.
  BoundedStream(int socket, SSL* tls, TimePoint deadline, int stop = -1)
      : socket_(socket), tls_(tls), deadline_(deadline), stop_(stop) {}

  bool shake_hands();
  /// From now on, what is written is sent only before the next read. A request then travels in one packet,
  /// and its server wakes once.
  void gather_writes() { gathered_.emplace(); }
  ssize_t read(char* into, std::size_t size) override;
  ssize_t write(const char* from, std::size_t size) override;
  void get_remote_ip_and_port(std::string& ip, int& port) const override;
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }

  /// Call this for each piece of a body. Only what was read since then counts as headers, so that the limits
  /// hold for the lines between chunks and for trailers too.
  void body_received();

  [[nodiscard]] bool has_oversized_headers() const { return oversized_; }
  [[nodiscard]] bool has_unread() const { return !unread_.empty(); }

 private:
  template <class Transfer>
  ssize_t when_ready(short event, Transfer transfer);
  bool send_all(std::string_view bytes);
  void follow_line(char next);

  int socket_;
  SSL* tls_;
  TimePoint deadline_;
  int stop_;
  std::array<char, 16 << 10> buffer_;
  std::string_view unread_;  // It points into the buffer.
  std::optional<std::string> gathered_;
  std::size_t header_bytes_{};
  std::string line_;
  bool oversized_{};
};

}  // namespace consul_sync::http
