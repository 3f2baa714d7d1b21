// A fixture for a topology of one file spout and one bolt, "it", whose results go to the file "out".
#pragma once

#include "plugins/trial.hpp"

namespace gale::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Timed : public Trial {
 protected:
  /// The spout reads the files *.in, in which each line is like {"t": 1, "k": "a", "v": 2}.
  [[nodiscard]] std::string with_window(const std::string& options) const {
    return "spouts:\n" + spout("in") + "bolts:\n" + sink("out", "it") +
           "  - {id: it, plugin: window, from: in, parallelism: 2, options: {" + options + "}}\n";
  }
  /// Its other input is *.other.
  [[nodiscard]] std::string with_join(const std::string& options) const {
    return "spouts:\n" + spout("in") + spout("other") + "bolts:\n" + sink("out", "it") +
           "  - {id: it, plugin: join, from: [in, other], parallelism: 2, options: {" + options + "}}\n";
  }
  [[nodiscard]] std::string spout(const std::string& id) const {
    return "  - {id: " + id + ", plugin: file, options: {path: '*." + id +
           "', format: jsonl, fields: [t, k, v], follow: " + (follows ? "true" : "false") + "}}\n";
  }
  [[nodiscard]] std::string sink(const std::string& file, const std::string& from) const {
    return "  - {id: " + file + ", plugin: file, from: " + from + ", options: {path: " + file +
           ", format: " + format + "}}\n";
  }

  /// Appends a record for each time.
  void add(const std::string& file, const Numbers& times, const std::string& key = "a") {
    std::string text;
    for (const std::int64_t time : times)
      text += R"({"t": )" + std::to_string(time) + R"(, "k": ")" + key + R"(", "v": 1})" + "\n";
    box.append(file, text);
  }
  /// With spaces for tabs.
  [[nodiscard]] Words lines(const std::string& file = "out") const {
    std::string text = box.read(file);
    text.resize(text.rfind('\n') + 1);
    std::ranges::replace(text, '\t', ' ');
    return lines_of(text);
  }

  static constexpr const char* sides = "left: in, right: other, key: [k], ";
  bool follows = false;
  std::string format = "lines";
};

}  // namespace gale::test
