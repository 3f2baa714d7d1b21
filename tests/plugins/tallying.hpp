// A fixture for runs of `steps` through a bolt with state into a file, which outlasts them.
#pragma once

#include "plugins/trial.hpp"

namespace gale::test {

using Rows = std::vector<Numbers>;

/// Pieces of YAML's flow maps.
struct Pipeline {
  std::string bolt = "plugin: tally, parallelism: 2";  ///< It has the id "sum".
  std::string steps = "count: 1000, wait_at: 500";     ///< The options of the spout "in".
  std::string sink = "options: {path: out, format: lines}";

  [[nodiscard]] std::string text() const;
};

/// What `tally` emits for the values from `first` to below `end`, if it starts with no state.
Rows tallied(std::int64_t end, const Numbers& left_out = {}, std::int64_t first = 0);

class Tallying : public Trial {
 protected:
  /// With checkpoints every 10 ms, unless `config` says otherwise.
  void start(const Pipeline& pipeline, Words config = {}, const Launch& launch = {});
  void run(const Pipeline& pipeline, const Words& config = {}, int status = 0);
  /// Waits until the spout has heard that the position is committed.
  void await_safe(std::int64_t position);
  /// Runs until the spout waits at 500, and stops there. The next run will not wait.
  void stop_halfway(const Pipeline& pipeline = {}, const Words& config = {});
  void tell(const std::string& word) const { box.write(word, ""); }

  /// The file `out`, sorted.
  [[nodiscard]] Rows output() const;
  /// The values of the dead letters, sorted. Checks that each has its place in the source.
  [[nodiscard]] Numbers buried() const;
  /// The name and checksum of each file under the path.
  [[nodiscard]] std::string contents_of(const std::string& path) const;
  /// The paths that match the shell's pattern.
  [[nodiscard]] Words files(const std::string& pattern) const;
  /// Checks that no spout was started before a position that it had been told was committed or acked.
  void expect_no_false_ack() const;
};

}  // namespace gale::test
