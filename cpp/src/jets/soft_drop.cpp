#include "jets/soft_drop.hpp"

namespace toptag {

double softdrop_mass(const Cluster&) { return NAN; }

}  // namespace toptag
