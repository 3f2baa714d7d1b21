// The cluster as the API shows it: Storm's JSON, with more keys.
#pragma once

#include <nlohmann/json.hpp>

#include "nimbus/nimbus.hpp"

namespace gale::nimbus {

using View = nlohmann::ordered_json;

View cluster_summary(Nimbus& nimbus);
View nimbus_summary(Nimbus& nimbus);
View supervisor_summary(Nimbus& nimbus);
View topology_summary(Nimbus& nimbus);
View topology_view(Nimbus& nimbus, const std::string& topology);
View topology_workers(Nimbus& nimbus, const std::string& topology);

}  // namespace gale::nimbus
