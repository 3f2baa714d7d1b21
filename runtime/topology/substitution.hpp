// ${name}, ${name:-default}, ${name[0]}, ${ENV-NAME} and ${secret:NAME}. They are replaced inside scalars,
// after the YAML is parsed: so a value cannot add structure, and comments are never looked at. One thread.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "topology/diagnostics.hpp"

namespace gale::topology {

using Parameters = std::map<std::string, std::string>;
using Environment = std::function<std::optional<std::string>(const std::string& name)>;

/// Hides the punctuation of each ${...} from the YAML parser, to which a brace would start a map.
std::string shield_references(std::string_view yaml);

/// Where the first byte that is not UTF-8 is, if there is one.
std::optional<std::size_t> find_invalid_utf8(std::string_view text);

class Substitution {
 public:
  /// The first three must outlive it. `properties` stand behind the parameters, and need not all be used.
  Substitution(const Parameters& parameters, const Environment& environment, Diagnostics& diagnostics,
               Parameters properties = {})
      : parameters_(parameters),
        environment_(environment),
        diagnostics_(diagnostics),
        properties_(std::move(properties)) {}

  /// The final text of a scalar, shielded or not. Nothing if it has a fault, which is reported.
  std::optional<std::string> apply(const std::string& scalar, Line line);

  /// Reports the parameters that no scalar so far has named.
  void report_unused() const;

 private:
  std::string expand(std::string_view text, Line line, std::uint32_t depth);
  std::string resolve(std::string_view reference, Line line, std::uint32_t depth);
  std::string resolve_item(const std::string& name, std::string_view index, Line line, std::uint32_t depth);
  std::optional<std::string> look_up(const std::string& name, Line line);

  const Parameters& parameters_;
  const Environment& environment_;
  Diagnostics& diagnostics_;
  Parameters properties_;
  std::set<std::string> named_;
  std::size_t inserted_bytes_ = 0;
};

}  // namespace gale::topology
