// The options that the `shell` spout and bolt share.
#pragma once

#include <gale/context.hpp>
#include <gale/description.hpp>

namespace gale::shell {

void declare_options(Description& description);
/// Checks them, and declares the streams that they name.
void plan_options(const Context& context, Shape& shape);

}  // namespace gale::shell
