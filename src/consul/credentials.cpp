#include "consul/credentials.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

#include <fmt/format.h>

#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync::consul {
namespace {

Result<std::string> read_credential_file(std::string_view what, const std::string& path) {
  constexpr std::size_t limit = std::size_t{4} << 20;
  const auto refuse = [&](std::string_view reason) {
    return fail(Error::Kind::invalid,
                fmt::format("cannot read the {} {}: {}", what, in_quotes(path), reason));
  };
  std::ifstream file{path, std::ios::binary};
  std::string text;
  for (std::array<char, 4096> chunk{}; file && text.size() <= limit;) {
    text.append(chunk.data(), file.read(chunk.data(), chunk.size()).gcount());
  }
  if (text.size() > limit) return refuse("it is larger than 4 MiB");
  if (!file.eof()) return refuse(std::generic_category().message(errno));
  return text;
}

std::string trimmed_token(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return std::string{trimmed(text)};
}

Result<Secret> read_token(const AgentConfig& config) {
  const bool from_file = !config.token_file.empty();
  const auto text = from_file ? read_credential_file("token file", config.token_file) : config.token.reveal();
  if (!text) return fail(text.error());
  auto token = trimmed_token(*text);
  const auto source = from_file ? "the token file " + in_quotes(config.token_file) : "the token";
  // With no token, Consul's lists are empty and give no error, so every service would seem to be gone.
  if (from_file && token.empty())
    return fail(Error::Kind::invalid, source + " is empty; write the token into it, or name no token file");
  if (!is_printable(token)) {
    return fail(Error::Kind::invalid,
                source +
                    " holds a line break, a control character or text that is not UTF-8; "
                    "it must hold the token alone");
  }
  return Secret{std::move(token)};
}

// OpenSSL reads a CA directory only if its files are named by hash. Consul takes any names, so list them
// here.
Result<std::vector<std::string>> authority_files(const AgentConfig& config) {
  std::vector<std::string> paths;
  if (!config.ca_path.empty()) {
    std::error_code problem;
    for (std::filesystem::directory_iterator entry{config.ca_path, problem}, end; entry != end;
         entry.increment(problem)) {
      if (std::error_code ignored; entry->is_regular_file(ignored)) paths.push_back(entry->path());
    }
    if (problem || paths.empty()) {
      return fail(Error::Kind::invalid,
                  fmt::format("cannot read the CA directory {}: {}", in_quotes(config.ca_path),
                              problem ? problem.message() : "it has no files"));
    }
    std::ranges::sort(paths);
  }
  if (!config.ca_file.empty()) paths.push_back(config.ca_file);
  return paths;
}

Result<http::Certificates> read_tls(const AgentConfig& config) {
  http::Certificates tls;
  const auto paths = authority_files(config);
  if (!paths) return fail(paths.error());
  for (const auto& path : *paths) {
    auto pem = read_credential_file("CA file", path);
    if (!pem) return fail(pem.error());
    tls.authorities.push_back(std::move(*pem));
  }
  if (config.client_cert.empty() != config.client_key.empty()) {
    return fail(Error::Kind::invalid, "a client certificate and its key go together; give both or neither");
  }
  if (config.client_cert.empty()) return tls;
  auto certificate = read_credential_file("client certificate", config.client_cert);
  if (!certificate) return fail(certificate.error());
  auto key = read_credential_file("client key", config.client_key);
  if (!key) return fail(key.error());
  tls.certificate = std::move(*certificate);
  tls.key = Secret{std::move(*key)};
  return tls;
}

}  // namespace

Result<Credentials> read_credentials(const AgentConfig& config, bool with_tls) {
  auto token = read_token(config);
  if (!token) return fail(token.error());
  auto tls = with_tls ? read_tls(config) : http::Certificates{};
  if (!tls) return fail(tls.error());
  return Credentials{std::move(*token), std::move(*tls)};
}

}  // namespace consul_sync::consul
