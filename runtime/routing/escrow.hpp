// Routed rows that wait for the verdict on the held input that they came of, and all that were emitted
// after them, which must not overtake.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "wire/batch_writer.hpp"

namespace gale::routing {

struct Lane;

class Escrow {
 public:
  using Owner = std::uint64_t;  ///< A held input's handle; 0 for rows that only keep their place.

  struct Parcel {
    Lane* lane;
    wire::Origin origin;
    wire::Root root;  ///< 0 for none.
    wire::RowsSize size;
    Owner owner;
    std::uint64_t attempt;
    std::size_t bytes = 0;  ///< Of its values, as one msgpack array.
  };

  [[nodiscard]] bool empty() const { return parcels_.empty(); }
  [[nodiscard]] std::size_t bytes() const {
    return values_.size() - released_ + (parcels_.size() * sizeof(Parcel));
  }

  /// `each_tuple` is as for BatchWriter::add.
  template <class EachTuple>
  void add(Parcel parcel, EachTuple each_tuple) {
    char* const start = values_.room(wire::list_head_size + parcel.size.bound);
    wire::write_list_head(start, parcel.size.rows * parcel.size.width);
    char* end = start + wire::list_head_size;
    each_tuple([&end](Values values) { end = wire::pack(end, values); });
    values_.extend_to(end);
    parcel.bytes = end - start;
    parcels_.push_back(parcel);
    if (parcel.owner != 0) ++accounts_[parcel.owner].parcels;
  }

  /// Drops the latest parcels, from this attempt on.
  void undo(std::uint64_t attempt) {
    for (; !parcels_.empty() && parcels_.back().attempt >= attempt; parcels_.pop_back()) {
      values_.extend_to(values_.data() + values_.size() - parcels_.back().bytes);
      close(parcels_.back().owner);
    }
  }

  void judge(Owner owner, bool stands) {
    if (const auto account = accounts_.find(owner); account != accounts_.end())
      account->second.stands = stands;
  }

  /// Calls `deliver(parcel, values)` for those at the front that stand, and drops those that do not.
  template <class Deliver>
  void release(Deliver deliver) {
    for (; !parcels_.empty(); parcels_.pop_front()) {
      const Parcel& parcel = parcels_.front();
      const std::optional<bool> stands = parcel.owner == 0 ? true : accounts_.at(parcel.owner).stands;
      if (!stands) break;
      if (*stands) deliver(parcel, decoder_.decode(values_.view().substr(released_, parcel.bytes)));
      released_ += parcel.bytes;
      close(parcel.owner);
    }
    if (released_ == 0 || 2 * released_ < values_.size()) return;
    values_.extend_to(
        std::ranges::copy(values_.view().substr(std::exchange(released_, 0)), values_.data()).out);
  }

 private:
  struct Account {
    std::size_t parcels = 0;
    std::optional<bool> stands;
  };

  void close(Owner owner) {
    if (owner != 0 && --accounts_.at(owner).parcels == 0) accounts_.erase(owner);
  }

  std::deque<Parcel> parcels_;
  wire::Buffer values_;
  wire::Decoder decoder_;
  std::size_t released_ = 0;  ///< The bytes at the front of `values_` that are done with.
  std::unordered_map<Owner, Account> accounts_;
};

}  // namespace gale::routing
