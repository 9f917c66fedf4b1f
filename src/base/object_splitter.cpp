#include "base/object_splitter.h"

#include <utility>

namespace consul_sync {

std::vector<ObjectSplitter::Object> ObjectSplitter::add(std::string_view piece) {
  std::vector<Object> ended;
  while (!piece.empty()) {
    if (position_.depth == 0 && piece.front() != '{') {
      const bool is_separator = std::string_view{", \t\r\n"}.find(piece.front()) != std::string_view::npos;
      if (!is_separator && between_objects_.size() < 5) between_objects_ += piece.front();
      piece.remove_prefix(1);
      continue;
    }
    const auto part = piece.substr(0, scan_object(piece));
    const auto room = most_bytes_ - current_.text.size();
    current_.text += part.substr(0, room);
    current_.is_cut = current_.is_cut || part.size() > room;
    if (position_.depth == 0) ended.push_back(std::exchange(current_, {}));
    piece.remove_prefix(part.size());
  }
  return ended;
}

std::size_t ObjectSplitter::scan_object(std::string_view piece) {
  // The compiler can keep this copy in registers.
  auto [depth, in_string, is_escaped] = position_;
  std::size_t length = 0;
  while (length < piece.size()) {
    const char next = piece[length++];
    if (in_string) {
      in_string = is_escaped || next != '"';
      is_escaped = !is_escaped && next == '\\';
    } else if (next == '"') {
      in_string = true;
    } else if (next == '{') {
      ++depth;
    } else if (next == '}' && --depth == 0) {
      break;
    }
  }
  position_ = {depth, in_string, is_escaped};
  return length;
}

}  // namespace consul_sync
