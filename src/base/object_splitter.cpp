#include "base/object_splitter.h"

#include <algorithm>
#include <utility>

namespace consul_sync {

std::vector<ObjectSplitter::Object> ObjectSplitter::add(std::string_view piece) {
  std::vector<Object> ended;
  while (!piece.empty()) {
    if (depth_ == 0 && piece.front() != '{') {
      const bool is_separator = std::string_view{", \t\r\n"}.find(piece.front()) != std::string_view::npos;
      if (!is_separator && between_objects_.size() < 5) between_objects_ += piece.front();
      piece.remove_prefix(1);
      continue;
    }
    const auto* last =
        std::find_if(piece.begin(), piece.end(), [this](char next) { return ends_object(next); });
    const auto part = piece.substr(0, static_cast<std::size_t>(last - piece.begin()) + 1);
    const auto room = most_bytes_ - current_.text.size();
    current_.text += part.substr(0, room);
    current_.is_cut = current_.is_cut || part.size() > room;
    if (depth_ == 0) ended.push_back(std::exchange(current_, {}));
    piece.remove_prefix(part.size());
  }
  return ended;
}

bool ObjectSplitter::ends_object(char next) {
  if (in_string_) {
    in_string_ = is_escaped_ || next != '"';
    is_escaped_ = !is_escaped_ && next == '\\';
    return false;
  }
  in_string_ = next == '"';
  if (next == '{') ++depth_;
  return next == '}' && --depth_ == 0;
}

}  // namespace consul_sync
