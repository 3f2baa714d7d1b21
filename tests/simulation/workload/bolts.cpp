#include <fmt/core.h>

#include "simulation/workload/moody_bolt.hpp"

namespace gale::sim {
namespace {

using Ids = std::vector<std::int64_t>;

class Forwarder final : public MoodyBolt {
 public:
  using MoodyBolt::MoodyBolt;

 private:
  void work(const Key& /*key*/, Item item, const Output& out) override { send_children(item, out); }
};

class Window final : public MoodyBolt {
 public:
  explicit Window(const Context& context) : MoodyBolt(context), open_(context, "open"), timers_(context) {
    if (!world.audit) return;
    open_.for_each([&](const Key& key, Millis, const Ids&) {
      (*world.audit)[component].by_key.emplace(key[0].integer(), Total{});
    });
  }

  void timer(const Key& key, Millis end, Output& out) {
    if (end > timers_.now() && !world.never_read.empty()) world.object(name + " had a window fire early");
    const Ids* ids = open_.find(key, end);
    if (ids == nullptr) throw Fatal("a window fired twice");
    for (const std::int64_t id : *ids) send_children({id}, out);
    open_.erase(key, end);
    if (is_unlucky(-key[0].integer())) throw std::runtime_error("bad luck in a timer");
  }

 private:
  [[nodiscard]] Key key_of(const Tuple& in) const override { return open_.key_of(in); }

  void work(const Key& key, Item item, const Output& /*out*/) override {
    const Millis length = item.id % 3 == 0 ? 3'600'000 : 20;
    const Millis end = (timers_.now() / length + 1) * length;
    open_.append(key, end, item.id);
    timers_.set(key, end);
  }

  Slotted<Ids> open_;  ///< By the end of the window.
  Timers timers_;
};

class Tally final : public MoodyBolt {
 public:
  struct Progress {
    std::int64_t told = 0;
    std::string ballast;

    auto fields() { return std::tie(told, ballast); }
  };

  explicit Tally(const Context& context)
      : MoodyBolt(context), ids_(context, "ids"), progress_(context, "progress"), total_(context, "total") {
    if (!world.audit) return;
    Holdings& holdings = (*world.audit)[component];
    holdings.of_tasks.add(total_.get());
    ids_.for_each([&](const Key& key, const Ids& ids) {
      Total& total = holdings.by_key.emplace(key[0].integer(), Total{})->second;
      for (const std::int64_t id : ids) total.add({1, id});
      const Progress* progress = progress_.find(key);
      if (progress == nullptr || progress->told != total.count) world.object(name + " has lost what it told");
    });
  }

  void checkpoint(Output& out) {
    if (role.telling == Telling::at_checkpoints)
      ids_.for_each_changed([&](const Key& key, const Ids&) { tell(key, 0, out); });
  }

  void finish(Output& out) {
    if (!world.never_read.empty()) world.object(name + " was finished before the end of the input");
    if (role.telling == Telling::at_the_end)
      ids_.for_each([&](const Key& key, const Ids&) { tell(key, 0, out); });
  }

 private:
  [[nodiscard]] Key key_of(const Tuple& in) const override { return ids_.key_of(in); }

  void work(const Key& key, Item item, const Output& out) override {
    ids_.append(key, item.id);
    total_.change().add({1, item.id});
    if (role.telling == Telling::at_once) tell(key, item.origin, out);
  }

  void tell(const Key& key, std::int64_t origin, const Output& out) {
    Progress& progress = progress_[key];
    progress.ballast.resize(role.ballast);
    while (progress.told < std::ssize(*ids_.find(key)))
      send(out, derive(component, key[0].integer(), ++progress.told, origin));
  }

  Keyed<Ids> ids_;
  Keyed<Progress> progress_;
  PerTask<Total> total_;
};

class Sink final : public MoodyBolt {
 public:
  explicit Sink(const Context& context) : MoodyBolt(context), staging_(context) {}

  bool commit(const Commit& commit) {
    ++world.calls_to_publish;
    if (commit.epoch > world.committed_epoch) world.object(name + " published before the commit");
    if (world.sinks_away || random().one_in(20)) throw Unavailable("away");
    const auto [output, is_new] = world.published.try_emplace({component, commit.rank, commit.epoch});
    const auto later = std::next(output);
    if (is_new && later != world.published.end() && later->first < std::tuple(component, commit.rank + 1, 0))
      world.object(name + " published epochs out of order");

    std::string& bytes = output->second;
    if (world.sinks_repeat) {
      bytes += commit.bytes;
      return true;
    }
    if (!commit.bytes.starts_with(bytes)) world.object(name + " was to change what it had published");
    bytes = commit.bytes.substr(0, random().one_in(5) ? bytes.size() + 5 : std::string::npos);
    if (bytes.size() < commit.bytes.size()) task.wake_at(task.now() + random().up_to(10ms));
    return bytes.size() == commit.bytes.size();
  }

 private:
  void work(const Key& /*key*/, Item item, const Output& /*out*/) override {
    if (staging_.is_on()) staging_.bytes().append(reinterpret_cast<const char*>(&item.id), sizeof item.id);
  }

  Staging staging_;
};

}  // namespace

Shape shape_for(Kind kind) {
  Shape shape;
  if (kind != Kind::sink) shape.output({"id", "key", "origin", "payload"});
  if (kind == Kind::reader) shape.position("places");
  if (kind == Kind::sink) shape.commits();
  if (kind == Kind::window) shape.key({"key"}).timers().slotted_state<Ids>("open");
  if (kind == Kind::tally) {
    shape.key({"key"}).state<Ids>("ids");
    shape.state<Tally::Progress>("progress");
    shape.task_state<Total>("total").merge(&Total::add);
  }
  return shape;
}

const gale_component& bolt_for(const Role& role) {
  static const std::map<Kind, gale_component> all{{Kind::relay, bolt<Forwarder>("relay")},
                                                  {Kind::window, bolt<Window>("window")},
                                                  {Kind::tally, bolt<Tally>("tally")},
                                                  {Kind::sink, bolt<Sink>("sink")}};
  return all.at(role.kind);
}

}  // namespace gale::sim
