#include <fmt/core.h>

#include "simulation/workload/actors.hpp"

namespace gale::sim {
namespace {

class PacedSpout : public Spout, protected Actor {
 public:
  using Actor::plan;

  static Data source(Id id) { return Data::map({{"record", id}}); }

 protected:
  explicit PacedSpout(const Context& context) : Actor(context) {}

  bool must_wait() {
    task.wake_at(due_);
    return task.now() < due_;
  }

  Next read(std::int64_t record, SpoutOutput& out) {
    world.never_read.erase({component, record});
    const Item item = record_item(component, record);
    role.is_poison(item) ? out.discard(record, record, "unreadable") : send(out.with_id(record), item);
    if (random().one_in(2)) due_ = task.now() + (2 * role.gap);
    return Next::more;
  }

 private:
  Time due_;
};

class Reader : public PacedSpout {
 public:
  explicit Reader(const Context& context) : PacedSpout(context) {
    for (std::uint32_t partition = context.task_index(); partition < role.partitions;
         partition += context.task_count()) {
      places_[partition] = {partition + 1};
    }
    for (const Data& position : saved_positions(context)) {
      for (const std::vector<std::int64_t>& place : places_in(position)) {
        if (places_.contains(partition_of(place.front()))) places_[partition_of(place.front())] = place;
      }
    }
  }

  Next next(SpoutOutput& out) {
    std::vector<std::vector<std::int64_t>*> open;
    for (auto& [partition, place] : places_) {
      if (place.size() > 1 || place.front() <= role.records) open.push_back(&place);
    }
    if (open.empty()) return Next::finished;
    if (must_wait()) return Next::waiting;
    std::vector<std::int64_t>& place = *random().pick(open);
    const std::int64_t record = place.back();
    if (place.size() > 1)
      place.pop_back();
    else
      place.front() += role.partitions;
    return read(record, out);
  }

  [[nodiscard]] Data position() const {
    std::vector<Data> all;
    all.reserve(places_.size());
    for (const auto& [partition, place] : places_) all.push_back(Data::list({place.begin(), place.end()}));
    return Data::list(std::move(all));
  }

 protected:
  void read_again(std::int64_t record) { places_.at(partition_of(record)).push_back(record); }

 private:
  [[nodiscard]] std::int64_t partition_of(std::int64_t record) const {
    return (record - 1) % role.partitions;
  }

  std::map<std::int64_t, std::vector<std::int64_t>> places_;
};

class ResendingReader : public Reader {
 public:
  using Reader::Reader;

  void fail(Id id, std::string_view /*cause*/, SpoutOutput& out) {
    const auto record = static_cast<std::int64_t>(id);
    random().one_in(3) ? send(out.with_id(id), record_item(component, record)) : read_again(record);
  }
};

class Queue : public PacedSpout {
 public:
  explicit Queue(const Context& context) : PacedSpout(context), waiting_(world.queued[component]) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() { waiting_.insert(waiting_.begin(), unacked_.begin(), unacked_.end()); }

  Next next(SpoutOutput& out) {
    if (waiting_.empty()) return Next::finished;
    if (must_wait()) return Next::waiting;
    const std::int64_t record = waiting_.front();
    waiting_.pop_front();
    unacked_.insert(record);
    return read(record, out);
  }

  void ack(Id id) {
    const auto record = static_cast<std::int64_t>(id);
    if (unacked_.erase(record) == 0) world.object(fmt::format("{} heard a stray ack of record {}", name, id));
    if (!world.committed_output.contains({role.receipts, record_item(component, record).id}))
      world.object(fmt::format("{} heard an ack of record {} before it was committed", name, id));
  }

 private:
  std::deque<std::int64_t>& waiting_;
  std::set<std::int64_t> unacked_;
};

}  // namespace

std::vector<std::vector<std::int64_t>> places_in(Value position) {
  return detail::Codec<std::vector<std::vector<std::int64_t>>>::read(position);
}

const gale_component& spout_for(const Role& role) {
  static const gale_component reader = spout<Reader>("reader");
  static const gale_component resending_reader = spout<ResendingReader>("resending_reader");
  static const gale_component queue = spout<Queue>("queue");
  return role.kind == Kind::queue ? queue : role.handles_fail ? resending_reader : reader;
}

}  // namespace gale::sim
