#include "simulation/workload/judge.hpp"

#include <fmt/format.h>

#include "checkpoint/archive.hpp"
#include "checkpoint/chain_reader.hpp"
#include "simulation/workload/actors.hpp"

namespace gale::sim {
namespace {

using Bag = std::multiset<std::int64_t>;

void compare(World& world, const std::string& what, const Bag& found, const Bag& expected) {
  std::vector<std::int64_t> missing;
  std::vector<std::int64_t> extra;
  std::ranges::set_difference(expected, found, std::back_inserter(missing));
  std::ranges::set_difference(found, expected, std::back_inserter(extra));
  if (found == expected) return;
  world.object(fmt::format("{} has {} too few and {} too many of {}, such as {}", what, missing.size(),
                           extra.size(), expected.size(), missing.empty() ? extra.front() : missing.front()));
}

class Model {
 public:
  Model(World& world, const Disk& disk)
      : world_(world), plan_(world.workload.plan), roles_(world.workload.roles), letters_(roles_.size()) {
    for (const auto& [key, record] : disk.records) note_letter(record);
  }

  void follow_exactly() {
    std::vector<Bag> inputs(roles_.size());
    for (std::uint32_t component = 0; component < roles_.size(); ++component) {
      const Bag output =
          plan_.components[component].spout ? read(component) : process(component, inputs[component]);
      for (const topology::Edge& edge : plan_.edges) {
        const std::uint32_t copies =
            edge.grouping == topology::GroupingType::all ? plan_.components[edge.to].tasks : 1;
        for (std::uint32_t i = 0; edge.from == component && i < copies; ++i)
          inputs[edge.to].insert(output.begin(), output.end());
      }
    }
  }

  void require_processed(std::uint32_t spout, std::int64_t record) {
    const Item item = record_item(spout, record);
    if (roles_[spout].is_poison(item) ? letters_[spout].contains(record) : has_arrived(spout, item)) return;
    world_.object(
        fmt::format("record {} of {} passes for processed, and is not", record, plan_.components[spout].id));
  }

 private:
  void note_letter(Value record) {
    const auto plan =
        std::ranges::find(plan_.components, record["component"].text(), &topology::ComponentPlan::id);
    const std::int64_t id = record["tuple"][plan->spout ? "record" : "id"].integer();
    const std::int64_t origin = plan->spout ? id : record["tuple"]["origin"].integer();
    letters_[plan - plan_.components.begin()].insert(id);
    // Under at-least-once, what comes of an input that has timed out or was lost has no tree.
    const bool may_have_none = !world_.workload.is_exact() && record["source"].is_null();
    if (origin != 0 && !may_have_none && record["source"]["record"] != origin)
      world_.object(fmt::format("the dead letter of item {} at {} does not name its source", id, plan->id));
  }

  [[nodiscard]] Bag published_by(std::uint32_t sink) const {
    Bag all;
    for (const auto& [name, bytes] : world_.published) {
      if (std::get<0>(name) != sink) continue;
      for (const std::int64_t id : ids_in(bytes)) all.insert(id);
    }
    return all;
  }

  /// A queue's record counts as often as it has receipts, and at least once.
  Bag read(std::uint32_t spout) {
    const Role& role = roles_[spout];
    const Bag receipts = role.kind == Kind::queue ? published_by(role.receipts) : Bag();
    Bag output;
    Bag unreadable;
    for (std::int64_t record = 1; record <= role.records; ++record) {
      const Item item = record_item(spout, record);
      for (std::size_t times = std::max<std::size_t>(receipts.count(item.id), 1); times > 0; --times)
        role.is_poison(item) ? unreadable.insert(record) : output.insert(item.id);
    }
    compare(world_, "the dead letters of " + plan_.components[spout].id, letters_[spout], unreadable);
    if (!world_.queued[spout].empty()) world_.object(plan_.components[spout].id + " left records unacked");
    return output;
  }

  Bag process(std::uint32_t bolt, Bag input) {
    const Role& role = roles_[bolt];
    const std::string& name = plan_.components[bolt].id;
    for (const std::int64_t id : letters_[bolt]) {
      if (!role.is_poison({id}) || !input.extract(id))
        world_.object(fmt::format("{} has a dead letter too many, of item {}", name, id));
    }
    if (role.kind == Kind::sink) compare(world_, "the output of " + name, published_by(bolt), input);

    Bag output;
    std::map<std::int64_t, Total> by_key;
    Total of_tasks;
    for (const std::int64_t id : input) {
      if (role.kind == Kind::tally) {
        const std::int64_t key = Item{id}.key();
        by_key[key].add({1, id});
        of_tasks.add({1, id});
        output.insert(derive(bolt, key, by_key[key].count).id);
      } else {
        for (std::uint32_t number = 0; number < role.fan_out; ++number)
          output.insert(derive(bolt, id, number).id);
      }
    }
    if (world_.audit && (*world_.audit)[bolt] != Holdings{{by_key.begin(), by_key.end()}, of_tasks})
      world_.object(fmt::format("the saved state of {} is wrong", name));
    return output;
  }

  /// Whether all the subscribers have got through the item, and theirs through its children.
  [[nodiscard]] bool has_arrived(std::uint32_t from, Item item) const {
    return std::ranges::all_of(plan_.edges, [&](const topology::Edge& edge) {
      if (edge.from != from || letters_[edge.to].contains(item.id)) return true;
      for (std::uint32_t number = 0; number < roles_[edge.to].fan_out; ++number) {
        if (!has_arrived(edge.to, derive(edge.to, item.id, number))) return false;
      }
      return world_.acked.contains({edge.to, item.id});
    });
  }

  World& world_;
  const topology::Plan& plan_;
  const std::vector<Role>& roles_;
  std::vector<Bag> letters_;  ///< By component: items' ids, or a spout's records.
};

void judge_position(World& world, Model& model, std::uint32_t spout, Value position) {
  const std::uint32_t stride = world.workload.roles[spout].partitions;
  for (const std::vector<std::int64_t>& place : places_in(position)) {
    for (std::int64_t record = place.front() - stride; record > 0; record -= stride) {
      if (std::ranges::count(place, record) == 0) model.require_processed(spout, record);
    }
  }
}

}  // namespace

void judge_commit(World& world, Disk& disk, const control::Checkpoint& checkpoint) {
  world.committed_epoch = checkpoint.epoch;
  checkpoint::Archive archive(disk);
  const auto manifest = archive.manifest(checkpoint);
  for (std::uint32_t index = 0; index < world.workload.roles.size(); ++index) {
    const topology::ComponentPlan& component = world.workload.plan.components[index];
    const checkpoint::ComponentRecord* saved = manifest->find(component.id);
    if (saved == nullptr) continue;
    for (const checkpoint::TaskRecord& task : saved->tasks) {
      if (!task.output) continue;
      for (const std::int64_t id : ids_in(archive.read(*task.output)))
        world.committed_output.emplace(index, id);
    }
    if (world.workload.is_exact()) continue;
    Model model(world, disk);
    checkpoint::ChainReader positions(archive, saved, {component, {}, 0}, component.states.front());
    std::map<std::int64_t, Data> latest;
    for (gale_entry entry{}; positions.next(entry);) latest[entry.key->as.integer] = Value(*entry.value);
    for (const auto& [rank, position] : latest) judge_position(world, model, index, position);
  }
}

void judge_files(World& world, Disk& disk, const control::Checkpoint& checkpoint) {
  Names needed{checkpoint.manifest};
  for (const checkpoint::Part& part : checkpoint::Archive(disk).manifest(checkpoint)->parts())
    needed.push_back(part.name);
  std::ranges::sort(needed);
  if (disk.list() == needed) return;
  world.object(fmt::format("the disk has {}, and the checkpoint is {}", fmt::join(disk.list(), " "),
                           fmt::join(needed, " ")));
}

void judge_result(World& world, const Disk& disk) {
  Model model(world, disk);
  if (world.workload.is_exact()) {
    model.follow_exactly();
    return;
  }
  for (std::uint32_t spout = 0; world.workload.roles[spout].kind == Kind::reader; ++spout) {
    for (std::int64_t record = 1; record <= world.workload.roles[spout].records; ++record)
      model.require_processed(spout, record);
  }
}

}  // namespace gale::sim
