#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "consul_sync/result.h"

namespace consul_sync::probing {

/// The status and the fields of an HTTP reply. libcurl accepts some malformed replies that an agent's check
/// fails, and so each line is judged here too.
class ReplyHead {
 public:
  /// `may_be_http_2` says whether the connection can carry HTTP/2, for which libcurl writes a status line.
  explicit ReplyHead(bool may_be_http_2) : may_be_http_2_(may_be_http_2) {}

  /// Takes the next line, with its line break. Interim replies, such as 103, are skipped. Lines that come
  /// after the head is complete are trailers.
  Result<> add_line(std::string_view line);

  /// Whether the final reply's head has ended.
  [[nodiscard]] bool is_complete() const { return part_ == Part::trailers; }
  [[nodiscard]] int status() const { return status_; }
  /// Returns the first value of a header or trailer, or "". `name` is in lowercase.
  [[nodiscard]] std::string field(const std::string& name) const;

 private:
  enum class Part { status_line, headers, trailers };

  Result<> add_status_line(std::string_view line);
  Result<> add_field(std::string_view line);
  Result<> end_headers();

  bool may_be_http_2_;
  Part part_{Part::status_line};
  int status_{};
  bool is_http_1_0_{};
  std::size_t bytes_{};
  std::map<std::string, std::string> fields_;
};

}  // namespace consul_sync::probing
