// `shell`: spouts and bolts in other languages, as child processes. See docs/shell-plugin.md.
#include <gale/plugin.hpp>

#include "bolt.hpp"
#include "spout.hpp"

GALE_PLUGIN(gale::spout<gale::shell::ShellSpout>("shell"), gale::bolt<gale::shell::ShellBolt>("shell"))
