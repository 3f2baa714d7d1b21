// Spouts. Derive from gale::Spout and define
//
//   gale::Next next(gale::SpoutOutput& out);
//
// which emits a tuple or a few and never blocks. Every emit is tracked, and Gale replays the ones
// that fail. Each task is one instance, built from a `const gale::Context&` or from nothing, and
// called on one thread. An exception other than Unavailable stops the run.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
#include <gale/detail/adapter.hpp>
#include <gale/output.hpp>
#include <gale/partition.hpp>
#include <gale/position.hpp>
#include <span>
#include <string_view>
#include <type_traits>

namespace gale {

/// When `next` wants to be called again.
enum class Next : std::uint8_t {
  more,      ///< At once.
  idle,      ///< In a few milliseconds.
  waiting,   ///< After Task::wake, wake_at or watch, or a verdict.
  finished,  ///< Only after a `fail`: the input is over.
};

class SpoutOutput : public Output {
 public:
  using Output::Output;

  /// Stores a record that cannot be read as a dead letter, and then acks `id`.
  void discard(Id id, Value record, std::string_view why) {
    host()->discard(host(), id, &record, {why.data(), why.size()});
  }
};

class Spout : public Component {
 public:
  /// The whole tree of a tuple emitted `with_id` was processed; under exactly-once, and committed.
  void ack(Id /*id*/) {}
  /// Define this to decide for yourself what is sent again, here or in `next`. A tuple that is sent
  /// again under the same id keeps its count of attempts.
  void fail(Id /*id*/, std::string_view /*reason*/, SpoutOutput& /*out*/) {}
  /// Where a pending id came from, for its dead letter: a map such as {file, line}.
  static Data source(Id /*id*/) { return {}; }

  void activate() {}
  /// `next` is not called until another `activate`, if one comes. Verdicts still arrive.
  void deactivate() {}
  /// For a spout with I/O of its own: called before `next`, and also when `next` no longer is.
  void poll(SpoutOutput& /*out*/) {}
  /// While true, the spout is not done even if it is finished or deactivated.
  static bool busy() { return false; }

  /// See position.hpp. A spout that defines `fail` must keep in it what it has yet to send again.
  static Data position() { throw Fatal("a spout that declares a position must define `position`"); }
  /// The last position that was asked for is saved: what lies before it will never be read again.
  void committed() {}
};

namespace detail {

/// Whether two members are one. Their types cannot tell, since they may both be static.
template <auto Member, auto Default>
inline constexpr bool is_default = false;
template <auto Member>
inline constexpr bool is_default<Member, Member> = true;

template <class T>
class SpoutInstance {
 public:
  SpoutInstance(gale_host* host, const Context& context)
      : host_(host),
        out_(host, context.find_stream("default")),
        stores_(context, shape_of<T, SpoutInstance>(context)),
        spout_(construct<T>(Context(host, context.facts(), &stores_))) {}

  static Description presumptions() { return {}; }

  gale_status poll() {
    return guarded(host_, [&] {
      spout_.poll(out_);
      Next next = active_ && !finished_ ? Next::more : Next::finished;
      // The bound keeps a spout that says `more` and emits nothing from holding its executor.
      for (int calls = 0; next == Next::more && calls < 4096; ++calls) {
        next = spout_.next(out_);
        if (out_.should_yield()) break;
      }
      finished_ = finished_ || (active_ && next == Next::finished);
      if (next == Next::more) host_->wake(host_);
      if (next == Next::finished) return spout_.busy() ? GALE_WAITING : GALE_FINISHED;
      return next == Next::waiting ? GALE_WAITING : GALE_OK;
    });
  }

  gale_status settled(std::span<const Id> ids, gale_status verdict, std::string_view why) {
    return guarded(host_, [&] {
      if (verdict == GALE_OK) {
        for (const Id id : ids) spout_.ack(id);
      } else {
        finished_ = false;
        for (const Id id : ids) spout_.fail(id, why, out_);
      }
      return GALE_OK;
    });
  }

  gale_status locate(Id id) {
    return guarded(host_, [&] { return give(host_, spout_.source(id)); });
  }

  gale_status signal(std::uint32_t signal) {
    return guarded(host_, [&] {
      if (signal == GALE_SIGNAL_ACTIVATE) {
        active_ = true;
        spout_.activate();
      } else if (signal == GALE_SIGNAL_DEACTIVATE) {
        active_ = false;
        spout_.deactivate();
      }
      return GALE_OK;
    });
  }

  gale_status snapshot() {
    return guarded(host_, [&] {
      if (auto* position = stores_.find<PositionCell>()) position->move_to(spout_.position());
      stores_.save();
      return GALE_OK;
    });
  }

  gale_status commit(const gale_commit& /*commit*/) {
    return guarded(host_, [&] {
      spout_.committed();
      return GALE_OK;
    });
  }

 private:
  gale_host* host_;
  SpoutOutput out_;
  Stores stores_;
  bool active_ = false;
  bool finished_ = false;
  T spout_;
};

}  // namespace detail

/// The entry for GALE_PLUGIN that offers T as the spout `name`.
template <std::derived_from<Spout> T>
gale_component spout(const char* name) {
  using Instance = detail::SpoutInstance<T>;
  gale_component entry = detail::component<T, Instance>(name, GALE_SPOUT);
  if (!std::is_same_v<decltype(&T::fail), decltype(&Spout::fail)>) entry.flags = GALE_HANDLES_FAIL;
  entry.poll = [](void* self) { return static_cast<Instance*>(self)->poll(); };
  entry.settled = [](void* self, const Id* ids, std::size_t count, gale_status verdict, gale_text why) {
    return static_cast<Instance*>(self)->settled({ids, count}, verdict, {why.data, why.size});
  };
  entry.locate = [](void* self, Id id) { return static_cast<Instance*>(self)->locate(id); };
  // What a spout does not ask for, the host need not keep track of.
  if (entry.flags == 0 && std::is_same_v<decltype(&T::ack), decltype(&Spout::ack)>) entry.settled = nullptr;
  if (detail::is_default<&T::source, &Spout::source>) entry.locate = nullptr;
  entry.extension = detail::extension_of<Instance>;
  entry.signal = [](void* self, std::uint32_t signal) {
    return static_cast<Instance*>(self)->signal(signal);
  };
  return entry;
}

}  // namespace gale
