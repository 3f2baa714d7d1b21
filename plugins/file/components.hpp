// What this plugin offers, both under the name `file`.
#pragma once

#include <gale/abi.h>

namespace gale::file {

gale_component spout_component();
gale_component bolt_component();

}  // namespace gale::file
