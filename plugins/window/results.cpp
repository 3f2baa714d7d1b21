#include "results.hpp"

#include <gale/kit/order.hpp>

namespace gale::window {

void Results::add(Span span, const Key& key, const Summary& summary, Output& out) {
  if (top_ && std::exchange(end_, span.end) != span.end) close_window(out);
  row_.assign({span.start, span.end});
  key.append_to(row_);
  aggregates_.append_results(summary, row_);
  if (!top_) {
    out.emit_values(row_);
    return;
  }

  const auto better = [this](const Data& a, const Data& b) { return is_better(a.items(), b.items()); };
  if (best_.size() == top_->n) {
    if (!is_better(row_, best_.front().items())) return;
    std::ranges::pop_heap(best_, better);
    best_.pop_back();
  }
  best_.emplace_back(Value::list(row_));
  std::ranges::push_heap(best_, better);
}

void Results::close_window(Output& out) {
  std::ranges::sort(best_, [this](const Data& a, const Data& b) { return is_better(a.items(), b.items()); });
  for (std::size_t i = 0; i < best_.size(); ++i) {
    row_.assign(best_[i].items().begin(), best_[i].items().end());
    row_.emplace_back(i + 1);
    out.emit_values(row_);
  }
  best_.clear();
}

bool Results::is_better(Values a, Values b) const {
  constexpr std::size_t key_start = 2;
  const std::size_t by = key_start + key_size_ + top_.value_or(Top{}).by;
  const std::weak_ordering order = compare_amounts(a[by], b[by]);
  if (order != 0) return order > 0;
  return kit::compare(Value::list(a.subspan(key_start, key_size_)),
                      Value::list(b.subspan(key_start, key_size_))) < 0;
}

}  // namespace gale::window
