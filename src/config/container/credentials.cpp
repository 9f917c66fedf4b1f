#include "config/container/credentials.h"

#include <algorithm>
#include <array>
#include <string>

#include <re2/re2.h>

#include "base/text.h"

namespace consul_sync::container {
namespace {

bool has_known_form(std::string_view value) {
  static const std::array<RE2, 6> forms{
      RE2{R"(://[^/\s]*@)"},                              // A URL with a user, which may itself be a token.
      RE2{R"((^|://)[\w.%-]*:\S+@(\w+\(|[\w.-]+[:/]))"},  // user:password@host:port, in any notation.
      RE2{R"(-----BEGIN )"},                              // PEM
      RE2{R"(\beyJ[\w-]{8,})"},                           // JSON in base64, as in a JWT.
      RE2{R"(^(Bearer|Basic) [\w.+/=-]{12,}$)"},
      RE2{R"(\b(A[KS]IA[A-Z0-9]{16}|gh[pousr]_\w{8}|glpat-|xox[a-z]-|[sr]k_(live|test)_|hv[sb]\.\w{8}))"},
  };
  return std::ranges::any_of(forms, [&](const RE2& form) { return RE2::PartialMatch(value, form); });
}

/// Looks for `NAME=` and `"NAME":`, as in a query, a connection string or JSON.
bool has_credential_field(std::string_view value) {
  static const RE2 field{R"(([\w.-]+)["']?\s*[=:])"};
  re2::StringPiece rest{value};
  for (std::string name; RE2::FindAndConsume(&rest, field, &name);) {
    const bool is_host_of_url = value.substr(0, value.size() - rest.size() - name.size() - 1).ends_with("//");
    name = lowercase(name);
    if (!is_host_of_url && (is_name_of_credential(name) || name == "sig" || name == "signature")) return true;
  }
  return false;
}

/// A commit's hash or a UUID has letters of one case, and a name has few digits among its letters.
bool has_random_word(std::string_view value) {
  static const RE2 long_word{"([A-Za-z0-9+]{20,})"};
  static const RE2 capital{"[A-Z]"};
  static const RE2 digit_within{"[a-z].*[0-9].*[a-zA-Z]|[0-9].*[a-z]"};
  re2::StringPiece rest{value};
  for (std::string word; RE2::FindAndConsume(&rest, long_word, &word);) {
    if (RE2::PartialMatch(word, capital) && RE2::PartialMatch(word, digit_within)) return true;
  }
  return false;
}

}  // namespace

bool is_name_of_credential(std::string_view key) {
  static const RE2 pattern{
      R"(passw|passphrase|secret|token|credential|keys?(\b|_|\d)|(\b|_)(pass|pwd?)(\b|_|\d))"};
  return RE2::PartialMatch(key, pattern);
}

bool looks_like_credential(std::string_view value) {
  return has_known_form(value) || has_credential_field(value) || has_random_word(value);
}

}  // namespace consul_sync::container
