// The part of the bridge from a C++ class to a gale_component that all kinds share.
#pragma once

#include <gale/abi.h>

#include <exception>
#include <gale/context.hpp>
#include <gale/description.hpp>
#include <gale/errors.hpp>
#include <type_traits>

namespace gale {

/// The base of Spout, Bolt and Grouping. Nothing is virtual: define a member to replace its default.
class Component {
 public:
  /// Declares the summary, options, input fields and streams.
  static void describe(Description& /*description*/) {}
  /// Adds what depends on options or inputs, and throws if they do not fit. Does no I/O.
  static void plan(const Context& /*context*/, Shape& /*shape*/) {}
};

namespace detail {

inline gale_status give(gale_host* host, Value result, gale_status status = GALE_OK) {
  host->result(host, &result);
  return status;
}

/// Runs `call`, and turns whatever it throws into a status and a reason.
template <class Call>
gale_status guarded(gale_host* host, Call call) noexcept {
  try {
    return call();
  } catch (const Reject& error) {
    return give(host, error.what(), GALE_REJECTED);
  } catch (const Unavailable& error) {
    return give(host, error.what(), GALE_UNAVAILABLE);
  } catch (const Mismatch& error) {
    return give(host, error.what(), GALE_MISMATCH);
  } catch (const Fatal& error) {
    return give(host, error.what(), GALE_FATAL);
  } catch (const std::exception& error) {
    return give(host, error.what(), GALE_FAILED);
  } catch (...) {
    return give(host, "an exception that is not a std::exception", GALE_FAILED);
  }
}

template <class T>
T construct(const Context& context) {
  if constexpr (std::is_constructible_v<T, const Context&>) {
    return T(context);
  } else {
    return T();
  }
}

/// All that T declares for one use of it.
template <class T, class Instance>
Description shape_of(const Context& context) {
  Description description = Instance::presumptions();
  T::describe(description);
  T::plan(context, description);
  return description;
}

/// The checkpoint extension of a spout's or bolt's instance.
template <class Instance>
const void* extension_of(const char* id) {
  static constexpr gale_checkpointing calls{
      sizeof calls, [](void* self) { return static_cast<Instance*>(self)->snapshot(); },
      [](void* self, const gale_commit* commit) { return static_cast<Instance*>(self)->commit(*commit); }};
  return std::string_view(id) == GALE_CHECKPOINT_EXTENSION ? &calls : nullptr;
}

/// `Instance` is built from the host and a Context, and holds the author's T. Its `presumptions` are
/// what holds of T unless T says otherwise.
template <class T, class Instance>
gale_component component(const char* name, gale_kind kind) {
  gale_component entry{};
  entry.size = sizeof entry;
  entry.kind = kind;
  entry.name = name;
  entry.describe = [](gale_host* host) {
    return guarded(host, [&] {
      Description description = Instance::presumptions();
      T::describe(description);
      return give(host, description.description());
    });
  };
  entry.plan = [](gale_host* host, const gale_value* facts) {
    return guarded(host, [&] { return give(host, shape_of<T, Instance>(Context(host, *facts)).to_data()); });
  };
  entry.create = [](gale_host* host, const gale_value* facts, void** self) {
    return guarded(host, [&] {
      *self = new Instance(host, Context(host, *facts));
      return GALE_OK;
    });
  };
  entry.destroy = [](void* self) { delete static_cast<Instance*>(self); };
  return entry;
}

}  // namespace detail
}  // namespace gale
