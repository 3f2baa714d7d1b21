#include "receipts.hpp"

#include <cstring>

#include "ledger.hpp"
#include "paths.hpp"

namespace gale::file {

static_assert(512 % sizeof(Receipt) == 0);

Receipts::Receipts(const std::string& path, std::set<std::uint64_t> components)
    : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR)),
      components_(std::move(components)) {
  if (!file_) throw_errno("cannot create '" + path + "'");
  if (file_.size() == 0) sync_folder(folder_of(path));
}

std::vector<Receipt> Receipts::all() const {
  std::vector<Receipt> receipts(file_.size() / sizeof(Receipt));
  if (::pread(file_.get(), receipts.data(), receipts.size() * sizeof(Receipt), 0) < 0) {
    throw_errno("cannot read what has been published");
  }
  return receipts;
}

Receipt Receipts::find(std::uint64_t component, std::uint32_t rank, std::uint64_t epoch,
                       std::uint64_t size) const {
  const Lock lock(file_, Lock::Wait::yes);
  const std::vector<Receipt> receipts = all();
  const auto saved = std::ranges::find_if(
      receipts, [&](const Receipt& r) { return r.component == component && r.rank == rank; });
  if (saved != receipts.end() && saved->size > 0 && saved->epoch >= epoch) return *saved;
  const auto slot = static_cast<std::uint64_t>(saved - receipts.begin());
  if (saved == receipts.end()) write({.component = component, .rank = rank, .slot = slot});
  return {.component = component, .rank = rank, .epoch = epoch, .size = size, .slot = slot};
}

std::vector<Receipt> Receipts::interrupted(const Status& file) const {
  std::vector<Receipt> receipts = all();
  std::erase_if(receipts, [&](const Receipt& r) {
    return r.is_complete() || r.inode != file.st_ino || !components_.contains(r.component) ||
           std::cmp_greater_equal(file.st_size, r.offset + r.size - r.published);
  });
  return receipts;
}

void Receipts::save(const Receipt& receipt) const {
  const Lock lock(file_, Lock::Wait::yes);
  const Receipt saved = all().at(receipt.slot);
  if (saved.size == 0 || !saved.covers(receipt.epoch)) write(receipt);
}

void Receipts::write(const Receipt& receipt) const {
  if (!file_.write_at(receipt.slot * sizeof receipt,
                      {reinterpret_cast<const char*>(&receipt), sizeof receipt})) {
    throw_errno("cannot note a publish");
  }
}

}  // namespace gale::file
