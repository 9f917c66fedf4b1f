#include "config/input/files.h"

#include <algorithm>
#include <system_error>

#include <fmt/format.h>

#include "base/text.h"
#include "model/marks.h"

namespace consul_sync::input {

bool has_input_extension(const std::filesystem::path& file) {
  const auto extension = lowercase(file.extension().string());
  return extension == ".hcl" || extension == ".nomad" || extension == ".job" || extension == ".json";
}

std::string source_name(const std::filesystem::path& file) {
  return printable(file.filename().string()).substr(0, marks::max_value_bytes);
}

hcl::Outcome<Listing> list_directory(const std::filesystem::path& directory) {
  Listing listing;
  std::error_code error;
  for (std::filesystem::directory_iterator each{directory, error}, end; !error && each != end;
       each.increment(error)) {
    const auto& path = each->path();
    if (path.filename().string().starts_with('.')) continue;
    std::error_code ignored;
    if (each->is_directory(ignored)) {
      if (!each->is_symlink(ignored)) listing.directories.push_back(path);
    } else if (has_input_extension(path)) {
      (each->is_other(ignored) ? listing.special_files : listing.files).push_back(path);
    }
  }
  if (error) {
    return tl::unexpected{
        hcl::error({}, fmt::format("cannot list {}: {}", printable(directory.string()), error.message()))};
  }
  for (auto* list : {&listing.files, &listing.special_files, &listing.directories})
    std::ranges::sort(*list, {}, &std::filesystem::path::native);
  return listing;
}

hcl::Diagnostic skipped_special_file(const std::filesystem::path& file) {
  return hcl::warning({}, printable(file.string()) + " is skipped, because it is not a regular file");
}

std::filesystem::path directory_of(const std::filesystem::path& file) {
  const auto written = file.has_parent_path() ? file.parent_path() : ".";
  std::error_code error;
  auto resolved = std::filesystem::canonical(written, error);
  return error ? written : resolved;
}

}  // namespace consul_sync::input
