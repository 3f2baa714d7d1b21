// What the tests of the command line share.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "support/gale.hpp"

namespace gale::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// Expects exit status 2 and no output. Returns what was said on standard error.
inline std::string refusal(const Sandbox& box, const Words& arguments, const Launch& launch = {}) {
  const Result result = run_gale(box, arguments, launch);
  EXPECT_EQ(result.status, 2) << result.err;
  EXPECT_EQ(result.out, "");
  return result.err;
}

/// Expects exit status 0. Returns the output.
inline std::string output(const Sandbox& box, const Words& arguments, const Launch& launch = {}) {
  const Result result = run_gale(box, arguments, launch);
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

inline constexpr const char* word_count = R"(name: words
spouts:
  - {id: lines, plugin: file, options: {path: ${input}}}
bolts:
  - {id: split, plugin: split, parallelism: 2, from: lines}
  - {id: count, plugin: count, parallelism: 2, numTasks: 4, from: split}
  - {id: out, plugin: file, options: {path: ${output:-counts.jsonl}}, from: count, grouping: global}
)";

}  // namespace gale::test
