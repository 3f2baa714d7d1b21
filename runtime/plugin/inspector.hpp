// `gale-worker --inspect`: describes and plans plugins for `gale`, which runs no plugin code itself.
#pragma once

namespace gale::plugin {

/// Answers requests until `gale` hangs up. Returns the process's exit status.
int serve_inspection();

}  // namespace gale::plugin
