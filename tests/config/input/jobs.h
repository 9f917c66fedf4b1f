#pragma once

#include <string>
#include <vector>

#include "cli/input_wording.h"
#include "config/input/input.h"
#include "support/samples.h"

namespace consul_sync::testing {

/// A job `j` with one group `g`, whose body starts on line 3.
inline std::string job_with_group(const std::string& body) {
  return "job \"j\" {\ngroup \"g\" {\n" + body + "\n}\n}\n";
}

/// The same with one service `s`, whose further lines start on line 5, and then the rest of the group.
inline std::string job_with_service(const std::string& lines, const std::string& rest = "") {
  return job_with_group("service {\nname = \"s\"\n" + lines + "\n}\n" + rest);
}

/// Makes messages name the program's flags, as they do for its users.
inline input::Options as_flags(input::Options options) {
  options.wording = &cli::flag_wording();
  return options;
}

inline Result<input::Loaded> load_job(const std::string& text, const input::Options& options = {}) {
  return input::load_text(text, "j.hcl", as_flags(options));
}

inline Service first_service(const Result<input::Loaded>& loaded) {
  return must(loaded).workloads.at(0).services.at(0);
}

inline std::string joined(const std::vector<std::string>& texts) {
  std::string all;
  for (const auto& text : texts) all += (all.empty() ? "" : "|") + text;
  return all;
}

}  // namespace consul_sync::testing
