#include "wire/batch.hpp"

namespace gale::wire {

void Batch::read(const Frame& frame) {
  Reader body = body_of(frame);
  head_ = body.get<BatchHead>();
  const std::string_view values = body.take(head_.value_bytes);
  values_ = frame.has_annex
                ? Values(reinterpret_cast<const Value*>(values.data()), values.size() / sizeof(Value))
                : decoder_.decode(values);
  body.get_all(head_.runs, runs_);
  body.get_all(head_.set_words, sets_);
  bool intact = body.rest().empty();
  for (const Run& run : runs_) {
    const bool names_set = run.lineage != 0 && task_of(run.lineage) == 0;
    intact &= run.rows > 0 && (run.ascends == 0 || task_of(run.lineage) != 0);
    intact &=
        !names_set || (run.lineage <= sets_.size() && sets_[run.lineage - 1] <= sets_.size() - run.lineage);
  }
  if (!intact) throw Error("a batch is damaged");
}

}  // namespace gale::wire
