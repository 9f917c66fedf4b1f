#include "model/marks.h"

#include "model/ids.h"

namespace consul_sync::marks {

std::string_view value_of(const Service& service, const char* key) {
  const auto found = service.meta.find(key);
  return found == service.meta.end() ? std::string_view{} : found->second;
}

std::optional<Owner> owner_of(const Service& service) {
  const auto owner = value_of(service, owner_key);
  if (owner.empty()) return {};
  return Owner{std::string{owner}};
}

bool is_mark(std::string_view meta_key) {
  return meta_key == source_key || meta_key.starts_with(reserved_prefix);
}

bool is_marked(const CheckState& check) { return is_hashed(check.id) || check.notes.ends_with(check_note); }

}  // namespace consul_sync::marks
