// What a plugin throws. Any other exception fails the input in hand, which is then tried again.
#pragma once

#include <stdexcept>

namespace gale {

/// The input can never succeed: it becomes a dead letter at once.
class Reject : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Something the task needs is away: Gale pauses it and repeats the call, using no attempt.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Going on is pointless, as with refused credentials: the run stops with this message.
class Fatal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What was saved no longer fits, as when an input was replaced. The run stops with this message,
/// to which Gale adds the ways out.
class Mismatch : public Fatal {
 public:
  using Fatal::Fatal;
};

}  // namespace gale
