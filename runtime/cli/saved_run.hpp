// What a topology's earlier runs have left in the data directory, and where a new one begins.
#pragma once

#include <optional>

#include "director/resumption.hpp"
#include "storage/data_directory.hpp"

namespace gale::cli {

/// The last run's; nothing if there was none. Throws if it is damaged, or missing beside its checkpoints.
std::optional<control::Directive> read_last_directive(const storage::TopologyDirectory& directory,
                                                      const std::string& name);

class SavedRun {
 public:
  /// See director::Resumption. A run that `goes_on` only replays dead letters.
  SavedRun(const storage::TopologyDirectory& directory, const topology::Plan& plan,
           const director::Intent& intent);

  /// For the user: "resuming from checkpoint 12". Empty if nothing has run before.
  [[nodiscard]] const std::string& outlook() const { return outlook_; }

  /// Clears away, or sets aside, what the run does not go on from. The caller holds the lock.
  control::Start begin();
  /// A finished run's checkpoint, into which its dead letters are replayed, outlasts a fresh start that
  /// comes to nothing. Call the first once the new run is under way, or the second if it never is.
  void forget_last_run() const;
  void keep_last_run(const std::string& name) const;

 private:
  void set_everything_aside();
  void copy_everything_aside();

  const storage::TopologyDirectory& directory_;
  director::Intent intent_;
  director::Resumption resumption_;
  std::string outlook_;
};

}  // namespace gale::cli
