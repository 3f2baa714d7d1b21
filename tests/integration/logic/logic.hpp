// A topology that reads a file, passes it through one bolt, and prints JSON lines.
#pragma once

#include <gale/kit/json.hpp>

#include "plugins/trial.hpp"

namespace gale::test {

using testing::ElementsAre;
using testing::HasSubstr;

class Logic : public testing::Test {
 protected:
  /// `options` and `reading` are the insides of YAML flow maps.
  void topology(const std::string& plugin, const std::string& options, const std::string& reading = "",
                const std::string& printed = "it") const {
    box.write("t.yaml", "name: t\nspouts:\n  - {id: in, plugin: file, options: {path: in.txt, " + reading +
                            "}}\nbolts:\n  - {id: it, plugin: " + plugin + ", from: in, options: {" +
                            options + "}}\n  - {id: out, plugin: file, from: " + printed +
                            ", options: {path: '-'}}\n");
  }
  /// Returns the lines of standard output.
  Words run(const std::string& input, int status = 0) {
    box.write("in.txt", input);
    last = run_gale(box, {"run", "t.yaml"});
    EXPECT_EQ(last.status, status) << last.err;
    return lines_of(last.out);
  }
  /// What `validate` says is wrong.
  [[nodiscard]] std::string refusal(const std::string& plugin, const std::string& options,
                                    const std::string& reading = "") const {
    topology(plugin, options, reading);
    const Result result = run_gale(box, {"validate", "t.yaml"});
    EXPECT_EQ(result.status, 2) << options;
    return result.err;
  }
  /// Each dead letter as "COMPONENT LINE: REASON", sorted.
  [[nodiscard]] Words letters() const {
    Words all;
    for (const Data& letter : dead_letters(box, "t")) {
      const std::string_view reason = letter["reason"].text();
      EXPECT_THAT(std::string(reason), testing::StartsWith("rejected by it["));
      all.push_back(std::string(letter["component"].text()) + " " + kit::to_json(letter["source"]["line"]) +
                    std::string(reason.substr(reason.find(':'))));
    }
    std::ranges::sort(all);
    return all;
  }

  Sandbox box;
  Result last;
};

}  // namespace gale::test
