// Plugins that exist only as descriptions, and short ways to load a topology that uses them.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <gale/context.hpp>
#include <map>
#include <string>
#include <vector>

#include "topology/loader.hpp"

namespace gale::topology {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Spouts: source, stdin, log, hoard. Bolts: split, count, pass, pair, widen, keep, seek, commit, upsert,
/// sink, typed, picky. Grouping: modulo.
class DescribedPlugins final : public Plugins {
 public:
  DescribedPlugins();

  [[nodiscard]] const std::vector<PluginSpec>& all() const override { return specs_; }
  ShapeSpec plan(const PluginSpec& plugin, const Data& context) override;

  /// The last context of each component.
  std::map<std::string, Data> contexts;

 private:
  using Planner = std::function<void(const Context&, Shape&)>;

  void add(const std::string& name, gale_kind kind, const std::function<void(Description&)>& describe,
           const Planner& planner = {});

  std::vector<PluginSpec> specs_;
  std::map<std::string, std::pair<Description, Planner>> planners_;
};

/// Two lines, with the spout `s`, whose stream has the fields a, b and c.
inline const std::string head = "name: t\nspouts: [{id: s, plugin: source}]\n";

Source source_of(const std::string& text, const Parameters& parameters = {});
Loaded loaded(const Source& source);
Plan plan_of(const std::string& text, const Parameters& parameters = {});
Names errors_of(const Source& source);
Names errors_of(const std::string& text, const Parameters& parameters = {});
const ComponentPlan& component_of(const Plan& plan, const std::string& id);

/// A topology whose third line is a `typed` bolt with these options.
std::string with_options(const std::string& options);
Data options_of(const std::string& options, const Parameters& parameters = {});

/// Matches a list of exactly one message, on that line and holding that text.
testing::Matcher<Names> only(Line line, const std::string& text);

std::string repeated(const std::string& text, std::size_t times);

}  // namespace gale::topology
