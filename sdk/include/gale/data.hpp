// A value that owns its content. It never changes, so copies are cheap and any thread may read it.
#pragma once

#include <gale/value.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace gale {

class Data : public Value {
 public:
  using Pairs = std::vector<std::pair<Data, Data>>;

  Data() = default;

  /// Copies anything that a Value can view, with all that is nested in it.
  template <class T>
    requires(std::convertible_to<const T&, Value> && !std::same_as<T, Data>)
  Data(const T& source) : Value(source) {
    if (is(GALE_STRING) || is(GALE_BYTES)) {
      auto copy = std::make_shared<const std::string>(bytes());
      as.bytes = copy->data();
      owner_ = std::move(copy);
    } else if (is(GALE_LIST) || is(GALE_MAP)) {
      const Values viewed = items();
      adopt(std::vector<Data>(viewed.begin(), viewed.end()));
    }
  }

  static Data list(std::vector<Data> items) { return {GALE_LIST, items.size(), std::move(items)}; }
  static Data list_of(const std::vector<std::string>& texts) { return list({texts.begin(), texts.end()}); }
  static Data map(Pairs pairs) {
    std::vector<Data> items;
    items.reserve(pairs.size() * 2);
    for (auto& [key, value] : pairs) {
      items.push_back(std::move(key));
      items.push_back(std::move(value));
    }
    return {GALE_MAP, pairs.size(), std::move(items)};
  }

 private:
  struct Nested {
    std::vector<Data> owners;
    std::vector<Value> views;
  };

  Data(gale_type kind, std::size_t count, std::vector<Data>&& items)
      : Value(gale_value{kind, static_cast<std::uint32_t>(count), {0}}) {
    adopt(std::move(items));
  }

  void adopt(std::vector<Data> items) {
    auto nested = std::make_shared<Nested>();
    nested->views.assign(items.begin(), items.end());
    nested->owners = std::move(items);
    as.items = nested->views.data();
    owner_ = std::move(nested);
  }

  std::shared_ptr<const void> owner_;
};

}  // namespace gale
