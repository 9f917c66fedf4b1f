#pragma once

#include <cmath>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "agent/admission.h"
#include "base/duration.h"
#include "base/text.h"

namespace consul_sync::mocks {

using Json = nlohmann::json;

/// Thrown while a body is read, and turned into a 400 by `decoded`.
struct BadBody : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A JSON object read as Consul reads one: keys in any case, null as absent, and no key left over.
class Fields {
 public:
  explicit Fields(const Json& object) {
    if (object.is_null()) return;
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>())
      unread_[folded(key)] = {key, &value};
  }

  const Json& take(std::string_view key) {
    static const Json absent;
    const auto taken = unread_.extract(folded(key));
    return taken ? *taken.mapped().second : absent;
  }

  template <class T>
  Fields& read(std::string_view key, T& into) {
    if (const auto& value = take(key); !value.is_null()) convert(value, into);
    return *this;
  }

  /// Reads a nested object, if there is one, with `read_fields(Fields&)`.
  template <class Read>
  Fields& nested(std::string_view key, const Read& read_fields) {
    if (const auto& value = take(key); !value.is_null()) whole(value, read_fields);
    return *this;
  }

  /// The same for each object of a list.
  template <class Read>
  Fields& each(std::string_view key, const Read& read_fields) {
    if (const auto& list = take(key); !list.is_null()) {
      for (const auto& item : list.get_ref<const Json::array_t&>()) whole(item, read_fields);
    }
    return *this;
  }

  template <class Read>
  static void whole(const Json& object, const Read& read_fields) {
    Fields fields{object};
    read_fields(fields);
    if (!fields.unread_.empty()) throw BadBody{unknown_field(fields.unread_.begin()->second.first).body};
  }

 private:
  // Consul has snake_case aliases for most keys.
  static std::string folded(std::string_view key) {
    auto text = lowercase(key);
    std::erase(text, '_');
    return text;
  }

  template <class T>
  static void convert(const Json& value, T& into) {
    value.get_to(into);
  }
  template <class Tag>
  static void convert(const Json& value, Id<Tag>& into) {
    into = value.get<std::string>();
  }
  static void convert(const Json& value, OpaqueJson& into) { into.text = value.dump(); }
  static void convert(const Json& value, int& into) {
    if (!value.is_number_integer() || !std::in_range<int>(value.get<std::int64_t>())) {
      throw BadBody{"Request decode failed: " + value.dump() + " is not an integer"};
    }
    value.get_to(into);
  }
  static void convert(const Json& value, Duration& into) {
    if (value.is_number_float() &&
        std::abs(value.get<double>()) >= static_cast<double>(Duration::max().count()))
      throw BadBody{"Request decode failed: " + value.dump() + " is too long a duration"};
    const auto parsed =
        value.is_number() ? Duration{value.get<std::int64_t>()} : parse_duration(value.get<std::string>());
    if (!parsed) throw BadBody{"Request decode failed: time: invalid duration " + value.dump()};
    into = *parsed;
  }

  std::map<std::string, std::pair<std::string_view, const Json*>> unread_;
};

/// Reads a whole request body with `read_fields(Fields&)`.
template <class Read>
Answer<> decoded(const std::string& body, const Read& read_fields) {
  try {
    // Go replaces bytes that are not UTF-8, where this parser would refuse them.
    const auto valid_utf8 = Json::parse(Json(body).dump(-1, ' ', false, Json::error_handler_t::replace));
    Fields::whole(Json::parse(valid_utf8.get_ref<const std::string&>()), read_fields);
    return {};
  } catch (const BadBody& error) {
    return refuse(400, error.what());
  } catch (const Json::exception& error) {
    return refuse(400, std::string{"Request decode failed: "} + error.what());
  }
}

}  // namespace consul_sync::mocks
