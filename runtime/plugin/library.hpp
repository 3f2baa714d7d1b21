// Loads plugin libraries. Only workers do. A library is never unloaded. Any thread.
#pragma once

#include <gale/abi.h>

#include <span>
#include <string>
#include <string_view>

namespace gale::plugin {

/// The components of the library at the absolute path `file`. Throws an Error that names the file if
/// it is no library, lacks a symbol, has another ABI version or an incomplete component.
std::span<const gale_component> load_library(const std::string& file);

/// Throws likewise, and also if the library has no such component.
const gale_component& load_component(const std::string& file, std::string_view name, gale_kind kind);

}  // namespace gale::plugin
