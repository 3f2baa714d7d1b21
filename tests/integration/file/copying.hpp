// A topology of one spout and one `file` bolt, and the checks that its tests share.
#pragma once

#include <gmock/gmock.h>

#include <gale/kit/json.hpp>

#include "support/gale.hpp"

namespace gale::test {

using testing::ElementsAre;
using testing::HasSubstr;

class Copying : public testing::Test {
 protected:
  /// Each argument is the inside of a YAML flow map.
  void topology(const std::string& spout, const std::string& bolt, const std::string& config = "") const {
    box.write("t.yaml", "name: t\nconfig: {" + config + "}\nspouts:\n  - {id: in, " + spout +
                            "}\nbolts:\n  - {id: out, plugin: file, from: in, " + bolt + "}\n");
  }
  /// From the `file` spout with these options to standard output.
  void reading(const std::string& options, const std::string& format = "jsonl") const {
    topology("plugin: file, options: {" + options + "}", "options: {path: '-', format: " + format + "}");
  }

  /// Runs it, and returns standard output.
  std::string run(int status = 0) {
    last = run_gale(box, run_words);
    EXPECT_EQ(last.status, status) << last.err;
    return last.out;
  }
  std::string shell(const std::string& line) {
    last = run_shell(box, line);
    EXPECT_EQ(last.status, 0) << last.err;
    return last.out;
  }

  /// Each dead letter as its source, a space, and its reason; sorted.
  [[nodiscard]] Words letters() const {
    Words all;
    for (const Data& letter : dead_letters(box, "t")) {
      all.push_back(kit::to_json(letter["source"]) + " " + std::string(letter["reason"].text()));
    }
    std::ranges::sort(all);
    return all;
  }
  static auto letter(const std::string& source, const std::string& cause) {
    return testing::AllOf(testing::StartsWith(source), HasSubstr(cause));
  }

  /// Distinct lines, already sorted, each with its newline.
  static std::string numbered_lines(int count, std::size_t width) {
    std::string text;
    for (int i = 0; i < count; ++i) text += std::to_string(1000000 + i) + std::string(width, 'x') + "\n";
    return text;
  }

  Sandbox box;
  Result last;
  const Words run_words{"run", "t.yaml"};
};

}  // namespace gale::test
