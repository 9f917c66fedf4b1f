#include "base/http_url.h"

#include <fmt/format.h>

#include "base/encodings.h"
#include "base/host_port.h"
#include "base/text.h"

namespace consul_sync {
namespace {

std::string request_target(std::string_view text) {
  return (text.starts_with('/') ? "" : "/") + escaped_for_url(text);
}

}  // namespace

std::string escaped_for_url(std::string_view text) {
  const auto is_visible_ascii = [](unsigned char byte) { return byte > ' ' && byte < 0x7f; };
  return percent_encoded(text.substr(0, text.find('#')), is_visible_ascii);
}

std::optional<HttpUrl> HttpUrl::parse(std::string_view text) {
  const auto scheme_end = text.find("://");
  const auto scheme = lowercase(text.substr(0, scheme_end));
  if (scheme_end == text.npos || (scheme != "http" && scheme != "https")) return {};
  text.remove_prefix(scheme_end + 3);

  auto authority = text.substr(0, text.find_first_of("/?#"));
  HttpUrl url{.is_https = scheme == "https", .target = request_target(text.substr(authority.size()))};
  if (const auto at = authority.rfind('@'); at != authority.npos) {
    const std::string login{authority.substr(0, at)};
    url.login = percent_decoded(login).value_or(login);
    authority.remove_prefix(at + 1);
  }
  const auto address = parse_host_port(authority);
  if (!address || address->host.empty() || !is_printable(address->host)) return {};
  url.host = address->host;
  url.port = address->port.value_or(usual_port(url.is_https));
  return url;
}

std::string HttpUrl::authority() const {
  const auto whole = host_and_port(host, port);
  return port == usual_port(is_https) ? whole.substr(0, whole.rfind(':')) : whole;
}

std::string HttpUrl::origin() const {
  return fmt::format("{}://{}", is_https ? "https" : "http", authority());
}

std::string HttpUrl::str() const { return origin() + target.substr(0, target.find('?')); }

}  // namespace consul_sync
