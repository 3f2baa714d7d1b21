// Publishes what a task has staged, so that a commit which comes again adds nothing. One thread.
//
// While a file ends in a publish that was interrupted, no other may go behind it. Gale repeats that one
// in some task, for which the others wait. If that task is this one, it is still to come here: the
// commit in hand is then put by, and no checkpoint can complete before both are done.
#pragma once

#include <deque>
#include <gale/context.hpp>
#include <gale/staging.hpp>

#include "receipts.hpp"
#include "sink.hpp"

namespace gale::file {

class Publisher {
 public:
  /// Borrows the sink.
  Publisher(const Context& context, Sink& sink);

  /// As Bolt::commit.
  bool publish(const Commit& commit);
  /// The output ends in a publish that is not complete, and must be left alone.
  [[nodiscard]] bool is_interrupted() const { return sink_.awaited(receipts_).has_value(); }

 private:
  struct PutBy {
    std::uint32_t rank;
    std::uint64_t epoch;
    std::string bytes;
  };
  enum class Outcome : std::uint8_t { done, waiting, behind_own };

  Outcome attempt(const Commit& commit);

  Task task_;
  Sink& sink_;
  Receipts receipts_;
  std::uint64_t component_;
  std::uint32_t index_;
  std::uint32_t tasks_;
  std::deque<PutBy> put_by_;
};

}  // namespace gale::file
