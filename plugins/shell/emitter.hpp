// Carries out a child's `emit` messages. Used on the task's thread.
#pragma once

#include <gale/context.hpp>

#include "child.hpp"

namespace gale::shell {

class Emitter {
 public:
  explicit Emitter(const Context& context);

  /// Emits through `out`, which has the anchors or the id, and tells the child which tasks the tuple
  /// went to if it expects that. Throws as Output::emit does, having told it that there were none.
  void emit(Value message, const Output& out, Child& child) const;
  /// Only answers the child, if it waits for that.
  static void drop(Value message, Child& child);

 private:
  [[nodiscard]] Stream stream_named(Value name) const;

  Names streams_;
};

}  // namespace gale::shell
