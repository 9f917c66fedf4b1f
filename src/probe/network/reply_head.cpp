#include "probe/network/reply_head.h"

#include <cstdint>

#include <fmt/format.h>

#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync::probing {
namespace {

constexpr std::size_t most_head_kib = 256;

tl::unexpected<Error> malformed_reply(std::string_view fault) {
  return fail(Error::Kind::no_answer, fmt::format("the reply {}", fault));
}

}  // namespace

Result<> ReplyHead::add_line(std::string_view line) {
  bytes_ += line.size();
  if (bytes_ > most_head_kib << 10)
    return malformed_reply(fmt::format("has over {} KiB of headers", most_head_kib));
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (part_ == Part::status_line) return add_status_line(line);
  if (!line.empty()) return add_field(line);
  return part_ == Part::headers ? end_headers() : Result<>{};
}

std::string ReplyHead::field(const std::string& name) const {
  const auto found = fields_.find(name);
  return found == fields_.end() ? "" : found->second;
}

Result<> ReplyHead::add_status_line(std::string_view line) {
  const auto version = line.substr(0, line.find(' '));
  const auto rest = trimmed(line.substr(version.size()));
  const auto code = rest.substr(0, rest.find(' '));
  status_ = code.size() == 3 ? parse_number<int>(code).value_or(0) : 0;
  is_http_1_0_ = version == "HTTP/1.0";
  const bool is_known = is_http_1_0_ || version == "HTTP/1.1" || version == "HTTP/2.0" ||
                        (may_be_http_2_ && version == "HTTP/2");
  if (!is_known || status_ < 100) return malformed_reply("has a malformed status line");
  fields_.clear();
  part_ = Part::headers;
  return {};
}

Result<> ReplyHead::add_field(std::string_view line) {
  const bool continues_a_field = line.starts_with(' ') || line.starts_with('\t');
  if (continues_a_field && !fields_.empty()) return {};
  const auto colon = line.find(':');
  if (continues_a_field || colon == line.npos) return malformed_reply("has a malformed header");
  const auto value = trimmed(line.substr(colon + 1));
  const auto& [name, first_value] = *fields_.emplace(lowercase(line.substr(0, colon)), value).first;
  if (name == "content-length" && value != first_value) return malformed_reply("has two different lengths");
  return {};
}

Result<> ReplyHead::end_headers() {
  const auto encoding = lowercase(field("transfer-encoding"));
  if (!is_http_1_0_ && !encoding.empty() && encoding != "chunked" && encoding != "identity")
    return malformed_reply("has a Transfer-Encoding other than chunked");
  const bool has_body = status_ >= 200 && status_ != 204 && status_ != 304;
  const auto length = field("content-length");
  if (has_body && encoding != "chunked" && !length.empty() &&
      parse_number<std::int64_t>(length).value_or(-1) < 0)
    return malformed_reply("has a Content-Length that is no length");
  const bool is_interim = status_ < 200 && status_ != 101;
  part_ = is_interim ? Part::status_line : Part::trailers;
  return {};
}

}  // namespace consul_sync::probing
