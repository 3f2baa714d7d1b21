// The plugins on a search path, as a worker describes and plans them. One thread, which that worker
// does not outlive; it ends with the catalog.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "plugin/inspection.hpp"
#include "plugin/search_path.hpp"
#include "topology/plugins.hpp"

namespace gale::plugin {

class Catalog final : public topology::Plugins {
 public:
  /// Throws one UsageError that names every broken library and every clash of names, a line each.
  /// `patience` is how long one library may take to load and describe itself, or to plan.
  explicit Catalog(const Tiers& folders, os::Path worker = os::program_directory() / "gale-worker",
                   Duration patience = 10s);

  /// Sorted by name, then kind.
  [[nodiscard]] const std::vector<topology::PluginSpec>& all() const override { return plugins_; }
  topology::ShapeSpec plan(const topology::PluginSpec& plugin, const Data& context) override;

  /// A line for each plugin that another one hides.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  std::vector<topology::PluginSpec> describe(const std::string& file);

  Inspection inspection_;
  std::vector<topology::PluginSpec> plugins_;
  std::vector<std::string> notes_;
  /// By file. A library that hung is not waited for again.
  std::map<std::string, std::string> failures_;
};

}  // namespace gale::plugin
