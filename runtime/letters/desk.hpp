// What a user does with a topology's dead letters, be it on this machine or on a cluster. One thread.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "storage/dead_letter_folder.hpp"
#include "topology/layout.hpp"

namespace gale::letters {

/// All of them, if it is empty.
struct Choice {
  Names ids;
  std::optional<std::string> component;
};

/// Takes a line for the user.
using Tell = std::function<void(gale_level, std::string_view)>;

/// An id that is not there is a UsageError.
void for_each_chosen(const storage::DeadLetterFolder& letters, const Choice& choice, const Tell& tell,
                     const std::function<void(Value)>& visit);

void purge(storage::DeadLetterFolder& letters, const Choice& choice, const Tell& tell);

/// The chosen letters, from before a run takes them until it is through.
class Replay {
 public:
  Replay(storage::DeadLetterFolder& letters, const Choice& choice, Tell tell);

  [[nodiscard]] const std::vector<Data>& records() const { return records_; }
  /// A run that started afresh may have read their input again, and then they would count twice.
  void leave_out_earlier_runs(const topology::Plan& plan, const std::string& last_run);
  /// Those that have no place to enter.
  void leave_out_unreplayable(const topology::Layout& layout);

  /// Tells what has become of them, and returns whether all are gone. Throws if some were not tried.
  bool conclude();

 private:
  void leave_out(const std::function<bool(const Data&)>& condition, const char* noun,
                 std::string_view reason);

  storage::DeadLetterFolder& letters_;
  Tell tell_;
  bool named_by_id_;
  std::vector<Data> records_;
  std::set<std::string> before_;
  std::size_t left_ = 0;
};

/// For a topology whose processes have ended. Throws a UsageError if they took its results with them.
void refuse_unsaved_results(const topology::Plan& plan);

}  // namespace gale::letters
