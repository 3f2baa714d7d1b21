#include "publisher.hpp"

#include "digest.hpp"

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

}  // namespace

Publisher::Publisher(const Context& context, Sink& sink)
    : task_(context.task()),
      sink_(sink),
      receipts_(std::string(context.run_folder()), components_of(context)),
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
  if (receipt.epoch > commit.epoch || receipt.is_complete()) return Outcome::done;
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
