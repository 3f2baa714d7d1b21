#include "executor/letter_queue.hpp"

#include "base/error.hpp"

namespace gale::executor {

Data by_field_name(const Names& fields, Values tuple) {
  Data::Pairs pairs;
  for (std::size_t i = 0; i < std::min(fields.size(), tuple.size()); ++i)
    pairs.emplace_back(fields[i], tuple[i]);
  return Data::map(std::move(pairs));
}

storage::DeadLetter letter_for(const topology::Layout& layout, std::uint32_t task, std::uint32_t edge,
                               Values tuple, std::string_view reason) {
  const topology::StreamPlan& stream = layout.stream_of(edge);
  const std::string& sender = layout.plan().components[layout.plan().edges[edge].from].id;
  return {.component = layout.component_of(task).id,
          .task = task,
          .reason = std::string(reason),
          .tuple = by_field_name(stream.fields, tuple),
          .input = Data::map({{"component", sender}, {"stream", stream.name}})};
}

Time LetterQueue::due() const {
  if (letters_.empty()) return never;
  return size_ > std::size_t{8} << 20U ? stored_at_ : stored_at_ + 20ms;
}

void LetterQueue::store(storage::DeadLetterStore& sink, const Clock& clock) {
  const auto letters = std::exchange(letters_, {});
  size_ = 0;
  try {
    sink.store(letters);
  } catch (const std::exception& error) {
    throw Error("cannot store dead letters: {}", error.what());
  }
  stored_at_ = clock.now();
}

}  // namespace gale::executor
