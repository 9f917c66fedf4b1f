#include "config/container/check_names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <re2/re2.h>

#include "base/scanning.h"
#include "config/hcl/diagnostic.h"

namespace consul_sync::container {
namespace {

constexpr std::array<std::string_view, 16> check_settings{"http",
                                                          "https",
                                                          "tcp",
                                                          "grpc",
                                                          "ttl",
                                                          "script",
                                                          "cmd",
                                                          "port",
                                                          "interval",
                                                          "timeout",
                                                          "http_method",
                                                          "https_method",
                                                          "grpc_use_tls",
                                                          "tls_skip_verify",
                                                          "initial_status",
                                                          "deregister_after"};

bool is_check_setting(std::string_view setting) {
  return std::ranges::count(check_settings, setting) > 0 ||
         (setting.starts_with(header_prefix) && setting.size() > header_prefix.size());
}

bool is_or_resembles(std::string_view given, std::string_view word) {
  return given == word || !hcl::did_you_mean(given, std::array{word}).empty();
}

/// Takes what follows the word `check`.
std::optional<std::string> meant_setting(const std::string& given) {
  if (is_check_setting(given)) return given;
  if (RE2::PartialMatch(given, "^(https?_)?headers?(_|$)")) return "header_NAME";
  if (given == "url" || given == "path") return "http";
  for (const auto setting : check_settings) {
    if (is_or_resembles(given, setting)) return std::string{setting};
  }
  // These add a word to a setting, as `http_path` does, or lack one, as `deregister` does.
  for (const auto setting : check_settings) {
    if (given.starts_with(std::string{setting} + '_') || setting.starts_with(given + '_'))
      return std::string{setting};
  }
  return {};
}

}  // namespace

std::optional<CheckKey> parse_check_key(std::string_view name) {
  static const RE2 pattern{R"((?s)check_(?:(\d{1,2})_)?(.*))"};
  std::string group;
  std::string setting;
  if (!RE2::FullMatch(name, pattern, &group, &setting) || !is_check_setting(setting)) return {};
  return CheckKey{parse_number<int>(group).value_or(1), setting};
}

std::optional<std::string> meant_check_key(std::string_view name) {
  static const RE2 word_first{R"(([a-z]{4,6})\d*[_.-]+(?:\d+_)?(.+))"};
  static const RE2 kind_alone{"(?:health_?)?check_?(https?|tcp|grpc|ttl)"};
  static const RE2 word_last{"(https?|tcp|grpc|ttl)_check"};
  if (parse_check_key(name)) return {};
  std::string word;
  std::string rest;
  const bool is_about_check =
      RE2::FullMatch(name, kind_alone, &rest) || RE2::FullMatch(name, word_last, &rest) ||
      (RE2::FullMatch(name, word_first, &word, &rest) && is_or_resembles(word, "check"));
  auto setting = is_about_check ? meant_setting(rest) : std::nullopt;
  if (!setting) return {};
  std::ranges::transform(*setting, setting->begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return "CHECK_" + *setting;
}

}  // namespace consul_sync::container
