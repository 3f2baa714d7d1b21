#include "topology/setting.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "topology/scalars.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

constexpr std::size_t max_identifier_bytes = 100;

std::string letters_of(const std::string& word) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(word, {{"-", ""}, {"_", ""}}));
}

}  // namespace

std::optional<std::string> Setting::text() const {
  if (node_->is(Node::Kind::scalar)) return node_->text;
  refuse("text", node_->is(Node::Kind::null) ? "; put it in quotes, as in '' or 'null'" : "");
  return std::nullopt;
}

std::optional<std::string> Setting::identifier() const {
  std::optional<std::string> name = text();
  if (!name) return std::nullopt;
  const auto allowed = [](unsigned char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c > 0x7F;
  };
  if (name->empty() || !std::ranges::all_of(*name, allowed)) {
    refuse("made of letters, digits, '_' and '-'");
  } else if (name->starts_with("__") || name->starts_with('-')) {
    refuse("a name that starts with neither '__' nor '-'");
  } else if (name->size() > max_identifier_bytes) {
    refuse(fmt::format("within the limit of {} bytes", max_identifier_bytes));
  } else {
    return name;
  }
  return std::nullopt;
}

std::optional<std::size_t> Setting::choice(const Names& choices) const {
  if (node_->is(Node::Kind::scalar)) {
    auto found = std::ranges::find(choices, node_->text);
    if (found == choices.end()) found = std::ranges::find(choices, letters_of(node_->text), letters_of);
    if (found != choices.end()) return found - choices.begin();
  }
  const auto meant = secret_ ? std::nullopt : nearest(node_->text, choices);
  refuse("one of " + listed(choices), meant ? fmt::format("; did you mean {}?", quote(*meant)) : "");
  return std::nullopt;
}

std::optional<bool> Setting::boolean() const {
  const std::string word = absl::AsciiStrToLower(node_->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  refuse("true or false");
  return std::nullopt;
}

Data Setting::number() const { return parse_plain(node_->text).value_or(Data()); }

std::optional<std::int64_t> Setting::integer() const {
  const Data value = number();
  if (value.is(GALE_INT)) return value.integer();
  refuse(parse_plain(node_->text) ? "a whole number" : "a whole number that fits 64 bits");
  return std::nullopt;
}

std::optional<std::uint32_t> Setting::count(std::uint32_t least, std::uint32_t most,
                                            std::string_view limit) const {
  const std::optional<std::int64_t> value = integer();
  if (!value) return std::nullopt;
  if (*value >= least && *value <= most) return static_cast<std::uint32_t>(*value);
  refuse(*value < least ? fmt::format("at least {}", least)
                        : fmt::format("within the limit of {} {}", most, limit));
  return std::nullopt;
}

std::optional<double> Setting::real() const {
  const Data value = number();
  if (value.is(GALE_INT) || value.is(GALE_FLOAT)) return value.real();
  refuse("a finite number");
  return std::nullopt;
}

std::optional<Duration> Setting::duration() const {
  const std::optional<Duration> value = parse_duration(node_->text);
  if (!value) refuse("a duration with a unit (ns, us, ms, s, m, h, d), such as 200ms or 15m");
  return value;
}

std::optional<Names> Setting::texts() const {
  Names all;
  bool whole = true;
  for (const Setting& item : one_or_more()) {
    const std::optional<std::string> value = item.text();
    whole = whole && value;
    all.push_back(value.value_or(""));
  }
  return whole ? std::optional(std::move(all)) : std::nullopt;
}

std::optional<Data> Setting::any() const {
  switch (node_->kind) {
    case Node::Kind::broken: return std::nullopt;
    case Node::Kind::null: return Data();
    case Node::Kind::scalar: {
      std::optional<Data> value = node_->plain ? parse_plain(node_->text) : Data(node_->text);
      if (!value) refuse("a finite number that fits 64 bits", "; put it in quotes to make it text");
      return value;
    }
    default: break;
  }
  std::vector<Data> items;
  Data::Pairs pairs;
  bool whole = true;
  for (const Node& child : node_->children()) {
    const std::optional<Data> value = part(child).any();
    whole = whole && value;
    if (node_->is(Node::Kind::list)) {
      items.push_back(value.value_or(Data()));
    } else {
      pairs.emplace_back(child.key, value.value_or(Data()));
    }
  }
  if (!whole) return std::nullopt;
  return node_->is(Node::Kind::list) ? Data::list(std::move(items)) : Data::map(std::move(pairs));
}

std::vector<Setting> Setting::one_or_more() const {
  if (!node_->is(Node::Kind::list)) return {*this};
  std::vector<Setting> items;
  for (const Node& child : node_->children()) items.push_back(part(child));
  return items;
}

std::span<const Node> Setting::children(Node::Kind kind) const {
  if (node_->is(kind)) return node_->children();
  if (!node_->is_blank()) refuse(kind == Node::Kind::list ? "a list" : "a map");
  return {};
}

Setting Setting::part(const Node& child) const {
  static constexpr std::string_view prefix = "a value in ";
  return {child, name_.starts_with(prefix) ? name_ : std::string(prefix) + name_, *diagnostics_, secret_};
}

void Setting::refuse(std::string_view wanted, std::string_view ending) const {
  std::string found;
  switch (node_->kind) {
    case Node::Kind::broken: return;
    case Node::Kind::null: found = ", not empty"; break;
    case Node::Kind::list: found = ", not a list"; break;
    case Node::Kind::map: found = ", not a map"; break;
    case Node::Kind::scalar: found = secret_ ? "" : ", not " + quote(node_->text); break;
  }
  diagnostics_->error(line(), "{} must be {}{}{}", name_, wanted, found, ending);
}

}  // namespace gale::topology
