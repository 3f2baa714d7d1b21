// Emits windows' results: each as it comes or, with `top`, the best of those that share a window.
#pragma once

#include <gale/key.hpp>
#include <gale/output.hpp>

#include "options.hpp"

namespace gale::window {

/// [start, end)
struct Span {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

class Results {
 public:
  Results(const Options& options, const Aggregates& aggregates)
      : aggregates_(aggregates), top_(options.top), key_size_(options.key.size()) {}

  /// Windows come in the order of their ends.
  void add(Span span, const Key& key, const Summary& summary, Output& out);
  /// No more will come of the last window. It must be called before each snapshot.
  void close_window(Output& out);

 private:
  /// By the aggregate, and then by key, so that a tie does not depend on the order of arrival.
  [[nodiscard]] bool is_better(Values a, Values b) const;

  const Aggregates& aggregates_;
  std::optional<Top> top_;
  std::size_t key_size_;
  std::vector<Value> row_;
  std::int64_t end_ = 0;
  std::vector<Data> best_;  ///< A heap of rows, with the worst on top.
};

}  // namespace gale::window
