// What can be said of a state when it is declared. See Shape::state.
#pragma once

#include <functional>
#include <gale/description.hpp>
#include <gale/detail/codec.hpp>
#include <gale/task.hpp>

namespace gale {
namespace detail {

template <class T, class Self>
class TypedDeclaration : public Declaration {
 public:
  /// Raise it when the state's type or meaning changes. It starts at 1.
  Self& version(std::uint32_t number) {
    version_ = number;
    return static_cast<Self&>(*this);
  }
  /// Turns a value that an older version saved into this one's. It may throw to refuse.
  Self& migrate(std::function<T(std::uint32_t from, Value old)> hook) {
    migrate_ = std::move(hook);
    return static_cast<Self&>(*this);
  }

  /// Says how options shape the state, so that a change in them is refused as a change of type is.
  Self& meaning(const std::string& text) {
    meaning_ = " for " + text;
    return static_cast<Self&>(*this);
  }

  [[nodiscard]] T read(std::uint32_t saved_version, Value value) const {
    if (saved_version == version_) return Codec<T>::read(value);
    try {
      return migrate_(saved_version, value);
    } catch (const std::exception& error) {
      throw Mismatch("state '" + name() + "' cannot be migrated from version " +
                     std::to_string(saved_version) + ": " + error.what());
    }
  }

  [[nodiscard]] Data to_data() const override {
    return Data::map({{"name", name()},
                      {"kind", kind_},
                      {"type", Codec<T>::name() + meaning_},
                      {"version", version_},
                      {"migrates", migrate_ != nullptr},
                      {"merges", merges()}});
  }

 private:
  friend Self;
  TypedDeclaration(std::string name, const char* kind) : Declaration(std::move(name)), kind_(kind) {}

  [[nodiscard]] virtual bool merges() const { return false; }

  const char* kind_;
  std::string meaning_;
  std::uint32_t version_ = 1;
  std::function<T(std::uint32_t, Value)> migrate_;
};

}  // namespace detail

template <class T>
class KeyedDeclaration : public detail::TypedDeclaration<T, KeyedDeclaration<T>> {
 public:
  KeyedDeclaration(std::string name, const char* kind)
      : detail::TypedDeclaration<T, KeyedDeclaration>(std::move(name), kind) {}

  /// A key is forgotten this long after it was last written, by the wall clock.
  KeyedDeclaration& time_to_live(Duration lifetime) {
    if (lifetime <= Duration::zero()) throw std::invalid_argument("a time to live must be above 0");
    lifetime_ = std::chrono::ceil<std::chrono::milliseconds>(lifetime).count();
    return *this;
  }
  [[nodiscard]] Millis lifetime() const { return lifetime_; }

  [[nodiscard]] std::unique_ptr<detail::Store> open(const Context& context,
                                                    std::uint32_t index) const override;

 private:
  Millis lifetime_ = 0;
};

namespace detail {

template <class T>
class SlottedDeclaration : public KeyedDeclaration<T> {
 public:
  explicit SlottedDeclaration(std::string name) : KeyedDeclaration<T>(std::move(name), "slotted") {}
  [[nodiscard]] std::unique_ptr<Store> open(const Context& context, std::uint32_t index) const override;
};

}  // namespace detail

template <class T>
class TaskDeclaration : public detail::TypedDeclaration<T, TaskDeclaration<T>> {
 public:
  using Merge = std::function<void(T& into, const T& other)>;
  TaskDeclaration(std::string name, const char* kind)
      : detail::TypedDeclaration<T, TaskDeclaration>(std::move(name), kind) {}

  /// Lets the number of tasks change: new tasks start empty, and removed ones are merged into others.
  TaskDeclaration& merge(Merge hook) {
    merge_ = std::move(hook);
    return *this;
  }

  [[nodiscard]] std::unique_ptr<detail::Store> open(const Context& context,
                                                    std::uint32_t index) const override;

 private:
  [[nodiscard]] bool merges() const override { return merge_ != nullptr; }

  Merge merge_;
};

}  // namespace gale
