#include <gale/plugin.hpp>

#include "components.hpp"

GALE_PLUGIN(gale::file::spout_component(), gale::file::bolt_component())
