// What the tests of saved runs share.
#pragma once

#include "plugins/tallying.hpp"

namespace gale::test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class Saved : public Tallying {
 protected:
  /// Expects `validate` and `run` to exit with 2, to say the same and to change nothing. Returns what.
  std::string refusal(const std::string& topology, const Words& config = {}) {
    const std::string before = contents_of(".gale out");
    const Result checked = validate(topology, config);
    EXPECT_EQ(checked.status, 2) << checked.out;
    Trial::run(topology, config, 2);
    EXPECT_EQ(result.err, checked.err);
    EXPECT_EQ(contents_of(".gale out"), before);
    return result.err;
  }
  std::string refusal(const Pipeline& pipeline, const Words& config = {}) {
    return refusal(pipeline.text(), config);
  }
};

/// `tally` with these options.
inline Pipeline tally_with(const std::string& options, int tasks = 2) {
  return {.bolt = "plugin: tally, parallelism: " + std::to_string(tasks) + ", options: {" + options + "}"};
}

inline Rows joined(Rows first, const Rows& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace gale::test
