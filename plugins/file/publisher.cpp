#include "publisher.hpp"

#include <filesystem>

#include "digest.hpp"
#include "paths.hpp"

namespace gale::file {
namespace {

std::uint64_t key_of(const Context& context, std::string_view component) {
  return digest(component, digest(context.run()));
}

std::set<std::uint64_t> components_of(const Context& context) {
  std::set<std::uint64_t> all;
  const Values pairs = context.facts()["components"].items();
  for (std::size_t i = 0; i < pairs.size(); i += 2) all.insert(key_of(context, pairs[i].text()));
  return all;
}

/// A task that moves to another host must find them wherever it finds the output.
std::string receipts_path(const Context& context) {
  namespace fs = std::filesystem;
  std::string own = std::string(context.run_folder()) + "/receipts";
  if (!context.is_on_cluster()) return own;
  const auto path = context.option<std::string>("path");
  if (named_descriptor(path, STDOUT_FILENO) || (fs::exists(path) && !fs::is_regular_file(path))) return own;
  const fs::path output = fs::weakly_canonical(fs::absolute(path));
  fs::create_directories(output.parent_path());
  return output.parent_path() / ("." + output.filename().string() + ".receipts");
}

}  // namespace

Publisher::Publisher(const Context& context, Sink& sink)
    : task_(context.task()),
      sink_(sink),
      receipts_(receipts_path(context), components_of(context)),
      component_(key_of(context, context.component())),
      index_(context.task_index()),
      tasks_(context.task_count()) {}

bool Publisher::publish(const Commit& commit) {
  const Outcome outcome = attempt(commit);
  if (outcome == Outcome::behind_own)
    put_by_.push_back({commit.rank, commit.epoch, std::string(commit.bytes)});
  if (outcome != Outcome::done) return outcome == Outcome::behind_own;
  for (; !put_by_.empty(); put_by_.pop_front()) {
    const Outcome next = attempt({put_by_.front().rank, put_by_.front().epoch, put_by_.front().bytes});
    if (next != Outcome::done) return next == Outcome::behind_own;
  }
  return true;
}

Publisher::Outcome Publisher::attempt(const Commit& commit) {
  Receipt receipt = receipts_.find(component_, commit.rank, commit.epoch, commit.bytes.size());
  if (receipt.covers(commit.epoch)) return Outcome::done;
  if (receipt.size != commit.bytes.size()) throw Fatal("what is to be published is not what was begun");
  if (sink_.publish(commit.bytes, receipt, receipts_)) {
    receipt.published = receipt.size;
    receipts_.save(receipt);
    task_.sync_for_checkpoint(receipts_.descriptor().get());
    return Outcome::done;
  }
  if (sink_.may_wait()) return Outcome::waiting;
  const std::optional<Receipt> awaited = sink_.awaited(receipts_);
  if (awaited && awaited->component == component_ && awaited->rank % tasks_ == index_)
    return Outcome::behind_own;
  task_.wake_at(task_.now() + std::chrono::milliseconds(2));
  return Outcome::waiting;
}

}  // namespace gale::file
