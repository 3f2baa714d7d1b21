#include "sliding.hpp"

namespace gale::window {

void Sliding::declare(const Options& options, Shape& shape) {
  shape.slotted_state<Stored>("panes").meaning(options.meaning());
}

Sliding::Sliding(const Context& context, const Options& options, const Aggregates& aggregates)
    : aggregates_(aggregates), size_(options.size), slide_(options.slide), panes_(context, "panes") {
  panes_.for_each([&](const Key& key, std::int64_t start, const Stored& pane) {
    if (pane.queued) queues_[key].entered.push_back(start);
  });
  for (auto& [key, queue] : queues_) {
    std::ranges::sort(queue.entered);
    for (const std::int64_t start : queue.entered)
      aggregates_.merge(queue.of_entered, panes_.find(key, start)->summary);
  }
}

Sliding::Pane Sliding::pane_at(std::int64_t place) const {
  const std::int64_t start = round_down(place, slide_);
  const std::int64_t next_start = start + slide_;
  const std::int64_t end = size_ % slide_ == 0 ? next_start : start + (size_ % slide_);
  return place < end ? Pane{{start, end}, end} : Pane{{end, next_start}, end + slide_};
}

const Summary& Sliding::end_window(const Key& key, std::int64_t end) {
  if (size_ == slide_) {
    window_ = std::move(panes_.at(key, end - size_).summary);
    panes_.erase(key, end - size_);
    return window_;
  }
  const auto found = queues_.try_emplace(key).first;
  Queue& queue = found->second;
  enter(key, end - slide_, queue);
  if (size_ % slide_ != 0) enter(key, end - (size_ % slide_), queue);
  window_.count = 0;
  if (!queue.leaving.empty()) window_ = queue.leaving.back().second;
  aggregates_.merge(window_, queue.of_entered);

  leave_before(key, end + slide_ - size_, queue);
  if (queue.leaving.empty() && queue.entered.empty()) queues_.erase(found);
  return window_;
}

void Sliding::enter(const Key& key, std::int64_t start, Queue& queue) {
  const Stored* pane = panes_.find(key, start);
  if (pane == nullptr || pane->queued) return;
  panes_.at(key, start).queued = true;
  queue.entered.push_back(start);
  aggregates_.merge(queue.of_entered, pane->summary);
}

void Sliding::leave_before(const Key& key, std::int64_t place, Queue& queue) {
  while (true) {
    if (queue.leaving.empty()) {
      if (queue.entered.empty() || queue.entered.front() >= place) return;
      for (; !queue.entered.empty(); queue.entered.pop_back()) {
        Summary with_newer = panes_.find(key, queue.entered.back())->summary;
        if (!queue.leaving.empty()) aggregates_.merge(with_newer, queue.leaving.back().second);
        queue.leaving.emplace_back(queue.entered.back(), std::move(with_newer));
      }
      queue.of_entered.count = 0;
    }
    if (queue.leaving.back().first >= place) return;
    panes_.erase(key, queue.leaving.back().first);
    queue.leaving.pop_back();
  }
}

}  // namespace gale::window
