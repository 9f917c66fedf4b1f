#pragma once

#include <functional>
#include <string>

#include <httplib.h>

// This file holds all that differs between Debian's cpp-httplib 0.11 and current releases. Only current
// releases define CPPHTTPLIB_VERSION_NUM.

namespace consul_sync::httplib_releases {

#ifdef CPPHTTPLIB_VERSION_NUM

void send_targets_as_given(auto& client) { client.set_path_encode(false); }

inline std::string decode(const std::string& text, bool plus_is_space) {
  return httplib::decode_query_component(text, plus_is_space);
}

/// A stream whose reads and writes block, so that it is always ready.
class BlockingStream : public httplib::Stream {
 public:
  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool wait_readable() const override { return true; }
  [[nodiscard]] bool wait_writable() const override { return true; }
  [[nodiscard]] time_t duration() const override { return 0; }
};

class StreamServer : public httplib::Server {
 protected:
  bool serve_one(httplib::Stream& stream, bool& closed,
                 const std::function<void(httplib::Request&)>& prepare) {
    std::string ip;
    int port = 0;
    stream.get_remote_ip_and_port(ip, port);
    return process_request(stream, ip, port, "", 0, false, closed, prepare);
  }
};

#else

void send_targets_as_given(auto& client) { client.set_url_encode(false); }

inline std::string decode(const std::string& text, bool plus_is_space) {
  return httplib::detail::decode_url(text, plus_is_space);
}

class BlockingStream : public httplib::Stream {
 public:
  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return true; }
};

class StreamServer : public httplib::Server {
 protected:
  bool serve_one(httplib::Stream& stream, bool& closed,
                 const std::function<void(httplib::Request&)>& prepare) {
    return process_request(stream, false, closed, prepare);
  }
};

#endif

}  // namespace consul_sync::httplib_releases
